#include "cli/scenario/run_report.h"

// How one format spells the characters that would otherwise mean something in it.
typedef struct Escapes {
    const char *characters;
    const char *spellings[5];
} Escapes;

static const Escapes IN_TEXT = {"", {0}};
static const Escapes IN_TAP = {"#\\", {"\\#", "\\\\"}};
static const Escapes IN_XML = {"<>&\"\n", {"&lt;", "&gt;", "&amp;", "&quot;", "&#10;"}};

// The size of the character that the text starts with; 0 if a terminal or XML could not take it.
static size_t printable_size(Bytes text) {
    if ((unsigned char)text.start[0] < ' ' || text.start[0] == '\x7f')
        return 0;
    for (Bytes first = {text.start, 1}; first.size <= 4 && first.size <= text.size; first.size++)
        if (bytes_are_utf8(first))
            return bytes_equal(first, "\uFFFE") || bytes_equal(first, "\uFFFF") ? 0 : first.size;
    return 0;
}

// Names and paths are the user's, and may hold anything.
static void write_escaped(Output *out, Bytes text, const Escapes *escapes) {
    for (size_t at = 0; at < text.size;) {
        const char *special = text.start[at] ? strchr(escapes->characters, text.start[at]) : NULL;
        size_t size = printable_size((Bytes){text.start + at, text.size - at});
        if (special)
            output_format(out, "%s", escapes->spellings[special - escapes->characters]);
        else if (size > 0)
            output_raw(out, text.start + at, size);
        else
            output_raw(out, "?", 1);
        at += size > 0 ? size : 1;
    }
}

static Bytes first_line(Bytes text) {
    const char *end = text.size > 0 ? memchr(text.start, '\n', text.size) : NULL;
    return end ? (Bytes){text.start, (size_t)(end - text.start)} : text;
}

static void write_lines(Output *out, const Output *lines, const char *margin) {
    for (size_t at = 0; at < lines->size;) {
        Bytes line = first_line((Bytes){(const char *)lines->bytes + at, lines->size - at});
        output_format(out, "%s", margin);
        write_escaped(out, line, &IN_TEXT);
        output_format(out, "\n");
        at += line.size + 1;
    }
}

static void write_title(Output *out, const RunReport *report, const Escapes *escapes) {
    write_escaped(out, bytes_of(report->path), escapes);
    output_format(out, "%s", report->name.size > 0 ? ": " : "");
    write_escaped(out, output_bytes(&report->name), escapes);
    output_format(out, "\n");
}

void run_report_free(RunReport *report) {
    output_free(&report->name);
    output_free(&report->explanation);
}

void run_report_write_text(Output *out, const RunReport *report) {
    static const char *const words[] = {
        [EXIT_OK] = "ok", [EXIT_CHECK_FAILED] = "FAIL", [EXIT_BAD_USAGE] = "ERROR"};
    output_format(out, "%-6s", words[report->status]);
    write_title(out, report, &IN_TEXT);
    write_lines(out, &report->explanation, "  ");
}

void run_report_write_tap(Output *out, const RunReport *report, size_t number) {
    output_format(out, "%s %zu - ", report->status == EXIT_OK ? "ok" : "not ok", number);
    write_title(out, report, &IN_TAP);
    write_lines(out, &report->explanation, "# ");
}

size_t run_reports_count(const RunReport *reports, size_t count, ExitStatus status) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += reports[i].status == status;
    return found;
}

static void write_attribute(Output *out, const char *name, Bytes value) {
    output_format(out, " %s=\"", name);
    write_escaped(out, value, &IN_XML);
    output_format(out, "\"");
}

static void write_test_case(Output *out, const RunReport *report) {
    Bytes path = bytes_of(report->path);
    output_format(out, "    <testcase time=\"%.3f\"", report->seconds);
    write_attribute(out, "name", report->name.size > 0 ? output_bytes(&report->name) : path);
    write_attribute(out, "classname", path);
    write_attribute(out, "file", path);
    if (report->status == EXIT_OK && report->explanation.size == 0) {
        output_format(out, "/>\n");
        return;
    }
    static const char *const elements[] = {
        [EXIT_OK] = "system-out", [EXIT_CHECK_FAILED] = "failure", [EXIT_BAD_USAGE] = "error"};
    const char *element = elements[report->status];
    output_format(out, ">\n      <%s", element);
    if (report->status != EXIT_OK)
        write_attribute(out, "message", first_line(output_bytes(&report->explanation)));
    output_format(out, ">");
    write_escaped(out, output_bytes(&report->explanation), &IN_XML);
    output_format(out, "</%s>\n    </testcase>\n", element);
}

void run_reports_write_junit(Output *out, const RunReport *reports, size_t count) {
    output_format(out,
                  "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                  "  <testsuite name=\"ledge\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n",
                  count, run_reports_count(reports, count, EXIT_CHECK_FAILED),
                  run_reports_count(reports, count, EXIT_BAD_USAGE));
    for (size_t i = 0; i < count; i++)
        write_test_case(out, &reports[i]);
    output_format(out, "  </testsuite>\n</testsuites>\n");
}
