#include "world/query/rays.h"

#include <string.h>

_Static_assert(sizeof(PackedRay) == 16 && sizeof(PackedHit) == 16, "a hit replaces its ray");

bool query_rays(World *world, const QueryFilter *filter, void *records, size_t count,
                Error *error) {
    QueryHits hits = {0};
    bool cast = true;
    for (char *record = records; cast && count > 0; count--, record += sizeof(PackedRay)) {
        PackedRay ray;
        memcpy(&ray, record, sizeof ray);
        cast = query_ray(world, filter, (Vec2){ray.from_x, ray.from_y}, (Vec2){ray.to_x, ray.to_y},
                         (QueryCast){0}, &hits, error);
        PackedHit packed = {.fraction = 1};
        if (hits.count > 0) {
            const Hit *hit = &hits.items[0].hit;
            packed = (PackedHit){hits.items[0].id, (float)hit->fraction,
                                 (float)hit->normal.x + 0.0F, (float)hit->normal.y + 0.0F};
        }
        memcpy(record, &packed, sizeof packed);
    }
    array_free(&hits);
    return cast;
}
