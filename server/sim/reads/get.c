#include "codec/joint_codec.h"
#include "codec/sprite_codec.h"
#include "sim/reads/read.h"

// False if there is none with that id.
typedef bool RecordWriter(Output *out, const Read *read, uint32_t id);
typedef bool IdLister(World *world, Heap *heap, U32Array *ids);

// Packed records go in a bin, and others in an array.
static bool answer_records(Read *read, const char *key, IdLister *list_all, RecordWriter *write,
                           bool packed) {
    World *world = read->world;
    Heap *heap = read->heap;
    U32Array ids = {0};
    bool has_ids = args_ids(read->args, "ids", heap, &ids);
    bool listed = args_close(read->args) && (has_ids || list_all(world, heap, &ids) ||
                                             error_out_of_memory(read->args->error));
    if (listed) {
        output_uint(builder_key(read->result, "tick"), read->tick);
        Output *out = builder_key(read->result, key);
        size_t opened = packed ? output_open_bin(out) : output_open_array(out);
        size_t start = out->size;
        size_t count = 0;
        for (size_t i = 0; i < ids.count && !out->failed; i++)
            count += write(out, read, ids.items[i]);
        output_close(out, opened, packed ? out->size - start : count);
    }
    array_free(&ids);
    return listed;
}

static bool list_sprites(World *world, Heap *heap, U32Array *ids) {
    size_t count = world_sprite_count(world);
    const Slot *slots = world_slots_by_id(world);
    if ((!slots && count > 0) || !array_reserve(heap, ids, count))
        return false;
    for (size_t i = 0; i < count; i++)
        ids->items[ids->count++] = world_id(world, slots[i]);
    return true;
}

static bool shows(const Read *read, uint32_t id) {
    return !read->shows || read->shows(read->sight, id);
}

static bool write_sprite(Output *out, const Read *read, uint32_t id) {
    const World *world = read->world;
    Slot slot = world_find(world, id);
    if (slot == NO_SLOT || !shows(read, id))
        return false;
    Sprite sprite = world_sprite(world, slot);
    if (sprite.ground != 0 && !shows(read, sprite.ground))
        sprite.ground = 0;
    sprite_write(out, &sprite);
    return true;
}

static bool write_packed_sprite(Output *out, const Read *read, uint32_t id) {
    const World *world = read->world;
    Slot slot = world_find(world, id);
    if (slot == NO_SLOT || !shows(read, id))
        return false;
    Motion motion = world_motion(world, slot);
    sprite_write_packed(out, id, world_pose(world, slot).pos, &motion);
    return true;
}

static bool write_joint(Output *out, const Read *read, uint32_t id) {
    const World *world = read->world;
    const Joint *joint = world_joint(world, id);
    if (!joint || !shows(read, joint->a) || !shows(read, joint->b))
        return false;
    JointReadings readings = joint_readings(world, id);
    joint_write_with_readings(out, joint, &readings);
    return true;
}

bool read_sprite_get(Read *read) {
    bool packed = false;
    args_bool(read->args, "packed", &packed);
    return packed ? answer_records(read, "packed", list_sprites, write_packed_sprite, true)
                  : answer_records(read, "sprites", list_sprites, write_sprite, false);
}

bool read_joint_get(Read *read) {
    return answer_records(read, "joints", world_joint_ids, write_joint, false);
}

bool read_room_get(Read *read) {
    const GameState *game = read->game;
    if (!args_close(read->args))
        return false;
    output_uint(builder_key(read->result, "tick"), read->tick);
    output_vec(builder_key(read->result, "gravity"), world_settings(read->world).gravity);
    game_write_data(builder_key(read->result, "data"), game);
    game_write_script(builder_key(read->result, "script"), game);
    game_write_players(builder_key(read->result, "players"), game);
    return true;
}
