// The result of an import, as JSON with a line for each sprite or point. Every sprite is checked
// against the server's own limits here, where an error can still name its object.
#pragma once

#include "cli/import/figure.h"
#include "cli/import/layer_choices.h"

typedef struct Level {
    bool wants_points; // in place of sprites
    uint64_t first_id;
    Output json;
    Output notes; // lines for the user, on what was not converted as it stands
    // For the values of one sprite or point, and reset by the level_add_ functions.
    ValuePool scratch;
    size_t written, points_left_out;
    uint64_t cells_read;
} Level;

// What a sprite or point was in the editor, for its `data`.
typedef struct ItemLabel {
    Role role;
    Bytes layer;
    Bytes level;    // in LDtk
    bool is_object; // or a tile with a sprite of its own: it has those below
    Bytes name, class;
    Value properties;
    Value id; // the editor's own, or nil
} ItemLabel;

bool level_add_sprite(Level *level, const ItemLabel *label, Vec2 pos, Value shape, Error *error);
bool level_add_point(Level *level, const ItemLabel *label, Vec2 pos, Error *error);
// A sprite, or a point if the figure is one. The angle is in degrees.
bool level_add_figure(Level *level, const ItemLabel *label, Vec2 pos, double angle,
                      const Figure *figure, Error *error);
// One sprite of all the figures, none of which is a point.
bool level_add_figures(Level *level, const ItemLabel *label, Vec2 pos, double angle,
                       const Figure *figures, size_t count, Error *error);

// Call it before reading a grid of this size, which compression can make far larger than its file.
bool level_count_cells(Level *level, uint64_t columns, uint64_t rows, Error *error);
// The label gives its place.
void level_note(Level *level, const ItemLabel *label, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// Closes `json`.
bool level_finish(Level *level, Error *error);
void level_free(Level *level);
