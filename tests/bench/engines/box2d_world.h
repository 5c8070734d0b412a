// How every scene sets up and steps Box2D's world.
#pragma once

#include "scene.h"

#include <box2d/box2d.h>

b2WorldId box2d_create_world(const Scene *scene);
b2BodyDef box2d_body_def(const SceneSprite *sprite);
void box2d_step(b2WorldId world);
