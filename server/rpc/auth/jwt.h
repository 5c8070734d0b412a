// JSON Web Tokens signed with HS256, the only kind that is accepted.
#pragma once

#include "rpc/json/json.h"

// Compares in constant time. Returns false if memory runs out.
bool secrets_compare(Bytes a, Bytes b, bool *equal);

// Checks the signature before it reads anything else, and gives the claims, which the caller frees.
// A failure leaves nothing to free, and its message repeats nothing from an unsigned token.
bool jwt_open(Bytes token, Bytes secret, Heap *heap, Document *claims, Error *error);
