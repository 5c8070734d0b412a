// A pushed walker that meets another pushes that one first, and then goes as far as there is room.
// So a row or a stack moves from its far end, by sweeps, and stops as one when that end is blocked.
// The search is depth first on an explicit stack, because a stack of walkers may have any height.
#include "dynamics/walker/motion/push.h"

#include "dynamics/walker/query/obstacle.h"
#include "dynamics/walker/query/obstacle_search.h"

enum {
    MAX_PUSH_SWEEPS = 6,
    // How many others one walker pushes, in one push of its own.
    MAX_NEIGHBOURS = 4,
    // A push may reach a walker by several routes. This bounds the visits, for each in the room.
    VISITS_PER_WALKER = 4,
};

// A crushed walker is not pushed within this cosine of its `up`, as that could be through a solid.
#define UPRIGHT_COSINE 0.5

// A slide may be this much longer than its push, besides `step`, which allows for a wall at 45
// degrees.
#define SLIDE_FACTOR 1.42

typedef enum PushResult {
    PUSH_DONE,
    PUSH_BLOCKED,
    PUSH_WAITS, // for the walker in the way to be pushed
} PushResult;

typedef struct Push {
    Slot slot;
    double left;    // the distance still to go
    Slot neighbour; // the walker that it pushed last
    int neighbours;
} Push;

static bool should_push(const Character *character, const Push *push, const CastHit *hit,
                        Slot root) {
    const Obstacle *obstacle = &hit->obstacle;
    return (obstacle->flags & IS_WALKER) && obstacle->slot != root &&
           obstacle->slot != push->neighbour && push->neighbours < MAX_NEIGHBOURS &&
           !obstacle_overlaps(character, obstacle);
}

static PushResult advance(Character *character, Push *push, Vec2 direction, Slot root,
                          CastHit *hit) {
    double longest = SLIDE_FACTOR * push->left + character->step;
    Vec2 shift = vec_scale(direction, push->left);
    Vec2 last_normal = {0, 0};
    for (int i = 0; i < MAX_PUSH_SWEEPS; i++) {
        if (!character_sweep(character, shift, hit))
            return PUSH_DONE;
        push->left *= 1 - hit->fraction;
        double travelled = vec_length(shift) * hit->fraction;
        longest -= travelled;
        if (should_push(character, push, hit, root)) {
            push->neighbour = hit->obstacle.slot;
            push->neighbours++;
            return PUSH_WAITS;
        }
        character_add_hit(character, hit->obstacle.slot, cast_hit_report(character, hit, 0));
        Vec2 tangent = vec_rejection(direction, hit->normal);
        double gain = vec_length(tangent); // along `direction`, for each unit along the tangent
        bool cornered = travelled <= character->tolerance && vec_dot(tangent, last_normal) < 0;
        if (cornered || push->left >= gain * longest)
            break;
        shift = vec_scale(tangent, push->left / (gain * gain));
        last_normal = hit->normal;
    }
    return PUSH_BLOCKED;
}

// Returns the walker that must be pushed before this push can go on, or NO_SLOT if it is over.
static Slot resume(Character *root, Push *push, Vec2 direction) {
    Character pushed;
    character_load(&pushed, root->world, push->slot);
    if (pushed.crushed && fabs(vec_dot(direction, pushed.up)) > UPRIGHT_COSINE)
        return NO_SLOT;
    pushed.passes = root->passes & PASS_BODIES;
    if (root->movers == MOVERS_KINEMATIC) {
        pushed.movers = root->movers;
        pushed.time = root->time;
    }
    pushed.work_left = root->work_left;
    CastHit hit;
    PushResult result = advance(&pushed, push, direction, root->slot, &hit);
    character_store(&pushed);
    root->work_left = pushed.work_left;
    root->out_of_memory |= pushed.out_of_memory;
    return result == PUSH_WAITS ? push->neighbour : NO_SLOT;
}

bool character_push_other(Character *character, Slot other, Vec2 direction, double distance) {
    World *world = character->world;
    if (world_flags(world, character->slot) & IS_SENSOR)
        return false;
    Vec2 start = world->sprites.pose[other].pos;
    character_store(character);
    ARRAY(Push) stack = {0};
    size_t visits_left = VISITS_PER_WALKER * (size_t)world->sprites.walker_count;
    for (Slot next = other; next != NO_SLOT || stack.count > 0;) {
        if (next != NO_SLOT && visits_left > 0) {
            visits_left--;
            if (!array_push(world->heap, &stack, (Push){next, distance, NO_SLOT, 0})) {
                character->out_of_memory = true;
                break;
            }
        }
        if (stack.count == 0)
            break;
        Push *top = &stack.items[stack.count - 1];
        next = resume(character, top, direction);
        distance = top->left;
        stack.count -= next == NO_SLOT;
    }
    array_free(&stack);
    obstacles_forget(character);
    return !vec_equal(start, world->sprites.pose[other].pos);
}

bool character_push(Character *character, Vec2 direction, double distance, CastHit *blocker) {
    Push push = {character->slot, distance, NO_SLOT, 0};
    PushResult result;
    while ((result = advance(character, &push, direction, NO_SLOT, blocker)) == PUSH_WAITS)
        character_push_other(character, push.neighbour, direction, push.left);
    return result == PUSH_DONE;
}
