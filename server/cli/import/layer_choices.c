#include "cli/import/layer_choices.h"

#include "rpc/json/json.h"

static const char *const FLAGS[] = {"", "--solid", "--sensor", "--ledge"};

// Empty unless the choice is LAYER:VALUE for that layer.
static Bytes chosen_value(const LayerChoice *choice, Bytes layer) {
    bool is_within = strlen(choice->name) > layer.size && choice->name[layer.size] == ':' &&
                     bytes_same((Bytes){choice->name, layer.size}, layer);
    return bytes_of(is_within ? choice->name + layer.size + 1 : "");
}

static bool names(const LayerChoice *choice, LayerName name) {
    if (name.value.size == 0 && name.alias.size == 0)
        return bytes_equal(name.layer, choice->name);
    Bytes value = chosen_value(choice, name.layer);
    return value.size > 0 && (bytes_same(value, name.value) || bytes_same(value, name.alias));
}

bool choices_has_value_of(const LayerChoices *choices, Bytes layer) {
    for (size_t i = 0; i < choices->count; i++)
        if (chosen_value(&choices->items[i], layer).size > 0)
            return true;
    return false;
}

void choices_offer(LayerChoices *choices, LayerName name, const char *kind, int depth) {
    for (size_t i = 0; i < choices->count; i++)
        choices->items[i].is_offered |= names(&choices->items[i], name);
    Output whole = {.heap = choices->listing.heap};
    Bytes value = name.value.size > 0 ? name.value : name.alias;
    output_raw(&whole, name.layer.start, name.layer.size);
    output_raw(&whole, ":", value.size > 0);
    output_raw(&whole, value.start, value.size);
    output_format(&choices->listing, "%*s", 2 + 2 * depth, "");
    json_write_text(&choices->listing, output_bytes(&whole));
    output_format(&choices->listing, "  %s\n", kind);
    choices->listing.failed |= whole.failed;
    output_free(&whole);
}

bool choices_check(LayerChoices *choices, Error *error) {
    const char *ending = choices->listing.size > 0 ? "The layers are:" : "There are no layers.";
    if (choices->count == 0 && choices->fallback == ROLE_NONE)
        return error_set(error, ERROR_INVALID,
                         "choose layers with --solid, --sensor or --ledge. %s", ending);
    for (size_t i = 0; i < choices->count; i++)
        if (!choices->items[i].is_offered)
            return error_set(error, ERROR_NOT_FOUND, "%s: no layer is called \"%s\". %s",
                             FLAGS[choices->items[i].role],
                             bytes_excerpt(bytes_of(choices->items[i].name)).text, ending);
    output_free(&choices->listing);
    return true;
}

bool choices_role(const LayerChoices *choices, LayerName name, Role *role, Error *error) {
    const LayerChoice *found = NULL;
    for (size_t i = 0; i < choices->count; i++) {
        const LayerChoice *choice = &choices->items[i];
        if (!names(choice, name))
            continue;
        if (found && found->role != choice->role)
            return error_set(error, ERROR_INVALID, "\"%s\" is chosen by both %s and %s",
                             bytes_excerpt(bytes_of(choice->name)).text, FLAGS[found->role],
                             FLAGS[choice->role]);
        found = choice;
        *role = choice->role;
    }
    return true;
}
