// Errors that reach a client. A function that can fail returns false and fills in an Error.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The numbers are gRPC's status codes.
#define ERROR_CODES(X)                                                                             \
    X(ERROR_INVALID, 3, "invalid argument")                                                        \
    X(ERROR_NOT_FOUND, 5, "not found")                                                             \
    X(ERROR_EXISTS, 6, "already exists")                                                           \
    X(ERROR_DENIED, 7, "permission denied")                                                        \
    X(ERROR_LIMIT, 8, "limit reached")                                                             \
    X(ERROR_STATE, 9, "wrong state")                                                               \
    X(ERROR_UNKNOWN_METHOD, 12, "unknown method")                                                  \
    X(ERROR_UNAVAILABLE, 14, "unavailable")                                                        \
    X(ERROR_DAMAGED, 15, "damaged data")                                                           \
    X(ERROR_UNAUTHENTICATED, 16, "unauthenticated")

typedef enum ErrorCode {
    ERROR_NONE = 0,
#define X(name, number, text) name = (number),
    ERROR_CODES(X)
#undef X
} ErrorCode;

typedef struct Error {
    ErrorCode code;
    // Unlike other limits, running out of memory is not deterministic: a replay might succeed.
    bool out_of_memory;
    // Nor is a script's running out of work, which builds of Lua count differently.
    bool out_of_work;
    // Unless 0, the message from here on is the refusal of a script's call, and may tell of any
    // sprite.
    uint16_t private_from;
    char message[320];
} Error;

void error_write(Error *error, ErrorCode code, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void error_prepend(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
void error_write_out_of_memory(Error *error);
// For a token with a view: replaces the private part of the message, if there is one.
void error_conceal(Error *error);

// These three are false, so that a caller can write `return error_set(...)`.
#define error_set(...) (error_write(__VA_ARGS__), error_failed())
// Puts text before the message, which is how a field's path grows as the error travels outwards.
#define error_prefix(...) (error_prepend(__VA_ARGS__), error_failed())
#define error_out_of_memory(error) (error_write_out_of_memory(error), error_failed())

static inline bool error_failed(void) {
    return false;
}

static inline bool error_is_out_of_memory(const Error *error) {
    return error->code == ERROR_LIMIT && error->out_of_memory;
}

const char *error_code_text(ErrorCode code);
