// Characters that a reader cannot see, or takes for others, and that come with pasted text.
#pragma once

#include <stdint.h>

// Such as "no-break space". NULL for a character that shows as what it is.
const char *invisible_character_name(uint32_t code);
