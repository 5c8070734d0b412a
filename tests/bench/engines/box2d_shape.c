#include "engines/box2d_shape.h"

b2Polygon box2d_polygon(const SceneSprite *sprite) {
    if (sprite->kind == SHAPE_BOX)
        return b2MakeBox((float)sprite->size.x / 2, (float)sprite->size.y / 2);
    b2Vec2 corners[SCENE_MAX_CORNERS];
    for (uint32_t i = 0; i < sprite->corner_count; i++)
        corners[i] = box2d_vec(sprite->corners[i]);
    b2Hull hull = b2ComputeHull(corners, (int)sprite->corner_count);
    return b2MakePolygon(&hull, 0);
}
