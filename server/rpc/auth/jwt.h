// JSON Web Tokens signed with HS256, the only kind that is accepted.
#pragma once

#include "codec/args.h"
#include "rpc/json/json.h"

enum {
    JWT_MIN_SECRET_BYTES = 32, // RFC 7518, section 3.2
};

// Space for two members of each name that jwt_members is given.
typedef struct JwtMembers {
    msgpack_object_kv pairs[32];
} JwtMembers;

// Compares in constant time. Returns false if memory runs out.
bool secrets_compare(Bytes a, Bytes b, bool *equal);

// Checks the signature before it reads anything else, and gives the claims, which the caller frees.
// A failure leaves nothing to free, and its message repeats nothing from an unsigned token.
bool jwt_open(Bytes token, Bytes secret, Heap *heap, Document *claims, Error *error);

// Opens those members of a header or of the claims that have one of `names`, which ends with NULL.
// Any number of others are ignored, where args_open would look at only the first few.
Args jwt_members(const Value *object, const char *const *names, JwtMembers *members, Error *error);
// Whether the claim `aud`, one name or a list, has this one.
bool jwt_names_audience(const Value *aud, Bytes audience);
