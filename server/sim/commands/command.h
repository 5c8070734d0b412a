// Commands: the calls that change a room, checked and typed. Live play, timers, waiting calls and
// replay all use these. A command is immutable, and is shared by reference within a thread.
#pragma once

#include "sim/commands/types.h"

const char *command_method(CommandKind kind);
// False if the method is not a command.
bool command_kind_of(Bytes method, CommandKind *kind);
// The arguments of a kind, apart from `at`, `late`, `order` and a timer's `calls`.
const FieldTable *command_table(CommandKind kind);
// The arguments that a kind requires.
FieldSet command_required_fields(CommandKind kind);
bool command_may_wait(CommandKind kind);
// Whether it is input.send, player.join or player.leave.
bool command_has_player(CommandKind kind);

// Takes the rest of `args` and closes it; NULL on failure, with the error in `args`. The calls in
// a timer may name `room` and no other room; if it is NULL they may name none.
Command *command_read(CommandKind kind, Args *args, const char *room, Heap *heap);
// The same for a caller that is a player, unless `player` is NULL. That is the default of the
// argument `player`, any other is ERROR_DENIED, and it is the `order` of a command that waits.
Command *command_read_as(const uint64_t *player, CommandKind kind, Args *args, const char *room,
                         Heap *heap);
// For a command that has just been read: if it may be late, and `now`, the last finished tick, has
// reached its `at`, moves that to the next tick. Only the plain `at` is ever stored.
void command_set_arrival(Command *command, uint64_t now);
// Fills in an input.ran_out, which may be written but not retained, and returns it.
const Command *command_input_ran_out(Command *command, uint32_t index);
Command *command_retain(Command *command);
// Takes NULL.
void command_release(Command *command);

// Fails with ERROR_STATE if the command, or a call in its timer, needs newer rules.
bool command_check_rules(const Command *command, const Rules *rules, Error *error);

// Whether that argument was given.
bool command_has(const Command *command, const char *argument);

// Snapshots and recordings hold a command as the notification that would make it, which is a
// record in the sense of cursor.h.
Command *command_load(List record, Heap *heap, Error *error);
void command_store(Output *out, const Command *command);

// Writes the arguments as a map, in a canonical form: a timer's hash is taken from these bytes.
void command_write(Output *out, const Command *command);
// The same, for a caller that then adds pairs of its own.
void command_write_with(Output *out, const Command *command, size_t extra_pairs);
