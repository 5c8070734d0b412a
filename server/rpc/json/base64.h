// Base64, between growing buffers.
#pragma once

#include "codec/output.h"

// Appends the standard, padded form.
void base64_encode(Bytes bytes, Output *text);
// Appends the bytes. It takes the standard alphabet and the one for URLs, padded or not.
bool base64_decode(Bytes text, Output *bytes, Error *error);
