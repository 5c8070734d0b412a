// The subcommands, one to a file.
#pragma once

#include "cli/options.h"

extern const Subcommand SERVE_SUBCOMMAND;
extern const Subcommand CALL_SUBCOMMAND;
extern const Subcommand WATCH_SUBCOMMAND;
extern const Subcommand RUN_SUBCOMMAND;
extern const Subcommand VERIFY_SUBCOMMAND;
extern const Subcommand INSPECT_SUBCOMMAND;
extern const Subcommand REPLAY_SUBCOMMAND;
extern const Subcommand DIFF_SUBCOMMAND;
extern const Subcommand SNAPSHOT_SUBCOMMAND;
extern const Subcommand IMPORT_SUBCOMMAND;
