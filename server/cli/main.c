#include "base/array.h"
#include "cli/subcommands.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const Subcommand *const SUBCOMMANDS[] = {
    &SERVE_SUBCOMMAND, &CALL_SUBCOMMAND,   &WATCH_SUBCOMMAND,   &SNAPSHOT_SUBCOMMAND,
    &RUN_SUBCOMMAND,   &VERIFY_SUBCOMMAND, &INSPECT_SUBCOMMAND, &REPLAY_SUBCOMMAND,
    &DIFF_SUBCOMMAND,  &IMPORT_SUBCOMMAND,
};

static void print_help(FILE *stream) {
    fputs("Ledge is a deterministic 2D physics server.\n\n"
          "Usage: ledge SUBCOMMAND [FLAGS] [ARGUMENTS]\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(SUBCOMMANDS); i++)
        fprintf(stream, "  %-9s %.*s\n", SUBCOMMANDS[i]->name,
                (int)strcspn(SUBCOMMANDS[i]->summary, "\n"), SUBCOMMANDS[i]->summary);
    fputs("\n'ledge SUBCOMMAND --help' lists its flags; 'ledge --version' prints the version.\n"
          "Exit status: 0 success, 1 a check failed, 2 bad usage or unreadable input.\n",
          stream);
}

static ExitStatus run_subcommand(int argc, char **argv) {
    const char *name = argv[0];
    for (size_t i = 0; i < COUNT_OF(SUBCOMMANDS); i++)
        if (strcmp(name, SUBCOMMANDS[i]->name) == 0)
            return subcommand_run(SUBCOMMANDS[i], argc, argv);
    return report_error(EXIT_BAD_USAGE, "%s \"%s\"\nTry 'ledge --help'.",
                        name[0] == '-' ? "expected a subcommand before" : "unknown subcommand",
                        name);
}

// If a standard stream is closed, the next socket or recording gets its number: libuv then aborts,
// or the log is written into that file. The stand-ins fail reads and writes, as closed streams do.
static void reserve_standard_descriptors(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/", O_PATH);
}

int main(int argc, char **argv) {
    reserve_standard_descriptors();
    if (argc < 2) {
        print_help(stderr);
        return EXIT_BAD_USAGE;
    }
    const char *name = argv[1];
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        if (argc > 2)
            return run_subcommand(2, (char *[]){argv[2], "--help", NULL});
        print_help(stdout);
        return EXIT_OK;
    }
    if (strcmp(name, "--version") == 0) {
        puts("ledge " LEDGE_VERSION);
        return EXIT_OK;
    }
    // A write to a closed peer then fails with EPIPE, and does not end the program.
    signal(SIGPIPE, SIG_IGN);
    return run_subcommand(argc - 1, argv + 1);
}
