#include "dynamics/rules1/joints/joint_list.h"

#include "dynamics/joints/geometric_stiffness.h"

static JointEnd end_of(const World *world, Slot slot) {
    const Sprites *sprites = &world->sprites;
    uint32_t body = body_of(world, slot);
    double angle =
        body ? world->moves.all.items[body - 1].motion.angle : sprites->motion[slot].angle;
    return (JointEnd){body, world_pose_before(world, slot), angle, sprites->mass_data[slot].pivot,
                      sprites->mass_data[slot].size};
}

static bool scale_inertia(Solver *solver, JointList joints) {
    if (joints.count < 2)
        return true;
    JointLoad *loads = joint_loads_create(solver);
    if (!loads)
        return false;
    for (const JointSolver *joint = joints.items; joint < joints.items + joints.count; joint++) {
        GeometricStiffness stiffness = joint_solver_stiffness(joint);
        joint_load_add(&loads[joint->a.body], stiffness.a);
        joint_load_add(&loads[joint->b.body], stiffness.b);
    }
    joint_loads_scale_inertia(solver, loads);
    for (size_t i = 0; i < joints.count; i++)
        joint_solver_follow(&joints.items[i], &solver->bodies);
    return true;
}

bool joint_list_load(Solver *solver, JointList *list) {
    World *world = solver->world;
    const Joints *joints = &world->joints;
    size_t awake = 0;
    for (size_t i = 0; i < joints->records.count; i++)
        awake += is_awake_joint(world, &joints->records.items[i]);
    *list = (JointList){0};
    if (!joints_sort(world) || !arena_array(world->heap, &world->arena, list->items, awake) ||
        !arena_array(world->heap, &world->arena, solver->joint_results, awake))
        return false;
    for (size_t i = 0; i < joints->by_id.count; i++) {
        const JointRecord *record = &joints->records.items[joints->by_id.items[i].value];
        if (!is_awake_joint(world, record))
            continue;
        solver->joint_results[list->count] = (JointResult){.record = joints->by_id.items[i].value};
        joint_solver_prepare(&list->items[list->count++], &record->joint,
                             end_of(world, record->slots[0]), end_of(world, record->slots[1]),
                             &solver->bodies, solver->substep_s);
    }
    solver->joint_count = list->count;
    return scale_inertia(solver, *list);
}

void joint_list_warm_start(JointList joints, Bodies *bodies) {
    for (size_t i = 0; i < joints.count; i++)
        joint_solver_warm_start(&joints.items[i], bodies);
}

void joint_list_solve(JointList joints, Bodies *bodies, bool with_bias) {
    for (size_t i = 0; i < joints.count; i++)
        joint_solver_solve(&joints.items[i], bodies, with_bias);
}

void joint_list_store(Solver *solver, JointList joints) {
    for (size_t i = 0; i < joints.count; i++)
        joint_solver_finish(&joints.items[i], solver->joint_results[i].impulses);
}
