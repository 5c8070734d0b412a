#include "world/store/sprites.h"

#include "base/hash.h"
#include "geometry/trig.h"
#include "world/state.h"
#include "world/store/mass_data.h"

#include <assert.h>

void sprites_free(Sprites *sprites) {
    for (Slot slot = 0; slot < sprites->capacity; slot++)
        if (sprites->header[slot].id != 0)
            traits_ref_release(&sprites->profiles, &sprites->traits_ref[slot]);
    profiles_free(&sprites->profiles);
    lifetimes_free(&sprites->lifetimes);
#define X(Type, name) heap_free(sprites->name);
    SPRITE_COLUMNS(X)
#undef X
#define X(name) heap_free(sprites->name.slots);
    SPRITE_LISTS(X)
#undef X
    heap_free(sprites->movable);
    array_free(&sprites->pending);
    array_free(&sprites->by_id);
    map_free(&sprites->slot_by_id);
}

static uint32_t grown_from(uint32_t capacity) {
    return capacity + capacity / 8 + 16;
}

static bool grow(World *world) {
    Heap *heap = world->heap;
    Sprites *sprites = &world->sprites;
    uint32_t from = sprites->capacity;
    uint32_t to = grown_from(from);
    bool grown = array_extend(heap, &sprites->movable, (from + 63) / 64, (to + 63) / 64, 8) &&
                 tree_reserve(heap, &world->broad_phase.moving_tree, to);
#define X(Type, name) grown = grown && array_extend(heap, &sprites->name, from, to, sizeof(Type));
    SPRITE_COLUMNS(X)
#undef X
#define X(name) grown = grown && array_extend(heap, &sprites->name.slots, from, to, sizeof(Slot));
    SPRITE_LISTS(X)
#undef X
    if (!grown)
        return false;
    for (Slot slot = to; slot > from; slot--)
        sprites->free.slots[sprites->free.count++] = slot - 1;
    sprites->capacity = to;
    return true;
}

static bool has_pending_input(const Sprite *sprite) {
    return (sprite->marks & (MARK_TO | MARK_TO_ANGLE)) || !vec_is_zero(sprite->pending.force) ||
           sprite->pending.torque != 0 || !vec_is_zero(sprite->pending.teleport_shift) ||
           pending_has_walked(&sprite->pending);
}

bool sprites_reserve(World *world, const Sprite *sprite, bool is_new) {
    Sprites *sprites = &world->sprites;
    if (has_pending_input(sprite) &&
        !array_reserve(world->heap, &sprites->pending, sprites->pending.count + 1))
        return false;
    if (sprite->ttl > 0 && !lifetimes_reserve(world->heap, &sprites->lifetimes))
        return false;
    Tree *still = &world->broad_phase.static_tree;
    if (sprite->traits.type == SPRITE_STATIC && sprites->static_count == still->capacity &&
        !tree_reserve(world->heap, still, grown_from(still->capacity)))
        return false;
    if (!is_new)
        return true;
    return map_reserve(world->heap, &sprites->slot_by_id, sprites->slot_by_id.count + 1) &&
           (sprites->free.count > 0 || grow(world));
}

Slot sprites_claim(Sprites *sprites, uint32_t id) {
    assert(sprites->free.count > 0);
    Slot slot = sprites->free.slots[--sprites->free.count];
    map_put(&sprites->slot_by_id, id, slot);
    sprites->by_id.count = 0;
    sprites->revision[slot].created = ++sprites->revisions;
    return slot;
}

const PendingInput *sprites_pending_input(const Sprites *sprites, Slot slot) {
    static const PendingInput none = {.torque = 0};
    uint32_t number = sprites->links[slot].pending;
    return number ? &sprites->pending.items[number - 1] : &none;
}

static uint64_t pending_input_hash(const PendingInput *pending, uint64_t seed) {
    const uint64_t words[] = {word_of_real(pending->to.x),     word_of_real(pending->to.y),
                              word_of_real(pending->to_angle), word_of_real(pending->force.x),
                              word_of_real(pending->force.y),  word_of_real(pending->torque)};
    const uint64_t teleport_shift[] = {word_of_real(pending->teleport_shift.x),
                                       word_of_real(pending->teleport_shift.y)};
    return hash_words(
        words, vec_is_zero(pending->teleport_shift) ? seed : hash_words(teleport_shift, seed));
}

static inline __attribute__((always_inline)) uint64_t hash_of(const Sprites *sprites, Slot slot) {
    const SpriteHeader *header = &sprites->header[slot];
    const Pose *pose = &sprites->pose[slot];
    const Motion *motion = &sprites->motion[slot];
    const SpriteStatus *status = &sprites->status[slot];
    uint32_t state = (header->flags & (MARK_ALL | IS_ASLEEP)) | (uint32_t)status->rest_ticks << 16;
    if (header->flags & IS_WALKER)
        state |= (uint32_t)status->crushed << 14 | (uint32_t)status->drop << 15;
    const uint64_t words[] = {
        (uint64_t)header->id << 32 | state, sprites->traits_ref[slot].hash + status->ground,
        word_of_real(pose->pos.x),          word_of_real(pose->pos.y),
        word_of_real(motion->angle),        word_of_real(motion->spin),
        word_of_real(motion->vel.x),        word_of_real(motion->vel.y),
    };
    uint64_t hash = hash_words(words, 0);
    if (!(header->flags & (MARK_ALL | IS_WALKER)))
        return hash;
    const PendingInput *pending = sprites_pending_input(sprites, slot);
    if (state & MARK_ALL)
        hash = pending_input_hash(pending, hash);
    if (pending_has_walked(pending))
        hash = hash_bytes(&pending->walked, sizeof pending->walked, hash);
    return hash;
}

uint64_t sprites_hash_of(const Sprites *sprites, Slot slot) {
    return hash_of(sprites, slot);
}

uint64_t sprite_rehash(const Sprites *sprites, Slot slot) {
    uint64_t hash = hash_of(sprites, slot);
    uint64_t change = hash - sprites->status[slot].hash;
    sprites->status[slot].hash = hash;
    return change;
}

static void update_movable(Sprites *sprites, Slot slot) {
    uint32_t flags = sprites->header[slot].flags;
    const Motion *motion = &sprites->motion[slot];
    bool driven = (flags & (IS_DYNAMIC | IS_WALKER | MARK_TO | MARK_TO_ANGLE)) ||
                  !vec_is_zero(motion->vel) || motion->spin != 0;
    bool movable = driven && sprites->header[slot].id != 0 && !(flags & (IS_STATIC | IS_ASLEEP));
    uint64_t *word = &sprites->movable[slot / 64];
    *word = (*word & ~((uint64_t)1 << slot % 64)) | (uint64_t)movable << slot % 64;
}

static void replace_flags(Sprites *sprites, Slot slot, uint32_t which, uint32_t values) {
    uint32_t old = sprites->header[slot].flags;
    uint32_t flags = (old & ~which) | values;
    sprites->dynamic_count += (uint32_t)(!!(flags & IS_DYNAMIC) - !!(old & IS_DYNAMIC));
    sprites->asleep_count += (uint32_t)(!!(flags & IS_ASLEEP) - !!(old & IS_ASLEEP));
    sprites->walker_count += (uint32_t)(!!(flags & IS_WALKER) - !!(old & IS_WALKER));
    sprites->static_count += (uint32_t)(!!(flags & IS_STATIC) - !!(old & IS_STATIC));
    sprites->ledge_count += (uint32_t)(!!(flags & IS_LEDGE) - !!(old & IS_LEDGE));
    sprites->surface_count +=
        (uint32_t)(!!(flags & HAS_SURFACE_EFFECTS) - !!(old & HAS_SURFACE_EFFECTS));
    sprites->scaled_count +=
        (uint32_t)(!!(flags & IS_DAMPED_OR_SCALED) - !!(old & IS_DAMPED_OR_SCALED));
    sprites->header[slot].flags = flags;
}

void sprites_set_asleep(Sprites *sprites, Slot slot, bool asleep) {
    replace_flags(sprites, slot, IS_ASLEEP, asleep ? IS_ASLEEP : 0);
    update_movable(sprites, slot);
}

// A shape that lies to one side of its origin has a bounding circle far larger than itself.
static bool is_roundish(const Shape *shape, const Rules *rules) {
    Vec2 span = vec_sub(shape->bounds.max, shape->bounds.min);
    return shape->reach <= 1.25 * real_min(span.x, span.y) &&
           (!rules->boxes_offset_shapes || shape->reach <= 0.75 * real_max(span.x, span.y));
}

static uint32_t flags_of(const Traits *traits, const Rules *rules) {
    const Shape *shape = traits->shape;
    bool is_circle = shape->convex.count == 1 && vec_is_zero(shape->convex.points[0]);
    return (traits->type == SPRITE_STATIC ? IS_STATIC : 0) |
           (traits->type == SPRITE_DYNAMIC ? IS_DYNAMIC : 0) | (traits->sensor ? IS_SENSOR : 0) |
           (vec_is_zero(traits->one_way) ? 0 : IS_LEDGE) |
           (traits->rolling > 0 || traits->surface_speed != 0 ? HAS_SURFACE_EFFECTS : 0) |
           (traits->walks && traits->type == SPRITE_KINEMATIC ? IS_WALKER : 0) |
           (traits->max_speed < INFINITY ? HAS_MAX_SPEED : 0) |
           (traits->damping != 0 || traits->damping_across != 0 || traits->spin_damping != 0 ||
                    traits->gravity_scale != 1
                ? IS_DAMPED_OR_SCALED
                : 0) |
           (traits->restitution > 0 || shape_has_bouncy_part(shape) ? IS_BOUNCY : 0) |
           (shape->features & SHAPE_HAS_MATERIALS ? HAS_PART_MATERIALS : 0) |
           (is_circle ? IS_CIRCLE : 0) | (shape_is_convex(shape) ? IS_CONVEX : 0) |
           (is_roundish(shape, rules) ? IS_ROUNDISH : 0);
}

static void note_edit(Sprites *sprites, Slot slot) {
    sprites_add_to_list(sprites, &sprites->edited, IS_EDITED, slot);
    sprites_add_to_list(sprites, &sprites->pending_proxies, PROXY_PENDING, slot);
    update_movable(sprites, slot);
}

void sprites_mark(Sprites *sprites, Slot slot, uint32_t marks) {
    assert(marks & MARK_WAKE);
    replace_flags(sprites, slot, IS_ASLEEP, marks);
    sprites->status[slot].rest_ticks = 0;
    sprites->hash += sprite_rehash(sprites, slot);
    note_edit(sprites, slot);
}

static void write_pending_input(Sprites *sprites, Slot slot, const Sprite *sprite) {
    uint32_t *number = &sprites->links[slot].pending;
    if (*number == 0 && has_pending_input(sprite))
        *number = (uint32_t)++sprites->pending.count;
    if (*number != 0)
        sprites->pending.items[*number - 1] = sprite->pending;
}

void sprites_write(World *world, Slot slot, const Sprite *sprite, TraitsRef traits_ref) {
    Sprites *sprites = &world->sprites;
    SpriteHeader *header = &sprites->header[slot];
    SpriteStatus *status = &sprites->status[slot];
    if (header->id == 0 || !traits_refs_equal(&sprites->traits_ref[slot], &traits_ref)) {
        replace_flags(sprites, slot, TRAIT_FLAGS,
                      flags_of(&sprite->traits, world->settings.rules) | STALE_PROXY |
                          STALE_SIMD_SHAPE);
        header->reach = (float)sprite->traits.shape->reach;
        sprites->mass_data[slot] = traits_mass_data(&sprite->traits);
        sprites->revision[slot].edited = ++sprites->revisions;
    }
    replace_flags(sprites, slot, MARK_ALL | IS_ASLEEP,
                  sprite->marks | (sprite->asleep ? IS_ASLEEP : 0));
    header->id = sprite->id;
    *status = (SpriteStatus){status->hash, sprite->ground, sprite->rest_ticks, sprite->crushed,
                             sprite->drop};
    lifetimes_set(&sprites->lifetimes, sprite->id, sprite->ttl);
    sprites->traits_ref[slot] = traits_ref;
    Motion *motion = &sprites->motion[slot];
    if (!vec_equal(sprite->pos, sprites->pose[slot].pos) || sprite->angle != motion->angle)
        sprites_add_travel(sprites, slot, vec_sub(sprite->pos, sprites->pose[slot].pos),
                           sprite->angle - motion->angle);
    // Adding 0 turns -0 into 0, so that equal states are equal bits.
    const Vec2 zero = {0, 0};
    sprites->pose[slot] = pose_of(vec_add(sprite->pos, zero), sprite->angle + 0.0);
    *motion = (Motion){sprite->angle + 0.0, vec_add(sprite->vel, zero), sprite->spin + 0.0};
    write_pending_input(sprites, slot, sprite);
    sprites->hash += sprite_rehash(sprites, slot);
    note_edit(sprites, slot);
}

void sprites_swap_target(Sprites *sprites, Slot slot, KinematicTarget *target) {
    const uint32_t target_marks = MARK_TO | MARK_TO_ANGLE;
    uint32_t *flags = &sprites->header[slot].flags;
    uint32_t *number = &sprites->links[slot].pending;
    const PendingInput *old = sprites_pending_input(sprites, slot);
    KinematicTarget wanted = *target;
    *target = (KinematicTarget){*flags & target_marks, old->to, old->to_angle};
    PendingInput pending = {.to = wanted.to,
                            .to_angle = wanted.to_angle,
                            .teleport_shift = old->teleport_shift,
                            .walked = old->walked};
    if (*number == 0)
        *number = (uint32_t)++sprites->pending.count;
    sprites->pending.items[*number - 1] = pending;
    *flags = (*flags & ~target_marks) | wanted.marks;
    sprites->hash += sprite_rehash(sprites, slot);
    note_edit(sprites, slot);
}

void sprites_erase(Sprites *sprites, Slot slot) {
    assert(sprites->header[slot].id != 0 && sprites->links[slot].first_joint == 0);
    map_remove(&sprites->slot_by_id, sprites->header[slot].id);
    lifetimes_set(&sprites->lifetimes, sprites->header[slot].id, 0);
    sprites->by_id.count = 0;
    sprites->hash -= sprites->status[slot].hash;
    sprites->status[slot].hash = 0;
    sprites->header[slot].id = 0;
    replace_flags(sprites, slot, MARK_ALL | IS_ASLEEP | TRAIT_FLAGS,
                  STALE_PROXY | STALE_SIMD_SHAPE);
    sprites->free.slots[sprites->free.count++] = slot;
    sprites->any_removed = true;
    note_edit(sprites, slot);
}

void sprites_clear_marks(Sprites *sprites) {
    for (uint32_t i = 0; i < sprites->edited.count; i++) {
        Slot slot = sprites->edited.slots[i];
        sprites->header[slot].flags &= ~(uint32_t)(MARK_ALL | IS_EDITED);
        sprites->links[slot].pending = 0;
        sprites->status[slot].drop = false;
        update_movable(sprites, slot);
        if (sprites->header[slot].id != 0)
            sprites->hash += sprite_rehash(sprites, slot);
    }
    sprites->edited.count = 0;
    sprites->pending.count = 0;
    sprites->any_removed = false;
}
