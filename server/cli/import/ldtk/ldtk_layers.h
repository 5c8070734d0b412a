// LDtk's layers: IntGrids, entities and tiles. `root` is that of the imported file. A level's own
// file has no definitions, so its values have no names.
#pragma once

#include "cli/import/importer.h"

void ldtk_offer_layers(LayerChoices *choices, const Value *root);

// Converts what is chosen of one layer of a level that lies at `level_pos`.
bool ldtk_convert_layer(Importer *importer, const Value *root, const Value *instance, Bytes level,
                        Vec2 level_pos);
