#include "rpc/auth/wall_guard.h"

// A method that is not listed is refused, so a new one cannot leak by oversight.
static const char *const ADMITTED_METHODS[] = {
    "input.send",  "player.join", "player.leave", "sprite.set",   "sprite.remove", "sprite.get",
    "sprite.move", "sprite.push", "sprite.walk",  "tiles.set",    "joint.set",     "joint.remove",
    "joint.get",   "subscribe",   "unsubscribe",  "clock.get",    "clock.pause",   "clock.resume",
    "clock.step",  "clock.scale", "timer.set",    "timer.remove", "waiting.clear", "room.create",
    "room.set",    "room.emit",   "room.close",   "room.list",    "room.sync",     "collide",
};

bool wall_admits_method(const Wall *wall, const char *method, Error *error) {
    for (size_t i = 0; wall && i < COUNT_OF(ADMITTED_METHODS); i++)
        if (strcmp(ADMITTED_METHODS[i], method) == 0)
            return true;
    return !wall || error_set(error, ERROR_DENIED, "a token with a view may not call %s", method);
}

static bool admits_sprite(const Sight *sight, uint32_t id, Error *error) {
    return (id != 0 && (id == sight->wall->filters.follow || sight_holds(sight, id))) ||
           error_set(error, ERROR_DENIED, "id: there is no such sprite in the token's view");
}

static bool admits_joint(const Sight *sight, const JointPatch *patch, Error *error) {
    const Joint *old = world_joint(sight->region.world, patch->joint.id);
    bool keeps_a = old && !(patch->fields & FIELD_BIT(JOINT_FIELD_A));
    bool keeps_b = old && !(patch->fields & FIELD_BIT(JOINT_FIELD_B));
    return (!old || (admits_sprite(sight, old->a, error) && admits_sprite(sight, old->b, error))) &&
           (keeps_a || admits_sprite(sight, patch->joint.a, error)) &&
           (keeps_b || admits_sprite(sight, patch->joint.b, error));
}

// Removals need no test: they answer alike whether or not there was anything to remove.
bool sight_admits_command(const Sight *sight, const Command *command, Error *error) {
    if (!sight->wall)
        return true;
    bool admitted = command->id == 0 || admits_sprite(sight, command->id, error);
    for (size_t i = 0; admitted && i < command->sprites.count; i++)
        admitted = admits_sprite(sight, command->sprites.items[i].sprite.id, error);
    for (size_t i = 0; admitted && i < command->moves.count; i++)
        admitted = admits_sprite(sight, command->moves.items[i].id, error);
    for (size_t i = 0; admitted && i < command->joints.count; i++)
        admitted = admits_joint(sight, &command->joints.items[i], error);
    for (size_t i = 0; admitted && i < command->calls.count; i++)
        admitted = sight_admits_command(sight, command->calls.items[i], error);
    return admitted;
}
