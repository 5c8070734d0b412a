// How each scenario went, told as plain text, TAP or JUnit XML.
#pragma once

#include "cli/options.h"

typedef struct RunReport {
    const char *path;
    Output name; // may be empty
    ExitStatus status;
    Output explanation; // whole lines
    double seconds;
} RunReport;

void run_report_free(RunReport *report);

// These two write one report, so that each can be shown as soon as it is known.
void run_report_write_text(Output *out, const RunReport *report);
// The first has the number 1.
void run_report_write_tap(Output *out, const RunReport *report, size_t number);

size_t run_reports_count(const RunReport *reports, size_t count, ExitStatus status);
void run_reports_write_junit(Output *out, const RunReport *reports, size_t count);
