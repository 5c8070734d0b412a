// Turns one msgpack-rpc message into a Call.
#pragma once

#include "ledge_framing.h"
#include "rpc/call.h"

// Takes over `bytes`, a block from a heap, after a failure too. `value_count` is the framer's.
// NULL if memory runs out.
Call *call_create(Heap *heap, void *bytes, size_t size, size_t value_count, Account *account);
// Takes over `text`, which call_decode converts. NULL if memory runs out, and then it does not.
Call *call_create_from_text(Heap *heap, Output *text, TextReader *read_text, Account *account);
// Whether decoding it is too slow for a shard's thread.
bool call_is_large(const Call *call);
// On any thread. A call that is wrong in a way that can be answered has its error set, in place of
// any that it had. If it is no call, or memory runs out, `is_malformed` is set too.
void call_decode(Call *call, size_t max_bytes);

// For a status other than OK and STOPPED. `note` ends the text of a message that is too large.
void framing_error_write(Error *error, LedgeFramingStatus status, size_t max_bytes,
                         const char *note);
