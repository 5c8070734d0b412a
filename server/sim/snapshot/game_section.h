// The part of a snapshot that holds the script, its data and events, and the players.
#pragma once

#include "codec/cursor.h"
#include "sim/state.h"

void game_section_write(Output *out, const Sim *sim);
// The bytes may be hostile. The script is not run, or even compiled.
bool game_section_read(Sim *sim, Cursor *cursor, RecordReader *records, Error *error);
