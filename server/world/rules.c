#include "world/rules.h"

#include <assert.h>
#include <inttypes.h>
#include <stddef.h>

// Oldest first, numbered from 1.
static const Rules known_rules[RULES_NEWEST] = {
    {.number = 1, .push_sizes_per_s = 3},
    {.number = 2,
     .swept_walkers = true,
     .caps_kinematics = true,
     .welds_polygons = true,
     .measures_joint_loads = true,
     .push_sizes_per_s = 12,
     .evens_points = true,
     .spans_radius = true,
     .freezes_manifolds = true,
     .boxes_offset_shapes = true,
     .keeps_part_pairs = true,
     .clips_cores = true,
     .propagates_bounces = true,
     .limits_depth = true,
     .hastens_sweeps = true,
     .pressed_bodies_rest = true},
};

const Rules *rules_get(uint32_t number) {
    assert(number >= 1 && number <= RULES_NEWEST);
    return &known_rules[number - 1];
}

const Rules *rules_find(uint64_t number, Error *error) {
    if (number >= 1 && number <= RULES_NEWEST)
        return rules_get((uint32_t)number);
    error_write(error, ERROR_STATE, "made under rules %" PRIu64 ", and this build knows 1 to %d",
                number, RULES_NEWEST);
    return NULL;
}

bool rules_require(const Rules *rules, uint32_t since, const char *name, Error *error) {
    return rules->number >= since ||
           error_set(error, ERROR_STATE, "%s: needs rules %u, and the room is under rules %u", name,
                     since, rules->number);
}
