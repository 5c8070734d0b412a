// Contacts as they go on the wire.
#pragma once

#include "codec/output.h"
#include "world/query/report.h"

// "begin", "stay" and "end", then NULL.
extern const char *const phase_names[];

// Writes a report of the last tick, whose number is `tick`.
void contact_write(Output *out, const World *world, const Report *report, uint64_t tick);
// Writes a begin or a stay with the given detail.
void contact_write_detailed(Output *out, const Report *report, const ReportDetail *detail,
                            uint64_t tick);

// Gathers the begins of chosen sprites over many ticks.
typedef struct BeginLog {
    bool every_id;   // if false, one sprite of the pair must be in `ids`
    U32Array ids;    // in order, as is `ignore`
    U32Array ignore; // the other of the pair must not be one of these,
    uint32_t mask;   // and must have a layer in this
    Output contacts;
    size_t count;
} BeginLog;

// The new log chooses every begin. Narrow it by setting its members.
BeginLog begin_log_make(Heap *heap);
void begin_log_free(BeginLog *log);
// Fails with ERROR_LIMIT once it holds more than one message could.
bool begin_log_add_tick(BeginLog *log, const World *world, uint64_t tick, Error *error);
// Writes the gathered contacts as an array.
void begin_log_write(Output *out, const BeginLog *log);
