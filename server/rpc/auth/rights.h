// What a client may do, as its token says. Rights never change, and threads may share them.
#pragma once

#include "room/host.h"
#include "room/views/listener.h"
#include "rpc/auth/account.h"
#include "sim/commands/allow.h"

typedef struct Rights Rights;

// The token is the secret itself, or a JWT signed with it. Unless `audience` is empty, a JWT must
// name it. NULL on failure.
typedef Rights *TokenReader(Bytes token, Bytes secret, Bytes audience, double unix_seconds,
                            AccountTable *accounts, Error *error);

// Those of the secret's holder, and of everyone on a server without a secret.
Rights *rights_unlimited(void);
// Both take NULL.
Rights *rights_retain(Rights *rights);
void rights_release(Rights *rights);

bool rights_are_unlimited(const Rights *rights);
// Whether the token had an `aud`, and there was no audience to hold it against.
bool rights_have_unchecked_audience(const Rights *rights);
// Fails with ERROR_UNAUTHENTICATED once they have expired.
bool rights_check_time(const Rights *rights, const Host *host, Error *error);
bool rights_cover_room(const Rights *rights, const char *room);
// NULL for the secret, and for no rights.
Account *rights_account(const Rights *rights);
// From the claim `ledge`. Each is NULL if the token has none.
const uint64_t *rights_player(const Rights *rights);
const Wall *rights_wall(const Rights *rights);
// It is good while the rights are.
Recipient rights_recipient(const Rights *rights);
// NULL if everything is allowed.
const Allow *rights_allow(const Rights *rights);
