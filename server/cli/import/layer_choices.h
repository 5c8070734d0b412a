// Which layers the user chose, and as what. A format first offers every name that can be chosen,
// which makes the listing, and then asks for each layer's role as it converts.
#pragma once

#include "codec/output.h"

typedef enum Role {
    ROLE_NONE,
    ROLE_SOLID,
    ROLE_SENSOR,
    ROLE_LEDGE,
} Role;

typedef struct LayerChoice {
    const char *name; // LAYER or LAYER:VALUE
    Role role;
    bool is_offered;
} LayerChoice;

typedef struct LayerChoices {
    LayerChoice *items;
    size_t count;
    Role fallback; // of a layer that nothing chooses
    Output listing;
} LayerChoices;

typedef struct LayerName {
    Bytes layer;
    Bytes value, alias; // of a value within the layer: its name and its number. Either may be empty
} LayerName;

// `depth` indents its line in the listing.
void choices_offer(LayerChoices *choices, LayerName name, const char *kind, int depth);
// Call it after the offers. On failure it keeps the listing, and otherwise empties it.
bool choices_check(LayerChoices *choices, Error *error);

bool choices_has_value_of(const LayerChoices *choices, Bytes layer);
// Leaves `role` as it is, which is that of its group or layer, if the name is not chosen. Fails if
// it is chosen as two things.
bool choices_role(const LayerChoices *choices, LayerName name, Role *role, Error *error);
