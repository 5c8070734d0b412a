#include "cli/import/tiled/object.h"

#include "cli/import/attributes.h"
#include "cli/import/tiled/properties.h"
#include "cli/lookup.h"

#include <ctype.h>

// XML has "x,y x,y ...".
static bool read_spelled_points(Bytes text, ValuePool *pool, Figure *figure, Error *error) {
    Vec2 *points = pool_take(pool, text.size / 4 + 1, sizeof *points);
    figure->points = points;
    for (size_t start = 0, end = 0; points && start < text.size; start = ++end) {
        while (end < text.size && !isspace((unsigned char)text.start[end]))
            end++;
        if (end == start)
            continue;
        Bytes pair = {text.start + start, end - start};
        const char *comma = memchr(pair.start, ',', pair.size);
        if (!comma)
            return value_fail(error, "\"%s\" is not x,y", bytes_excerpt(pair).text);
        Value x = value_of_text((Bytes){pair.start, (size_t)(comma - pair.start)});
        Value y = value_of_text((Bytes){comma + 1, pair.size - x.via.str.size - 1});
        Vec2 point;
        if (!spelled_real(&x, RANGE_COORDINATE, &point.x, error) ||
            !spelled_real(&y, RANGE_COORDINATE, &point.y, error))
            return false;
        points[figure->point_count++] = point;
    }
    return pool_check(pool, error);
}

static bool read_points(const Value *value, ValuePool *pool, Figure *figure, Error *error) {
    if (value->type == MSGPACK_OBJECT_MAP)
        return read_spelled_points(text_or_empty(lookup_field(value, "points")), pool, figure,
                                   error);
    List list;
    if (!value_list(value, &list, error))
        return false;
    Vec2 *points = pool_take(pool, list.count, sizeof *points);
    figure->points = points;
    for (uint32_t i = 0; points && i < list.count; i++) {
        Attributes point = attributes_open(&list.items[i], error);
        points[figure->point_count++] = attribute_xy(&point, "x", "y", (Vec2){0, 0});
        if (point.failed)
            return error_prefix(error, "[%u]: ", i);
    }
    return pool_check(pool, error);
}

// Leaves the kind as it is if the object names none. A text is its box, which is a rectangle.
static bool read_figure(Attributes *attributes, ValuePool *pool, Figure *figure) {
    figure->size = attribute_xy(attributes, "width", "height", figure->size);
    const Value *polygon = attribute_value(attributes, "polygon");
    const Value *polyline = attribute_value(attributes, "polyline");
    Figure named = {.size = figure->size, .placement = AFFINE_IDENTITY};
    if (polygon || polyline) {
        named.kind = polygon ? FIGURE_POLYGON : FIGURE_POLYLINE;
        if (!read_points(polygon ? polygon : polyline, pool, &named, attributes->error))
            return error_in_field(attributes->error, polygon ? "polygon" : "polyline");
    } else if (attribute_flag(attributes, "point")) {
        named.kind = FIGURE_POLYLINE; // with no points, whatever size the file gives
    } else if (attribute_flag(attributes, "ellipse")) {
        named.kind = FIGURE_ELLIPSE;
    } else if (attribute_flag(attributes, "capsule")) {
        named.kind = FIGURE_CAPSULE;
    } else {
        named = *figure;
    }
    *figure = named;
    return !attributes->failed;
}

static void replace_unless_empty(Bytes *text, Bytes given) {
    if (given.size > 0)
        *text = given;
}

// Changes only what the value gives. `template` is the file that it stands in, if that is one.
static bool read_over(const Value *value, const MapFile *template, ValuePool *pool,
                      TiledObject *object, Error *error) {
    Attributes attributes = attributes_open(value, error);
    object->pos = attribute_xy(&attributes, "x", "y", (Vec2){0, 0});
    object->rotation = attribute_real(&attributes, "rotation", object->rotation);
    replace_unless_empty(&object->name, attribute_text(&attributes, "name"));
    replace_unless_empty(&object->class, attribute_text(&attributes, "type"));
    replace_unless_empty(&object->class, attribute_text(&attributes, "class"));
    object->template_properties = object->properties;
    object->properties = attribute_value(&attributes, "properties");
    uint32_t gid = (uint32_t)attribute_whole(&attributes, "gid", RANGE_BITS, 0);
    if (gid != 0) {
        object->gid = gid;
        object->gid_template = template;
    }
    Vec2 inherited = object->figure.size;
    if (!read_figure(&attributes, pool, &object->figure))
        return false;
    if (vec_is_zero(object->figure.size))
        object->figure.size = inherited;
    return true;
}

static bool read_template(const MapFile *template, ValuePool *pool, TiledObject *object,
                          Error *error) {
    const Value *value = lookup_field(&template->root, "object");
    if (!value)
        return error_set(error, ERROR_INVALID, "it is no template");
    if (lookup_field(value, "template"))
        return error_set(error, ERROR_INVALID, "a template cannot have a template");
    return read_over(value, template, pool, object, error);
}

bool object_read(const Value *value, const MapFile *origin, MapFiles *files, ValuePool *pool,
                 TiledObject *object, Error *error) {
    *object = (TiledObject){.figure.placement = AFFINE_IDENTITY};
    Attributes attributes = attributes_open(value, error);
    Bytes path = attribute_text(&attributes, "template");
    if (path.size > 0) {
        const MapFile *template = map_files_load(files, path, origin, error);
        if (!template)
            return error_prefix(error, "template: ");
        if (!read_template(template, pool, object, error))
            return error_prefix(error, "template: %s: ", template->path);
    }
    return !attributes.failed && read_over(value, NULL, pool, object, error);
}

bool object_add_properties(const TiledObject *object, Value *properties, ValuePool *pool,
                           Error *error) {
    return properties_add(properties, object->template_properties, pool, error) &&
           properties_add(properties, object->properties, pool, error);
}

bool error_in_object(Error *error, const Value *value) {
    Attributes attributes = attributes_open(value, &(Error){0});
    Bytes name = attribute_text(&attributes, "name");
    long long id = attribute_whole(&attributes, "id", RANGE_BITS, 0);
    Vec2 pos = attribute_xy(&attributes, "x", "y", (Vec2){0, 0});
    if (name.size > 0)
        error_prepend(error, " (\"%s\"): ", bytes_excerpt(name).text);
    else
        error_prepend(error, ": ");
    return id > 0 ? error_prefix(error, "object %lld", id)
                  : error_prefix(error, "the object at %g, %g", pos.x, pos.y);
}
