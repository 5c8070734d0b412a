// Brings the list of pairs up to date after a search, and keeps it in id order.
#pragma once

#include "world/types.h"

// Drops the old pairs of the moved proxies, and merges in those that were found. False if memory
// runs out, with the list as it was.
bool pairs_merge_found(World *world);
