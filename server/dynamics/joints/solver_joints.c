#include "dynamics/joints/solver_joints.h"

#include "dynamics/joints/geometric_stiffness.h"
#include "dynamics/joints/joint_lane.h"
#include "dynamics/solver/colouring.h"
#include "dynamics/solver/solver_bodies.h"

#include <string.h>

enum {
    GROUP_NS = 80, // in one pass
    // For each joint.
    WRITE_NS = 40,
    WRITE_INERTIA_NS = 4,
    READ_NS = 10,
    COMMIT_NS = 20,
};

// An end that is not dynamic gets a body of its own, so no two lanes ever share one, and a hook
// with many joints needs no more colours.
static uint32_t body_for_end(Solver *solver, Slot slot) {
    uint32_t body = body_of(solver->world, slot);
    return world_flags(solver->world, slot) & IS_DYNAMIC ? body : solver_copy_body(solver, body);
}

typedef struct JointListing {
    const Joints *joints;
    Constraint *constraints;
} JointListing;

// Records are large, so this is the one pass that reads them before the lanes are written. For now
// a constraint's bodies are slots.
static void read_ends_range(void *context, size_t first, size_t end) {
    const JointListing *listing = context;
    const Joints *joints = listing->joints;
    for (size_t i = first; i < end; i++) {
        const JointRecord *record = &joints->records.items[joints->by_id.items[i].value];
        listing->constraints[i] =
            (Constraint){record->slots[0], record->slots[1], joint_form_of(&record->joint), 0};
    }
}

// Each constraint's item is its form. Its record is in the result of the same number.
static void list_constraints(Solver *solver, Constraints *constraints) {
    const World *world = solver->world;
    const Joints *joints = &world->joints;
    jobs_run(world->team, 0, joints->by_id.count, READ_NS, read_ends_range,
             &(JointListing){joints, constraints->items});
    for (size_t i = 0; i < joints->by_id.count; i++) {
        Constraint ends = constraints->items[i];
        if (!is_awake_body(world, ends.body_a) && !is_awake_body(world, ends.body_b))
            continue;
        uint32_t a = body_for_end(solver, ends.body_a);
        uint32_t b = body_for_end(solver, ends.body_b);
        solver->joint_results[constraints->count].record = joints->by_id.items[i].value;
        constraints->items[constraints->count++] = (Constraint){a, b, ends.item, 0};
    }
}

static JointDrives *drives_of(const JointGroups *joints, size_t group) {
    return joints->forms[group] & HAS_DRIVE ? &joints->drives[group] : NULL;
}

static bool assign_lanes(World *world, Constraints constraints, Colours colours,
                         JointGroups *joints) {
    joints->count = colours.group_count;
    if (!arena_array(world->heap, &world->arena, joints->groups, joints->count) ||
        !arena_array(world->heap, &world->arena, joints->drives, joints->count) ||
        !arena_array(world->heap, &world->arena, joints->forms, joints->count) ||
        !arena_array(world->heap, &world->arena, joints->lanes, constraints.count))
        return false;
    memset(joints->forms, 0, joints->count * sizeof *joints->forms);
    for (size_t i = 0; i < constraints.count; i++) {
        uint32_t lane = joints->lanes[i] = colours.next_lane[constraints.items[i].colour]++;
        joints->forms[lane / GROUP] |= constraints.items[i].item;
    }
    for (uint32_t colour = 0; colour < colours.count; colour++)
        for (uint32_t lane = colours.next_lane[colour]; lane % GROUP != 0; lane++)
            joint_lane_clear(&joints->groups[lane / GROUP], drives_of(joints, lane / GROUP),
                             lane % GROUP);
    return true;
}

typedef struct LaneWrite {
    const Solver *solver;
    const Constraint *constraints;
    JointLeverage *leverages;
} LaneWrite;

static void write_range(void *context, size_t first, size_t end) {
    const LaneWrite *write = context;
    const Solver *solver = write->solver;
    const JointGroups *joints = &solver->joints;
    const JointRecord *records = solver->world->joints.records.items;
    for (size_t i = first; i < end; i++) {
        JointGroup *group = &joints->groups[joints->lanes[i] / GROUP];
        uint32_t lane = joints->lanes[i] % GROUP;
        group->body_a[lane] = write->constraints[i].body_a;
        group->body_b[lane] = write->constraints[i].body_b;
        group->form[lane] = write->constraints[i].item;
        write->leverages[i] =
            joint_lane_write(solver, &records[solver->joint_results[i].record], group,
                             drives_of(joints, joints->lanes[i] / GROUP), lane);
    }
}

static void write_inertia_range(void *context, size_t first, size_t end) {
    const LaneWrite *write = context;
    const Solver *solver = write->solver;
    const float *inverse_moments = solver->bodies.inverse_moments;
    for (size_t i = first; i < end; i++) {
        JointGroup *group = &solver->joints.groups[solver->joints.lanes[i] / GROUP];
        uint32_t lane = solver->joints.lanes[i] % GROUP;
        const JointLeverage *leverage = &write->leverages[i];
        float a = group->inverse_moment_a[lane] = inverse_moments[write->constraints[i].body_a];
        float b = group->inverse_moment_b[lane] = inverse_moments[write->constraints[i].body_b];
        group->strain_per_impulse[lane] =
            solver->substep_s * (float)real_max(a * leverage->reach_a, b * leverage->reach_b);
    }
}

static bool write_lanes(Solver *solver, Constraints constraints) {
    World *world = solver->world;
    JointLoad *loads = joint_loads_create(solver);
    LaneWrite write = {.solver = solver, .constraints = constraints.items};
    if (!loads || !arena_array(world->heap, &world->arena, write.leverages, constraints.count))
        return false;
    jobs_run(world->team, 0, constraints.count, WRITE_NS, write_range, &write);
    for (size_t i = 0; i < constraints.count; i++) {
        const JointLeverage *leverage = &write.leverages[i];
        double pull = (double)leverage->impulse * solver->substep_s;
        joint_load_add(&loads[constraints.items[i].body_a], pull * leverage->reach_a);
        joint_load_add(&loads[constraints.items[i].body_b], pull * leverage->reach_b);
    }
    joint_loads_scale_inertia(solver, loads);
    jobs_run(world->team, 0, constraints.count, WRITE_INERTIA_NS, write_inertia_range, &write);
    return true;
}

bool solver_load_joints(Solver *solver) {
    World *world = solver->world;
    size_t most = world->joints.records.count;
    if (most == 0)
        return true;
    solver->joints.substep_s = solver->substep_s;
    Constraints constraints = {0};
    if (!joints_sort(world) || !arena_array(world->heap, &world->arena, constraints.items, most) ||
        !arena_array(world->heap, &world->arena, solver->joint_results, most))
        return false;
    list_constraints(solver, &constraints);
    solver->joint_count = constraints.count;
    return colour_in_order(world, constraints, solver->bodies.count, &solver->joint_colours) &&
           assign_lanes(world, constraints, solver->joint_colours, &solver->joints) &&
           write_lanes(solver, constraints);
}

static JointGroups slice(const JointGroups *all, size_t first, size_t end) {
    return (JointGroups){all->groups + first, all->drives + first, all->forms + first, NULL,
                         end - first,         all->substep_s};
}

static void prepare_range(void *context, size_t first, size_t end) {
    const Solver *solver = context;
    __auto_type prepare = KERNEL_FOR(solver->world->backend, joints_prepare);
    prepare(slice(&solver->joints, first, end), &solver->bodies);
}

static void push_range(void *context, size_t first, size_t end) {
    const Solver *solver = context;
    __auto_type push = KERNEL_FOR(solver->world->backend, joints_push);
    push(slice(&solver->joints, first, end), &solver->bodies);
}

static void relax_range(void *context, size_t first, size_t end) {
    const Solver *solver = context;
    __auto_type relax = KERNEL_FOR(solver->world->backend, joints_relax);
    relax(slice(&solver->joints, first, end), &solver->bodies, solver->forces.unconstrained);
}

void solver_warm_start_joints(Solver *solver) {
    colours_run(solver->world->team, solver->joint_colours, GROUP_NS, prepare_range, solver);
}

void solver_push_joints(Solver *solver) {
    colours_run(solver->world->team, solver->joint_colours, GROUP_NS, push_range, solver);
}

void solver_relax_joints(Solver *solver) {
    colours_run(solver->world->team, solver->joint_colours, GROUP_NS, relax_range, solver);
}

static void read_range(void *context, size_t first, size_t end) {
    const Solver *solver = context;
    const JointGroups *joints = &solver->joints;
    for (size_t i = first; i < end; i++) {
        size_t group = joints->lanes[i] / GROUP;
        joint_lane_read(solver, &joints->groups[group], &joints->drives[group],
                        joints->lanes[i] % GROUP, &solver->joint_results[i]);
    }
}

void solver_store_joints(Solver *solver) {
    jobs_run(solver->world->team, 0, solver->joint_count, READ_NS, read_range, solver);
}

typedef struct JointCommit {
    const Solver *solver;
    _Atomic uint64_t hash_change;
} JointCommit;

static void commit_range(void *context, size_t first, size_t end) {
    JointCommit *commit = context;
    const Solver *solver = commit->solver;
    uint64_t hash_change = 0;
    for (size_t i = first; i < end; i++) {
        const JointResult *result = &solver->joint_results[i];
        JointRecord *record = &solver->world->joints.records.items[result->record];
        memcpy(record->joint.impulses, result->impulses, sizeof result->impulses);
        record->joint.force = result->force;
        record->joint.torque = result->torque;
        hash_change += joint_record_rehash(record);
    }
    commit->hash_change += hash_change;
}

void solver_commit_joints(Solver *solver) {
    if (solver->joint_count == 0)
        return;
    JointCommit commit = {.solver = solver};
    jobs_run(solver->world->team, 0, solver->joint_count, COMMIT_NS, commit_range, &commit);
    solver->world->joints.hash += commit.hash_change;
}
