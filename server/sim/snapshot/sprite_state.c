#include "sim/snapshot/sprite_state.h"

#include "codec/cursor.h"
#include "sim/snapshot/snapshot_layout.h"

static bool read_pending_input(Cursor *cursor, PendingInput *pending, Error *error) {
    return cursor_vec(cursor, "to", RANGE_COORDINATE, &pending->to, error) &&
           cursor_real(cursor, "to_angle", RANGE_COORDINATE, &pending->to_angle, error) &&
           cursor_vec(cursor, "force", RANGE_FORCE, &pending->force, error) &&
           cursor_real(cursor, "torque", RANGE_FORCE, &pending->torque, error);
}

bool sprite_state_read(Bytes state, Sprite *sprite, Error *error) {
    Cursor cursor = cursor_over(state);
    uint8_t flags;
    CURSOR_READ(&cursor, flags);
    sprite->asleep = flags & STATE_ASLEEP;
    sprite->crushed = flags & STATE_CRUSHED;
    sprite->drop = flags & STATE_DROP;
    sprite->marks = cursor_varint(&cursor);
    uint32_t rest_ticks = cursor_varint(&cursor);
    sprite->rest_ticks = (uint16_t)rest_ticks;
    if (!cursor_vec(&cursor, "pos", RANGE_COORDINATE, &sprite->pos, error) ||
        !cursor_real(&cursor, "angle", RANGE_COORDINATE, &sprite->angle, error))
        return false;
    if ((flags & STATE_MOVING) &&
        (!cursor_vec(&cursor, "vel", RANGE_COORDINATE, &sprite->vel, error) ||
         !cursor_real(&cursor, "spin", RANGE_COORDINATE, &sprite->spin, error)))
        return false;
    if ((flags & STATE_PENDING_INPUT) && !read_pending_input(&cursor, &sprite->pending, error))
        return false;
    if ((flags & STATE_TELEPORT_OFFSET) &&
        !cursor_vec(&cursor, "leap", RANGE_FORCE, &sprite->pending.teleport_shift, error))
        return false;
    if (flags & STATE_GROUND)
        sprite->ground = cursor_varint(&cursor);
    if (flags & STATE_TTL)
        sprite->ttl = cursor_varint(&cursor);
    WalkAllowance *walked = &sprite->pending.walked;
    if (cursor.left == sizeof *walked &&
        (!cursor_real(&cursor, "walked", RANGE(0, 1), &walked->across, error) ||
         !cursor_real(&cursor, "walked", RANGE(0, 1), &walked->along, error)))
        return false;
    return (!cursor.failed && cursor.left == 0 && rest_ticks <= UINT16_MAX) ||
           error_set(error, ERROR_DAMAGED, ": its state is malformed");
}

bool sprite_state_check(const Sprite *sprite, Error *error) {
    const Traits *traits = &sprite->traits;
    const PendingInput *pending = &sprite->pending;
    if (!traits->shape)
        return error_set(error, ERROR_DAMAGED, ": has no shape");
    if ((sprite->marks & ~(uint32_t)MARK_ALL) ||
        (!(sprite->marks & MARK_TO) && !vec_is_zero(pending->to)) ||
        (!(sprite->marks & MARK_TO_ANGLE) && pending->to_angle != 0) ||
        (!(sprite->marks & MARK_TELEPORTED) && !vec_is_zero(pending->teleport_shift)))
        return error_set(error, ERROR_DAMAGED, ": its marks are impossible");
    if (traits->type != SPRITE_DYNAMIC &&
        (sprite->asleep || !vec_is_zero(pending->force) || pending->torque != 0))
        return error_set(error, ERROR_DAMAGED, ": only a dynamic sprite can sleep or be pushed");
    if (sprite->ground != 0 && (!traits->walks || sprite->ground == sprite->id))
        return error_set(error, ERROR_DAMAGED, ": it cannot have that ground");
    if (sprite->crushed && !traits->walks)
        return error_set(error, ERROR_DAMAGED, ": only a walker can be crushed");
    if (pending_has_walked(pending) && !traits->walks)
        return error_set(error, ERROR_DAMAGED, ": only a walker can have walked");
    const Walker *walker = &traits->walker;
    return (walker->max_slope >= 0 && walker->step >= 0 && walker->snap >= 0) ||
           error_set(error, ERROR_DAMAGED, ": its walker is incomplete");
}
