// What a room holds for its game: a script, its data, the state of its random numbers and ids, and
// the players. Every part is immutable and shared, so a copy is cheap, and serves as a savepoint.
#pragma once

#include "codec/output.h"
#include "script/script.h"

typedef struct HashedBlob {
    Blob *blob; // NULL for none
    uint64_t hash;
} HashedBlob;

// A zeroed one is that of a room that uses none of this.
typedef struct GameState {
    Script *script;
    uint64_t script_hash;
    HashedBlob data;    // as game_value_read gives it
    HashedBlob players; // uint64_t, ascending
    uint64_t seed;
    uint32_t ids_issued;
} GameState;

GameState game_copy(const GameState *game);
void game_free(GameState *game);
bool game_is_unused(const GameState *game);
// Takes constant time.
uint64_t game_hash(const GameState *game);

// NULL removes the script. It is not loaded yet. False if memory runs out.
bool game_set_script(GameState *game, Heap *heap, Blob *source);
// Its source, or nil.
void game_write_script(Output *out, const GameState *game);
// Retains the data. Nil, false and an empty map stand for none.
void game_set_data(GameState *game, Blob *data);
// As msgpack; an empty map if there is none.
Bytes game_data(const GameState *game);
void game_write_data(Output *out, const GameState *game);

size_t game_player_count(const GameState *game);
uint64_t game_player(const GameState *game, size_t index);
bool game_has_player(const GameState *game, uint64_t player);
void game_write_players(Output *out, const GameState *game);
// Adds a player that is absent, or removes one that is present. Fails with ERROR_LIMIT.
bool game_toggle_player(GameState *game, Heap *heap, uint64_t player, Error *error);
// Replaces the list, which must be ascending. False if memory runs out.
bool game_set_players(GameState *game, Heap *heap, const uint64_t *players, size_t count);

uint64_t game_random_bits(GameState *game);
// The next of a long cycle of ids, far above those that people choose by hand.
uint32_t game_next_id(GameState *game);
