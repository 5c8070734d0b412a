// How the last tick left the sprites that calls have since moved, reshaped or removed. A contact
// describes the end of its tick, and a full picture may be asked for after such calls.
#pragma once

#include "base/map.h"
#include "sim/commands/command.h"
#include "world/report.h"

typedef struct Afterimage {
    Heap *heap;
    Map places;            // from an id to its place in `stances`
    ARRAY(Stance) stances; // their shapes are retained
} Afterimage;

// Before the command is applied. A sprite that there is no memory for will be shown as it is now.
void afterimage_expect(Afterimage *afterimage, const World *world, const Command *command);
// After a tick.
void afterimage_clear(Afterimage *afterimage);
// Leaves it usable.
void afterimage_free(Afterimage *afterimage);

// The detail of a stay. False if no call has touched the pair, so that the world can give it.
bool afterimage_detail(const Afterimage *afterimage, const World *world, const Report *stay,
                       ReportDetail *detail);
