#include "dynamics/step.h"

#include "dynamics/continuous/continuous.h"
#include "dynamics/force_fields.h"
#include "dynamics/impacts/contact_impacts.h"
#include "dynamics/removal/removal.h"
#include "dynamics/rules1/begin_impulses.h"
#include "dynamics/rules1/toi_loop.h"
#include "dynamics/rules1/walker/slide_tick.h"
#include "dynamics/sleep/islands.h"
#include "dynamics/sleep/sleep.h"
#include "dynamics/solver/solver.h"
#include "dynamics/velocity.h"
#include "dynamics/walker/walker_tick.h"
#include "world/internal.h"

// Rough costs, by which the host decides whether to lend threads.
enum {
    BODY_TICK_NS = 400,
    KINEMATIC_TICK_NS = 100,
};

static bool any_body_awake(const World *world) {
    return world->sprites.dynamic_count > world->sprites.asleep_count;
}

// Sleepers are woken before contacts are refreshed, which forgets what they rested on.
static bool take_in_edits(World *world, Error *error) {
    contacts_resync_manifolds(world);
    broad_phase_update_edited(world);
    if (!contacts_need_refresh(world))
        return true;
    if (!islands_wake_disturbed(world))
        return error_out_of_memory(error);
    return contacts_refresh(world, error);
}

static bool solve(World *world, Solver *solver, WalkerTick *walkers) {
    bool solved = walkers_load_bodies(walkers) && solver_run(solver, world);
    walkers_unload_bodies(walkers);
    return solved;
}

static bool sweep(World *world, Error *error) {
    return world->settings.rules->limits_depth ? continuous_resolve(world, error)
                                               : rules1_continuous_resolve(world, error);
}

static bool move(World *world, Solver *solver, Error *error) {
    WalkerTick walkers = {0};
    bool has_walkers = world->sprites.walker_count > 0;
    bool swept_walkers = world->settings.rules->swept_walkers;
    if (world->settings.rules->caps_kinematics)
        velocities_cap_edited(world);
    moves_drive_kinematics(world);
    if ((has_walkers && swept_walkers && !walkers_move(&walkers, world)) ||
        !islands_wake_disturbed(world) ||
        (any_body_awake(world) && !solve(world, solver, &walkers)))
        return error_out_of_memory(error);
    if (!sweep(world, error))
        return false;
    return !has_walkers || (swept_walkers ? walkers_follow(&walkers) : slide_tick(world)) ||
           error_out_of_memory(error);
}

static bool apply_begin_impulses(World *world) {
    return world->settings.rules->propagates_bounces ? contact_impacts_begin(world)
                                                     : rules1_begin_impulses_apply(world);
}

static bool is_still(const World *world) {
    return world->moves.all.count == 0 && world->sprites.edited.count == 0 &&
           !world->sprites.any_removed && !world->settings.gravity_changed &&
           !world->settings.field_lost;
}

static bool move_and_collide(World *world, Solver *solver, Error *error) {
    if (!force_fields_begin(world, error) || !take_in_edits(world, error) ||
        !move(world, solver, error) || !pairs_update(world, error) ||
        !contacts_collide(world, error))
        return false;
    bool has_bodies = world->sprites.dynamic_count > 0;
    // Removals come first, so that a contact which a fragile sprite never makes gives no impulse.
    return (removal_prepare(world) && (!has_bodies || apply_begin_impulses(world)) &&
            moves_list_escaped(world)) ||
           error_out_of_memory(error);
}

static bool run(World *world, Solver *solver, StepGuard *guard, void *context, Error *error) {
    if (!moves_begin(world))
        return error_out_of_memory(error);
    bool still = is_still(world);
    if (still && !removal_prepare(world))
        return error_out_of_memory(error);
    if ((!still && !move_and_collide(world, solver, error)) || (guard && !guard(context, error)))
        return false;
    // Sleep comes last, because the ticks at rest that it counts cannot be undone.
    return still || !world->settings.sleep || !any_body_awake(world) || sleep_settle(world) ||
           error_out_of_memory(error);
}

static bool try_step(World *world, StepGuard *guard, void *context, Error *error) {
    Solver solver = {0};
    arena_reset(&world->arena);
    arena_reset(&world->stage_arena);
    contacts_begin_tick(&world->contacts);
    removal_begin(world);
    if (!run(world, &solver, guard, context, error)) {
        removal_begin(world);
        solver_undo(&solver);
        contacts_undo(&world->contacts);
        moves_undo(world);
        return false;
    }
    solver_commit(&solver);
    contacts_commit(&world->contacts);
    moves_commit(world);
    world->settings.gravity_changed = world->settings.field_lost = false;
    force_fields_wake_reached(world);
    removal_commit(world);
    world_commit(world);
    return true;
}

static size_t expected_work_ns(const World *world) {
    const Sprites *sprites = &world->sprites;
    size_t bodies = sprites->dynamic_count - sprites->asleep_count;
    size_t kinematics = world_sprite_count(world) - sprites->static_count - sprites->dynamic_count;
    return BODY_TICK_NS * bodies + KINEMATIC_TICK_NS * kinematics;
}

bool world_step(World *world, Error *error) {
    return world_step_guarded(world, NULL, NULL, NULL, error);
}

// A tick that fails on several threads is tried again on one. Whether and how it fails then follows
// from the state alone, and jobs are free to give up when their share of some memory runs out.
bool world_step_guarded(World *world, JobLender *lender, StepGuard *guard, void *context,
                        Error *error) {
    world_shrink_when_due(world);
    world->team = lender ? lender->borrow(lender, expected_work_ns(world)) : NULL;
    if (world->team) {
        bool stepped = try_step(world, guard, context, error);
        world->team->give_back(world->team);
        world->team = NULL;
        if (stepped)
            return true;
        // What the threads took may be the very memory that the tick lacks.
        world_shrink(world);
    }
    return try_step(world, guard, context, error);
}
