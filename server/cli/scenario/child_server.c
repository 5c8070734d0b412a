#include "cli/scenario/child_server.h"

#include "cli/subcommands.h"
#include "world/rules.h"

#include <errno.h>
#include <ftw.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int kind __attribute__((unused)),
                        struct FTW *place __attribute__((unused))) {
    return remove(path);
}

static ExitStatus serve_as_child(uint64_t rules) {
    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/ledge-run-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return report_error(EXIT_BAD_USAGE, "cannot make %s: %s", folder, strerror(errno));
    // LEDGE_* variables are meant for the user's real server.
    clearenv();
    char rules_flag[32];
    snprintf(rules_flag, sizeof rules_flag, "--rules=%" PRIu64, rules > 0 ? rules : RULES_NEWEST);
    char *argv[] = {
        "serve", rules_flag, "--listen=127.0.0.1:0", "--threads=1", "--log-level=warn", "--data",
        folder,  NULL};
    ExitStatus status = subcommand_run(&SERVE_SUBCOMMAND, COUNT_OF(argv) - 1, argv);
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    return status;
}

bool child_server_start(ChildServer *server, uint64_t rules, Error *error) {
    int ends[2];
    pid_t parent = getpid();
    if (pipe(ends) != 0 || (server->pid = fork()) < 0)
        return error_set(error, ERROR_UNAVAILABLE, "cannot start a server: %s", strerror(errno));
    if (server->pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGTERM);
        dup2(ends[1], STDOUT_FILENO);
        _exit(getppid() == parent ? serve_as_child(rules) : EXIT_OK);
    }
    close(ends[1]);
    // The line is written at once, and is short enough to arrive whole.
    char line[sizeof server->address] = "";
    bool is_ready = read(ends[0], line, sizeof line - 1) > 0 &&
                    sscanf(line, "listening on %63s", server->address) == 1;
    close(ends[0]);
    return is_ready || error_set(error, ERROR_UNAVAILABLE, "the server did not start");
}

bool child_server_stop(ChildServer *server) {
    if (server->pid <= 0)
        return true;
    int status;
    kill(server->pid, SIGTERM);
    return waitpid(server->pid, &status, 0) == server->pid && WIFEXITED(status) &&
           WEXITSTATUS(status) == EXIT_OK;
}
