#include "dynamics/joints/solver_joints.h"

#include "dynamics/joints/geometric_stiffness.h"
#include "dynamics/joints/joint_lane.h"
#include "dynamics/solver/colouring.h"
#include "dynamics/solver/solver_bodies.h"

#include <string.h>

// An end that is not dynamic gets a body of its own, so no two lanes ever share one, and a hook
// with many joints needs no more colours.
static uint32_t body_for_end(Solver *solver, Slot slot) {
    uint32_t body = body_of(solver->world, slot);
    return world_flags(solver->world, slot) & IS_DYNAMIC ? body : solver_copy_body(solver, body);
}

// Each constraint's item is its form. Its record is in the result of the same number.
static void list_constraints(Solver *solver, Constraints *constraints) {
    const Joints *joints = &solver->world->joints;
    for (size_t i = 0; i < joints->by_id.count; i++) {
        uint32_t index = joints->by_id.items[i].value;
        const JointRecord *record = &joints->records.items[index];
        if (!is_awake_joint(solver->world, record))
            continue;
        uint32_t a = body_for_end(solver, record->slots[0]);
        uint32_t b = body_for_end(solver, record->slots[1]);
        solver->joint_results[constraints->count].record = index;
        constraints->items[constraints->count++] =
            (Constraint){a, b, joint_form_of(&record->joint), 0};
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

static bool write_lanes(Solver *solver, Constraints constraints, const JointGroups *joints) {
    World *world = solver->world;
    JointLoad *loads = joint_loads_create(solver);
    JointLeverage *leverages;
    if (!loads || !arena_array(world->heap, &world->arena, leverages, constraints.count))
        return false;
    for (size_t i = 0; i < constraints.count; i++) {
        const Constraint *constraint = &constraints.items[i];
        JointGroup *group = &joints->groups[joints->lanes[i] / GROUP];
        uint32_t lane = joints->lanes[i] % GROUP;
        group->body_a[lane] = constraint->body_a;
        group->body_b[lane] = constraint->body_b;
        group->form[lane] = constraint->item;
        leverages[i] =
            joint_lane_write(solver, &world->joints.records.items[solver->joint_results[i].record],
                             group, drives_of(joints, joints->lanes[i] / GROUP), lane);
        double pull = (double)leverages[i].impulse * solver->substep_s;
        joint_load_add(&loads[constraint->body_a], pull * leverages[i].reach_a);
        joint_load_add(&loads[constraint->body_b], pull * leverages[i].reach_b);
    }
    joint_loads_scale_inertia(solver, loads);
    const float *inverse_moments = solver->bodies.inverse_moments;
    for (size_t i = 0; i < constraints.count; i++) {
        JointGroup *group = &joints->groups[joints->lanes[i] / GROUP];
        uint32_t lane = joints->lanes[i] % GROUP;
        float a = group->inverse_moment_a[lane] = inverse_moments[constraints.items[i].body_a];
        float b = group->inverse_moment_b[lane] = inverse_moments[constraints.items[i].body_b];
        group->strain_per_impulse[lane] =
            solver->substep_s * (float)real_max(a * leverages[i].reach_a, b * leverages[i].reach_b);
    }
    return true;
}

bool solver_load_joints(Solver *solver, JointGroups *joints) {
    World *world = solver->world;
    size_t most = world->joints.records.count;
    *joints = (JointGroups){.substep_s = solver->substep_s};
    if (most == 0)
        return true;
    Constraints constraints = {0};
    if (!joints_sort(world) || !arena_array(world->heap, &world->arena, constraints.items, most) ||
        !arena_array(world->heap, &world->arena, solver->joint_results, most))
        return false;
    list_constraints(solver, &constraints);
    solver->joint_count = constraints.count;
    Colours colours;
    return colour_in_order(world, constraints, solver->bodies.count, &colours) &&
           assign_lanes(world, constraints, colours, joints) &&
           write_lanes(solver, constraints, joints);
}

void solver_store_joints(Solver *solver, JointGroups joints) {
    for (size_t i = 0; i < solver->joint_count; i++) {
        size_t group = joints.lanes[i] / GROUP;
        joint_lane_read(solver, &joints.groups[group], &joints.drives[group],
                        joints.lanes[i] % GROUP, &solver->joint_results[i]);
    }
}
