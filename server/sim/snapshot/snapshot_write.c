// Rollback takes a snapshot every tick, so the bulk of one is written as plain numbers straight
// into the buffer. Everything goes in id order and nothing that is a cache goes in, so equal states
// give equal bytes. A sprite stores only the traits that differ from those of the sprite before it.
#include "sim/snapshot/snapshot.h"

#include "base/hash.h"
#include "codec/cursor.h"
#include "sim/snapshot/game_section.h"
#include "sim/snapshot/snapshot_layout.h"
#include "sim/state.h"
#include "world/persist.h"

#include <assert.h>

enum {
    CHUNK_MAX_BYTES = 160, // more than the head, a sprite's state or a manifold takes
};

// Adding 0 turns -0 into 0, as the hash does.
static uint8_t *put_real(uint8_t *at, double number) {
    return PUT(at, double, number + 0.0);
}

static uint8_t *put_float(uint8_t *at, float number) {
    return PUT(at, float, number + 0.0F);
}

static uint8_t *put_vec(uint8_t *at, Vec2 vec) {
    return put_real(put_real(at, vec.x), vec.y);
}

// Returns space for CHUNK_MAX_BYTES, or NULL. Pass the end of what was written to commit_chunk.
static uint8_t *reserve_chunk(Output *out) {
    bool fits = out->capacity - out->size > CHUNK_MAX_BYTES || output_reserve(out, CHUNK_MAX_BYTES);
    return fits ? out->bytes + out->size : NULL;
}

static void commit_chunk(Output *out, const uint8_t *end) {
    assert(end <= out->bytes + out->size + CHUNK_MAX_BYTES);
    out->size = (size_t)(end - out->bytes);
}

static void write_head(Output *out, const Sim *sim) {
    uint8_t *at = reserve_chunk(out);
    if (!at)
        return;
    WorldSettings settings = world_settings(sim->world);
    at = put_bytes(at, SNAPSHOT_MAGIC, SNAPSHOT_MAGIC_BYTES);
    at = PUT(at, uint32_t, SNAPSHOT_FORMAT);
    at = PUT(at, uint32_t, settings.rules->number);
    at = PUT(at, uint64_t, sim->now);
    at = PUT(at, uint64_t, sim_hash(sim));
    at = put_vec(put_real(at, settings.rate), settings.gravity);
    *at++ = (settings.sleep ? ROOM_SLEEPS : 0) | (game_is_unused(&sim->game) ? 0 : ROOM_GAME) |
            (settings.gravity_changed ? ROOM_GRAVITY_CHANGED : 0) |
            (settings.substeps > 0 ? ROOM_SUBSTEPS : 0) |
            (settings.field_lost ? ROOM_FIELD_LOST : 0);
    if (settings.substeps > 0)
        at = put_varint(at, settings.substeps);
    at = put_varint(at, (uint32_t)world_sprite_count(sim->world));
    at = put_varint(at, (uint32_t)world_joint_count(sim->world));
    at = put_varint(at, (uint32_t)world_stored_contact_count(sim->world));
    at = put_varint(at, (uint32_t)sim->schedule.timers.count);
    at = put_varint(at, (uint32_t)sim->schedule.waiting.all.count);
    commit_chunk(out, at);
}

static uint8_t *put_sprite_state(uint8_t *at, const Sprite *sprite) {
    const PendingInput *pending = &sprite->pending;
    bool moving = !vec_is_zero(sprite->vel) || sprite->spin != 0;
    bool has_input = !vec_is_zero(pending->to) || pending->to_angle != 0 ||
                     !vec_is_zero(pending->force) || pending->torque != 0;
    bool teleported = !vec_is_zero(pending->teleport_shift);
    *at++ = (sprite->asleep ? STATE_ASLEEP : 0) | (moving ? STATE_MOVING : 0) |
            (has_input ? STATE_PENDING_INPUT : 0) | (sprite->ground ? STATE_GROUND : 0) |
            (teleported ? STATE_TELEPORT_OFFSET : 0) | (sprite->ttl > 0 ? STATE_TTL : 0) |
            (sprite->crushed ? STATE_CRUSHED : 0) | (sprite->drop ? STATE_DROP : 0);
    uint32_t marks =
        sprite->marks | (shape_is_edited(sprite->traits.shape) ? MARKS_EDITED_TILES : 0);
    at = put_varint(put_varint(at, marks), sprite->rest_ticks);
    at = put_real(put_vec(at, sprite->pos), sprite->angle);
    if (moving)
        at = put_real(put_vec(at, sprite->vel), sprite->spin);
    if (has_input) {
        at = put_real(put_vec(at, pending->to), pending->to_angle);
        at = put_real(put_vec(at, pending->force), pending->torque);
    }
    if (teleported)
        at = put_vec(at, pending->teleport_shift);
    if (sprite->ground)
        at = put_varint(at, sprite->ground);
    if (sprite->ttl > 0)
        at = put_varint(at, sprite->ttl);
    if (pending_has_walked(pending))
        at = put_real(put_real(at, pending->walked.across), pending->walked.along);
    return at;
}

// Writes the state as a msgpack bin, whose length is filled in afterwards.
static void write_sprite_state(Output *out, const Sprite *sprite) {
    enum {
        HEADER_BIN8 = 0xc4,
        HEADER_BYTES = 2
    };
    uint8_t *header = reserve_chunk(out);
    if (!header)
        return;
    uint8_t *end = put_sprite_state(header + HEADER_BYTES, sprite);
    header[0] = HEADER_BIN8;
    header[1] = (uint8_t)(end - header - HEADER_BYTES);
    commit_chunk(out, end);
}

static void write_sprites(Output *out, World *world) {
    size_t count = world_sprite_count(world);
    const Slot *slots = count > 0 ? world_slots_by_id(world) : NULL;
    out->failed |= count > 0 && !slots;
    // The two entries take turns at holding this sprite and the previous one.
    Sprite sprites[2] = {sprite_default(0), sprite_default(0)};
    for (size_t i = 0; slots && i < count; i++) {
        Sprite *sprite = &sprites[i % 2];
        *sprite = world_sprite(world, slots[i]);
        output_array(out, 3);
        output_uint(out, sprite->id);
        write_sprite_state(out, sprite);
        fields_write(out, &sprite_table, sprite, sprite_trait_changes(&sprites[1 - i % 2], sprite));
    }
}

static void write_joints(Output *out, World *world) {
    U32Array ids = {0};
    out->failed |= !world_joint_ids(world, out->heap, &ids);
    for (size_t i = 0; i < ids.count; i++) {
        const Joint *joint = world_joint(world, ids.items[i]);
        bool has_load = joint->force != 0 || joint->torque != 0;
        output_array(out, 3U + has_load);
        joint_write(out, joint);
        output_real(out, joint->rest_angle);
        output_array(out, JOINT_IMPULSES);
        for (size_t row = 0; row < JOINT_IMPULSES; row++)
            output_real(out, joint->impulses[row]);
        if (has_load)
            output_vec(out, (Vec2){joint->force, joint->torque});
    }
    array_free(&ids);
}

typedef struct ContactWriter {
    Output *out;
    uint32_t last_a;
} ContactWriter;

static bool write_contact(void *context, const StoredContact *contact) {
    ContactWriter *writer = context;
    uint8_t *at = reserve_chunk(writer->out);
    if (!at)
        return false;
    at = put_varint(at, contact->a - writer->last_a);
    at = put_varint(at, contact->b - contact->a);
    at = put_varint(at, contact->manifold_count << PAIR_COUNT_SHIFT |
                            (contact->touching ? PAIR_TOUCHING : 0) |
                            (contact->passing ? PAIR_PASSING : 0));
    commit_chunk(writer->out, at);
    writer->last_a = contact->a;
    return true;
}

static bool write_manifold(void *context, const StoredManifold *manifold) {
    ContactWriter *writer = context;
    uint8_t *flags = reserve_chunk(writer->out);
    if (!flags)
        return false;
    uint8_t *at = flags + 1;
    uint8_t present = manifold->passing ? MANIFOLD_PASSING : 0;
    if (manifold->part_a != 0 || manifold->part_b != 0) {
        present |= MANIFOLD_PARTS;
        at = put_varint(put_varint(at, manifold->part_a), manifold->part_b);
    }
    at = put_vec(at, manifold->relative_pos);
    at = put_float(put_float(at, manifold->relative_cos), manifold->relative_sin);
    const float impulses[] = {manifold->normal_impulses[0], manifold->normal_impulses[1],
                              manifold->tangent_impulse, manifold->rolling_impulse};
    for (size_t i = 0; i < COUNT_OF(impulses); i++) {
        if (impulses[i] == 0)
            continue;
        present |= (uint8_t)(MANIFOLD_FIRST_IMPULSE << i);
        at = put_float(at, impulses[i]);
    }
    if (manifold->is_frozen) {
        present |= manifold->is_placed ? MANIFOLD_FROZEN | MANIFOLD_PLACED : MANIFOLD_FROZEN;
        at = put_float(put_float(at, manifold->frozen_normal[0]), manifold->frozen_normal[1]);
    }
    *flags = present;
    commit_chunk(writer->out, at);
    return true;
}

static void write_schedule(Output *out, Schedule *schedule) {
    for (size_t i = 0; i < schedule->timers.count; i++) {
        const Timer *timer = &schedule->timers.items[i];
        output_raw(out, &timer->started, sizeof timer->started);
        output_raw(out, &timer->fired, sizeof timer->fired);
        command_store(out, timer->set);
    }
    waiting_sort(&schedule->waiting);
    for (size_t i = 0; i < schedule->waiting.all.count; i++)
        command_store(out, schedule->waiting.all.items[i].command);
}

void snapshot_write(Output *out, Sim *sim) {
    // With these estimates, most rooms need only one allocation.
    enum {
        USUAL_SPRITE_BYTES = 144,
        USUAL_CONTACT_BYTES = 44
    };
    size_t start = out->size;
    output_reserve(out, world_sprite_count(sim->world) * USUAL_SPRITE_BYTES +
                            world_stored_contact_count(sim->world) * USUAL_CONTACT_BYTES);
    write_head(out, sim);
    write_sprites(out, sim->world);
    write_joints(out, sim->world);
    world_visit_stored(sim->world, write_contact, write_manifold, &(ContactWriter){.out = out});
    write_schedule(out, &sim->schedule);
    if (!game_is_unused(&sim->game))
        game_section_write(out, sim);
    if (out->failed)
        return;
    uint64_t checksum = hash_bytes(out->bytes + start, out->size - start, 0);
    output_raw(out, &checksum, sizeof checksum);
}
