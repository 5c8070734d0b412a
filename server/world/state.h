// Everything that a world holds. Only world/ and dynamics/ look inside.
#pragma once

#include "base/arena.h"
#include "base/jobs.h"
#include "world/broad_phase/types.h"
#include "world/contacts/types.h"
#include "world/query/removals.h"
#include "world/store/types.h"

typedef struct ShrinkSchedule {
    size_t sprite_count; // when the intervals last started afresh
    uint64_t ticks;      // since then
} ShrinkSchedule;

struct World {
    Heap *heap;
    Backend backend;

    // State.
    WorldSettings settings;
    Sprites sprites;
    Joints joints;
    Contacts contacts;
    UndoLog undo_log;

    // Caches, which no result depends on.
    BroadPhase broad_phase;
    SimdShapes simd_shapes;
    ShapeHints shape_hints;

    // The tick's working memory.
    JobTeam *team; // NULL unless the tick has borrowed threads
    Moves moves;
    FieldLinks field_links;
    Removals removals;
    Arena arena;
    Arena stage_arena; // is emptied after colouring, and again after solving
    KeyedArray sort_spare;
    ShrinkSchedule shrink_schedule;
    size_t commits_since_validation;
};

// Orders pairs by the lower id, then the higher.
static inline uint64_t pair_key(uint32_t a, uint32_t b) {
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

static inline uint32_t world_flags(const World *world, Slot slot) {
    return world->sprites.header[slot].flags;
}

// The sprite's traits, but for its shape and data.
static inline const Traits *world_profile(const World *world, Slot slot) {
    return &world->sprites.profiles.all.items[world->sprites.traits_ref[slot].profile].traits;
}

// NULL unless the sprite moves in this tick.
static inline Move *world_move(const World *world, Slot slot) {
    return world_flags(world, slot) & IS_MOVING ? &world->moves.all.items[world->sprites.move[slot]]
                                                : NULL;
}

// Whether the solver keeps these two apart, given the union of their flags.
static inline bool pair_is_solid(uint32_t flags) {
    return (flags & (IS_DYNAMIC | IS_SENSOR)) == IS_DYNAMIC;
}

// Whether a pair must be looked at in this tick. An edit that left no mark changed no state, and
// looking at a solid pair would; any other pair may be looked at freely, to refill its caches.
static inline bool pair_is_active(uint32_t flags) {
    return (flags & (IS_MOVING | MARK_ALL)) || ((flags & IS_EDITED) && !pair_is_solid(flags));
}

static inline bool pair_is_exempt(const World *world, Slot a, Slot b) {
    const SpriteHeader *header = world->sprites.header;
    return (header[a].flags & header[b].flags & HAS_JOINTS) &&
           map_get(&world->joints.exempt_pairs, pair_key(header[a].id, header[b].id)) !=
               MAP_MISSING;
}

// The broad phase never gives such a pair, just as if their layers did not meet.
static inline bool pair_shares_group(const World *world, Slot a, Slot b) {
    if (world->sprites.profiles.grouped_count == 0)
        return false;
    uint32_t group = world_profile(world, a)->group;
    return group != 0 && group == world_profile(world, b)->group;
}

// Whether one is a walker that stands on the other. A walker acts on its ground by its weight alone
// and follows it, so the solver leaves such a pair alone, unless the walker is crushed.
static inline bool pair_is_riding(const World *world, Slot a, Slot b) {
    if (!((world_flags(world, a) | world_flags(world, b)) & IS_WALKER) ||
        !world->settings.rules->swept_walkers)
        return false;
    Slot walker = world_flags(world, a) & IS_WALKER ? a : b;
    const SpriteStatus *status = &world->sprites.status[walker];
    return !status->crushed && status->ground == world->sprites.header[a ^ b ^ walker].id;
}

// A kinematic sprite's velocity, or its shift over `seconds`, within its max_speed.
static inline Vec2 world_cap_kinematic(const World *world, Slot slot, Vec2 motion, double seconds) {
    if (!(world_flags(world, slot) & HAS_MAX_SPEED) || !world->settings.rules->caps_kinematics)
        return motion;
    return vec_capped(motion, world_profile(world, slot)->max_speed * seconds);
}

// The length that a solid pair's tolerances are shares of.
static inline float pair_size(const World *world, Slot a, Slot b) {
    const MassData *mass_data = world->sprites.mass_data;
    return mass_data[a].size < mass_data[b].size ? mass_data[a].size : mass_data[b].size;
}

// The length that a sprite's margin and drift are shares of.
static inline float sprite_span(const World *world, Slot slot) {
    const MassData *mass_data = &world->sprites.mass_data[slot];
    float least = world->settings.rules->spans_radius ? mass_data->turn_radius : 0;
    return mass_data->size > least ? mass_data->size : least;
}

static inline float pair_span(const World *world, Slot a, Slot b) {
    float span_a = sprite_span(world, a);
    float span_b = sprite_span(world, b);
    return span_a < span_b ? span_a : span_b;
}

// No manifold outlasts a gap of this share of its pair's span.
static inline double clearance_share(const World *world) {
    return 1.01 * (MARGIN_SHARE +
                   (world->settings.rules->freezes_manifolds ? FROZEN_DRIFT_SHARE : DRIFT_SHARE));
}

static inline double sprite_clearance(const World *world, Slot slot) {
    return clearance_share(world) * sprite_span(world, slot);
}

// How far a body's proxy reaches beyond it. That covers its manifolds with what is not dynamic,
// and its half of a frozen one's clearance.
static inline double sprite_padding(const World *world, Slot slot) {
    return sprite_clearance(world, slot) * (world->settings.rules->freezes_manifolds ? 0.5 : 1);
}

static inline double pair_padding(const World *world, Slot a, Slot b) {
    return real_min(sprite_padding(world, a), sprite_padding(world, b));
}

static inline float pair_friction(const World *world, Slot a, Slot b) {
    return world->sprites.mass_data[a].root_friction * world->sprites.mass_data[b].root_friction;
}

static inline bool world_sort(World *world, KeyedArray *array) {
    return keyed_sort(world->heap, array, &world->sort_spare);
}

// By default substeps have a fixed length rather than a fixed count, so a stack sags the same at
// any rate.
static inline uint32_t world_default_substeps(const World *world) {
    return (uint32_t)ceil(240 / world->settings.rate);
}

static inline uint32_t world_substeps(const World *world) {
    uint32_t chosen = world->settings.substeps;
    return chosen > 0 ? chosen : world_default_substeps(world);
}
