// Ledge in your own process: the server's core, without its sockets, threads and clock.
//
// An engine is a server with one client. Give it the bytes that you would write to a socket, and
// take the messages that you would read from it: MessagePack-RPC, as protocol/README.md describes.
//
//     LedgeEngine *engine = ledge_open(0);
//     ledge_send(engine, request, request_size);
//     while (ledge_receive(engine, &message, &size) == LEDGE_MESSAGE)
//         handle(message, size);
//     ledge_close(engine);
//
// Engines share nothing. Any thread may use one, but only one thread at a time. All work is done
// within these calls, on under 128 KiB of stack. Each call sets the thread's locale and float mode
// aside, and puts them back, so results are the same bits as on a server.
#ifndef LEDGE_H
#define LEDGE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LEDGE_API __attribute__((visibility("default")))
#define LEDGE_NEVER INT64_MAX

typedef struct LedgeEngine LedgeEngine;

typedef enum LedgeReceipt {
    LEDGE_NOTHING = 0, // until more is sent, or more time passes
    LEDGE_MESSAGE = 1,
    // A server would have closed the connection here: the bytes were not messages, memory ran out,
    // or too much was left unread. Subscriptions, ephemeral rooms and unanswered calls are gone.
    // Other rooms remain, and the next ledge_send starts a new connection.
    LEDGE_HUNG_UP = 2,
} LedgeReceipt;

// Calls that would take the engine past `max_memory_bytes` are refused; 0 sets no limit. Returns
// NULL if memory runs out.
LEDGE_API LedgeEngine *ledge_open(size_t max_memory_bytes);
// Frees the engine, with its rooms and recordings. Takes NULL.
LEDGE_API void ledge_close(LedgeEngine *engine);

// Takes any part of the stream of messages, and runs the calls that it completes.
LEDGE_API void ledge_send(LedgeEngine *engine, const void *bytes, size_t size);
// Gives the next answer or event, whole. The bytes are good until the next ledge_receive or
// ledge_close. Once it says LEDGE_NOTHING, every request that was sent has been answered.
LEDGE_API LedgeReceipt ledge_receive(LedgeEngine *engine, const void **message, size_t *size);

// Tells the time since ledge_open, and runs the ticks that are due. Time stands still between these
// calls, and never goes back. Rooms that are paused and moved by `clock.step` need none.
LEDGE_API void ledge_set_time(LedgeEngine *engine, int64_t elapsed_ns);
// The time at which there is next work to do, or LEDGE_NEVER. Any other call may change it.
LEDGE_API int64_t ledge_deadline(const LedgeEngine *engine);

#ifdef __cplusplus
}
#endif

#endif
