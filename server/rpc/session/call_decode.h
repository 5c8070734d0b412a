// Turns one framed msgpack-rpc message into a Call.
#pragma once

#include "ledge_framing.h"
#include "rpc/call.h"

// Copies and decodes the message. NULL if it is no call or memory runs out. A call that is wrong in
// a way that can be answered is returned with its error set.
Call *call_decode(Heap *heap, const LedgeMessage *encoded, Error *error);
