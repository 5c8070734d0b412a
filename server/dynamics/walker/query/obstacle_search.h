// Finding the obstacles on a walker's way. They come in no particular order, so a visitor must
// reach the same result in any.
#pragma once

#include "dynamics/walker/query/character.h"
#include "geometry/shapes/part.h"

// The share of the walker's radius by which the cache reaches beyond what is asked for.
#define SPARE_SHARE 0.5

// Returns the fraction of the way beyond which this solid has nothing of interest: 1 to see it all.
typedef double ObstacleVisitor(void *context, const Obstacle *obstacle);

// Caches the obstacles that meet a box of positions. False if they are too many.
bool obstacles_gather(Character *character, Box positions);
// Visits them without the cache, at a cost to the character's work.
void obstacles_stream(Character *character, Vec2 shift, double margin, ObstacleVisitor *visit,
                      void *context);

// For when a solid has moved.
static inline void obstacles_forget(Character *character) {
    character->cached = BOX_NOWHERE;
}

static inline Box positions_on_way(const Character *character, Vec2 shift, double margin) {
    Vec2 pos = character->pose.pos;
    return box_grow(box_swept((Box){pos, pos}, shift), margin);
}

// The positions that a move is likely to try. On the ground it goes up and down slopes, and snaps.
static inline Box positions_in_reach(const Character *character, Vec2 shift) {
    Box way = positions_on_way(character, shift, 4 * character_contact_range(character));
    if (character->ground == NO_SLOT)
        return way;
    Vec2 across = vec_rejection(shift, character->up);
    double slope = fabs(across.x) + fabs(across.y);
    Box level = positions_on_way(character, across, 4 * character_contact_range(character));
    return box_union(box_swept(way, vec_scale(character->up, slope)),
                     box_swept(level, vec_scale(character->up, -slope - character->snap)));
}

static inline bool obstacle_meets(const Obstacle *obstacle, Box positions) {
    return box_meets(obstacle->bounds, positions);
}

// Visits the obstacles that may come within `margin` of the walker as it moves by `shift`.
static inline __attribute__((always_inline)) void obstacles_visit(Character *character, Vec2 shift,
                                                                  double margin,
                                                                  ObstacleVisitor *visit,
                                                                  void *context) {
    Box way = positions_on_way(character, shift, margin);
    const Box *cached = &character->cached;
    bool covered = (cached->min.x <= way.min.x) & (cached->min.y <= way.min.y) &
                   (cached->max.x >= way.max.x) & (cached->max.y >= way.max.y);
    // The next sweep is likely to be near this one.
    double spare = SPARE_SHARE * character->shape->reach;
    if (!covered && !obstacles_gather(character, box_grow(way, spare))) {
        obstacles_stream(character, shift, margin, visit, context);
        return;
    }
    for (uint32_t i = 0; i < character->obstacle_count; i++)
        if (obstacle_meets(&character->obstacles[i], way))
            visit(context, &character->obstacles[i]);
}
