#include "room/views/pre_edit_poses.h"

static const FieldSet STANCE_FIELDS = FIELD_BIT(SPRITE_FIELD_POS) | FIELD_BIT(SPRITE_FIELD_ANGLE) |
                                      FIELD_BIT(SPRITE_FIELD_TYPE) | FIELD_BIT(SPRITE_FIELD_SHAPE) |
                                      FIELD_BIT(SPRITE_FIELD_SENSOR) |
                                      FIELD_BIT(SPRITE_FIELD_ONE_WAY);

static void keep(Afterimage *afterimage, const World *world, uint32_t id) {
    size_t count = afterimage->stances.count;
    Slot slot = world_find(world, id);
    if (slot == NO_SLOT || map_get(&afterimage->places, id) != MAP_MISSING)
        return;
    Stance stance = report_stance(world, slot);
    // A new sprite has no contacts, and a paused room may see any number of them come and go.
    if ((stance.flags & MARK_NEW) ||
        !map_reserve(afterimage->heap, &afterimage->places, count + 1) ||
        !array_push(afterimage->heap, &afterimage->stances, stance))
        return;
    shape_retain(stance.shape);
    map_put(&afterimage->places, id, (uint32_t)count);
}

void afterimage_expect(Afterimage *afterimage, const World *world, const Command *command) {
    if (command->waits || report_bound(world) == 0)
        return;
    for (size_t i = 0; i < command->sprites.count; i++)
        if (command->sprites.items[i].fields & STANCE_FIELDS)
            keep(afterimage, world, command->sprites.items[i].sprite.id);
    for (size_t i = 0; command->teleport && i < command->moves.count; i++)
        keep(afterimage, world, command->moves.items[i].id);
    for (size_t i = 0; command->kind == COMMAND_SPRITE_REMOVE && i < command->ids.count; i++)
        keep(afterimage, world, command->ids.items[i]);
    if (command->kind == COMMAND_SPRITE_WALK)
        keep(afterimage, world, command->id);
}

void afterimage_clear(Afterimage *afterimage) {
    map_clear(&afterimage->places);
    while (afterimage->stances.count > 0)
        shape_release(afterimage->stances.items[--afterimage->stances.count].shape);
}

void afterimage_free(Afterimage *afterimage) {
    afterimage_clear(afterimage);
    map_free(&afterimage->places);
    array_free(&afterimage->stances);
}

bool afterimage_detail(const Afterimage *afterimage, const World *world, const Report *stay,
                       ReportDetail *detail) {
    const uint32_t ids[] = {stay->a, stay->b};
    const uint32_t places[] = {map_get(&afterimage->places, stay->a),
                               map_get(&afterimage->places, stay->b)};
    if (places[0] == MAP_MISSING && places[1] == MAP_MISSING)
        return false;
    Stance stances[2];
    for (int i = 0; i < 2; i++) {
        Slot slot = world_find(world, ids[i]);
        if (places[i] == MAP_MISSING && slot == NO_SLOT)
            return false;
        stances[i] = places[i] == MAP_MISSING ? report_stance(world, slot)
                                              : afterimage->stances.items[places[i]];
    }
    *detail = report_detail_between(world, stay, &stances[0], &stances[1]);
    return true;
}
