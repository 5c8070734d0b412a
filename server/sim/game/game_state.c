#include "sim/game/game_state.h"

#include "base/hash.h"
#include "codec/game_value.h"

enum {
    // Ids stay below 2^31, for clients whose integers are signed.
    FIRST_ISSUED_ID = 1000000001,
    ISSUED_IDS = 1 << 30,
};

#define EMPTY_MAP "\x80"

GameState game_copy(const GameState *game) {
    script_retain(game->script);
    blob_retain(game->data.blob);
    blob_retain(game->players.blob);
    return *game;
}

void game_free(GameState *game) {
    script_release(game->script);
    blob_release(game->data.blob);
    blob_release(game->players.blob);
    *game = (GameState){0};
}

bool game_is_unused(const GameState *game) {
    return !game->script && !game->data.blob && !game->players.blob && game->seed == 0 &&
           game->ids_issued == 0;
}

uint64_t game_hash(const GameState *game) {
    const uint64_t words[] = {game->script_hash, game->data.hash, game->players.hash, game->seed,
                              game->ids_issued};
    return hash_words(words, 0);
}

static uint64_t hash_of(const Blob *blob) {
    return blob ? hash_bytes(blob->bytes, blob->size, 0) : 0;
}

// Takes over the caller's reference.
static void replace(HashedBlob *held, Blob *blob) {
    blob_release(held->blob);
    *held = (HashedBlob){blob, hash_of(blob)};
}

bool game_set_script(GameState *game, Heap *heap, Blob *source) {
    Script *script = source ? script_create(heap, source) : NULL;
    if (source && !script)
        return false;
    script_release(game->script);
    game->script = script;
    game->script_hash = hash_of(source);
    return true;
}

void game_set_data(GameState *game, Blob *data) {
    Bytes bytes = blob_bytes(data);
    bool is_none =
        bytes_equal(bytes, EMPTY_MAP) || bytes_equal(bytes, "\xc0") || bytes_equal(bytes, "\xc2");
    replace(&game->data, is_none ? NULL : blob_retain(data));
}

Bytes game_data(const GameState *game) {
    return game->data.blob ? blob_bytes(game->data.blob) : bytes_of(EMPTY_MAP);
}

void game_write_script(Output *out, const GameState *game) {
    if (game->script)
        output_text(out, script_source(game->script));
    else
        output_nil(out);
}

void game_write_data(Output *out, const GameState *game) {
    output_raw(out, game_data(game).start, game_data(game).size);
}

size_t game_player_count(const GameState *game) {
    return blob_bytes(game->players.blob).size / sizeof(uint64_t);
}

uint64_t game_player(const GameState *game, size_t index) {
    uint64_t player;
    memcpy(&player, game->players.blob->bytes + index * sizeof player, sizeof player);
    return player;
}

void game_write_players(Output *out, const GameState *game) {
    output_array(out, game_player_count(game));
    for (size_t i = 0; i < game_player_count(game); i++)
        output_uint(out, game_player(game, i));
}

bool game_has_player(const GameState *game, uint64_t player) {
    size_t low = 0;
    for (size_t high = game_player_count(game); low < high;) {
        size_t middle = (low + high) / 2;
        if (game_player(game, middle) < player)
            low = middle + 1;
        else
            high = middle;
    }
    return low < game_player_count(game) && game_player(game, low) == player;
}

bool game_set_players(GameState *game, Heap *heap, const uint64_t *players, size_t count) {
    Blob *blob = count > 0 ? blob_create(heap, players, count * sizeof *players) : NULL;
    if (count > 0 && !blob)
        return false;
    replace(&game->players, blob);
    return true;
}

bool game_toggle_player(GameState *game, Heap *heap, uint64_t player, Error *error) {
    size_t old_count = game_player_count(game);
    bool joins = !game_has_player(game, player);
    if (joins && old_count >= LIMIT_PLAYERS)
        return error_set(error, ERROR_LIMIT, "player: a room holds at most %d", LIMIT_PLAYERS);
    uint64_t *players = heap_alloc(heap, old_count + 1, sizeof *players);
    if (!players)
        return error_out_of_memory(error);
    size_t count = 0;
    size_t old = 0;
    for (; old < old_count && game_player(game, old) < player; old++)
        players[count++] = game_player(game, old);
    if (joins)
        players[count++] = player;
    for (old += !joins; old < old_count; old++)
        players[count++] = game_player(game, old);
    bool replaced = game_set_players(game, heap, players, count);
    heap_free(players);
    return replaced || error_out_of_memory(error);
}

// SplitMix64, for which every seed is a good one.
uint64_t game_random_bits(GameState *game) {
    uint64_t bits = game->seed += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

uint32_t game_next_id(GameState *game) {
    return FIRST_ISSUED_ID + game->ids_issued++ % ISSUED_IDS;
}
