#include "sim/reads/table.h"

ReadFunction *read_find(Bytes method) {
    static const struct {
        const char *method;
        ReadFunction *function;
    } reads[] = {
        {"sprite.get", read_sprite_get},   {"joint.get", read_joint_get},
        {"query.ray", read_query_ray},     {"query.rays", read_query_rays},
        {"query.point", read_query_point}, {"query.overlap", read_query_overlap},
        {"query.sweep", read_query_sweep}, {"collide", read_collide},
        {"room.get", read_room_get},
    };
    for (size_t i = 0; i < COUNT_OF(reads); i++)
        if (bytes_equal(method, reads[i].method))
            return reads[i].function;
    return NULL;
}
