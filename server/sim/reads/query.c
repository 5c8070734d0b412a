// The query.* methods, from their arguments to their results. world/query does the searching.
#include "codec/shape_codec.h"
#include "codec/tile_codec.h"
#include "sim/reads/read.h"
#include "world/query/rays.h"

typedef struct Placed {
    Shape *shape;
    Vec2 pos;
    double angle;
} Placed;

static void read_placed(Args *args, Heap *heap, Placed *placed) {
    args_require(args, "shape");
    placed->shape = args_shape(args, "shape", heap);
    args_vec(args, "pos", &placed->pos);
    args_real(args, "angle", RANGE_COORDINATE, &placed->angle);
}

static Pose placed_pose(const Placed *placed) {
    return pose_of(placed->pos, placed->angle);
}

static Vec2 required_vec(Args *args, const char *key) {
    Vec2 vec = {0};
    args_require(args, key);
    args_vec(args, key, &vec);
    return vec;
}

static QueryCast read_cast(Args *args) {
    QueryCast cast = {0};
    args_bool(args, "all", &cast.all);
    args_bool(args, "inside", &cast.inside);
    return cast;
}

// What the queries about places have in common.
typedef struct Query {
    World *world;
    QueryFilter filter;
    uint64_t tick;
    Placed placed;
    QueryHits hits;
} Query;

// Takes the shared arguments, and closes them.
static bool query_begin(Query *query, Read *read) {
    Args *args = read->args;
    query->world = read->world;
    query->tick = read->tick;
    query->filter.mask = UINT32_MAX;
    query->filter.work_left = read->work_left;
    args_u32(args, "mask", RANGE_BITS, &query->filter.mask);
    args_ids(args, "ignore", read->heap, &query->filter.ignore);
    bool is_past = read->past && args_u64(args, "tick", RANGE_TICK, &query->tick);
    if (!args_close(args))
        return false;
    if (is_past)
        query->filter.overlay = read->past(read->context, query->tick, read->args->error);
    return !is_past || query->filter.overlay;
}

typedef void HitWriter(Output *out, const QueryHit *hit);

static void query_free(Query *query) {
    array_free(&query->filter.ignore);
    array_free(&query->hits);
    shape_release(query->placed.shape);
}

static bool query_end(Query *query, Read *read, bool succeeded, const char *key, HitWriter *write) {
    if (succeeded) {
        Output *out = builder_key(read->result, key);
        output_array(out, query->hits.count);
        for (size_t i = 0; i < query->hits.count; i++)
            write(out, &query->hits.items[i]);
    }
    query_free(query);
    return succeeded;
}

static void add_cell(MapBuilder *map, HitCell cell) {
    hit_cell_write(map->out, cell);
    map->count += cell.found;
}

static void hit_write(Output *out, const QueryHit *found) {
    const Hit *hit = &found->hit;
    MapBuilder map = builder_map(out);
    output_uint(builder_key(&map, "id"), found->id);
    output_vec(builder_key(&map, "point"), hit->point);
    output_vec(builder_key(&map, "normal"), hit->normal);
    output_real(builder_key(&map, "fraction"), hit->fraction);
    add_cell(&map, tile_hit_cell(found->shape, found->pose, hit->point, hit->normal));
    builder_close(&map);
}

static void write_ground(Output *out, const World *world, const Walk *walk) {
    if (walk->ground == NO_SLOT) {
        output_nil(out);
        return;
    }
    MapBuilder ground = builder_map(out);
    output_uint(builder_key(&ground, "id"), world_id(world, walk->ground));
    output_vec(builder_key(&ground, "normal"), walk->ground_normal);
    output_vec(builder_key(&ground, "vel"), walk->ground_vel);
    builder_close(&ground);
}

void walk_write(MapBuilder *result, const World *world, const Walk *walk) {
    output_vec(builder_key(result, "pos"), walk->pos);
    write_ground(builder_key(result, "ground"), world, walk);
    Output *out = builder_key(result, "hits");
    output_array(out, walk->hit_count);
    for (uint32_t i = 0; i < walk->hit_count; i++) {
        Slot slot = walk->hits[i].slot;
        hit_write(out, &(QueryHit){world_id(world, slot), world_shape(world, slot),
                                   world_pose(world, slot), .hit = walk->hits[i].hit});
    }
}

static void add_way_out(MapBuilder *map, const Overlap *overlap) {
    output_vec(builder_key(map, "mtv"), vec_scale(overlap->normal, overlap->depth));
    output_vec(builder_key(map, "normal"), overlap->normal);
    output_real(builder_key(map, "depth"), overlap->depth);
    if (overlap->approx)
        output_bool(builder_key(map, "approx"), true);
}

static void write_overlap_hit(Output *out, const QueryHit *hit) {
    MapBuilder map = builder_map(out);
    output_uint(builder_key(&map, "id"), hit->id);
    add_way_out(&map, &hit->overlap);
    add_cell(&map, tile_overlap_cell(hit->shape, hit->pose, &hit->overlap, hit->overlap.normal));
    builder_close(&map);
}

static void write_id(Output *out, const QueryHit *hit) {
    output_uint(out, hit->id);
}

bool read_query_ray(Read *read) {
    Query query = {0};
    Vec2 from = required_vec(read->args, "from");
    Vec2 to = required_vec(read->args, "to");
    QueryCast cast = read_cast(read->args);
    bool succeeded = query_begin(&query, read) && query_ray(query.world, &query.filter, from, to,
                                                            cast, &query.hits, read->args->error);
    return query_end(&query, read, succeeded, "hits", hit_write);
}

static bool check_rays(Bytes packed, Error *error) {
    static const char *const names[] = {"x0", "y0", "x1", "y1"};
    if (packed.size % sizeof(PackedRay) != 0)
        return value_fail(error, "%zu bytes are no whole number of %zu-byte records", packed.size,
                          sizeof(PackedRay));
    if (packed.size / sizeof(PackedRay) > LIMIT_RAYS)
        return error_set(error, ERROR_LIMIT, ": more than %d records", LIMIT_RAYS);
    for (size_t i = 0; i < packed.size / sizeof(float); i++) {
        float number;
        memcpy(&number, packed.start + i * sizeof number, sizeof number);
        if (!range_check(RANGE_COORDINATE, number, error))
            return error_in_field(error, names[i % 4]) || error_in_item(error, i / 4);
    }
    return true;
}

// The rays are copied into the answer, and become their hits there.
static bool answer_rays(Read *read, const Query *query, Bytes rays) {
    Output *out = builder_key(read->result, "packed");
    output_bin(out, rays);
    return out->failed
               ? error_out_of_memory(read->args->error)
               : query_rays(query->world, &query->filter, out->bytes + out->size - rays.size,
                            rays.size / sizeof(PackedRay), read->args->error);
}

bool read_query_rays(Read *read) {
    Query query = {0};
    Bytes rays = {"", 0};
    args_require(read->args, "packed");
    if (args_bytes(read->args, "packed", &rays))
        args_check(read->args, "packed", check_rays(rays, read->args->error));
    bool succeeded = query_begin(&query, read) && answer_rays(read, &query, rays);
    query_free(&query);
    return succeeded;
}

bool read_query_point(Read *read) {
    Query query = {0};
    Vec2 point = required_vec(read->args, "point");
    bool succeeded = query_begin(&query, read) &&
                     query_point(query.world, &query.filter, point, &query.hits, read->args->error);
    return query_end(&query, read, succeeded, "ids", write_id);
}

bool read_query_overlap(Read *read) {
    Query query = {0};
    read_placed(read->args, read->heap, &query.placed);
    bool succeeded = query_begin(&query, read) &&
                     query_overlap(query.world, &query.filter, query.placed.shape,
                                   placed_pose(&query.placed), &query.hits, read->args->error);
    return query_end(&query, read, succeeded, "hits", write_overlap_hit);
}

bool read_query_sweep(Read *read) {
    Query query = {0};
    const Placed *placed = &query.placed;
    read_placed(read->args, read->heap, &query.placed);
    Vec2 by = required_vec(read->args, "by");
    QueryCast cast = read_cast(read->args);
    bool succeeded = query_begin(&query, read) &&
                     query_sweep(query.world, &query.filter, placed->shape, placed->pos,
                                 placed->angle, by, cast, &query.hits, read->args->error);
    return query_end(&query, read, succeeded, "hits", hit_write);
}

static void read_collider(Args *args, const char *key, Heap *heap, Placed *placed) {
    args_require(args, key);
    const Value *value = args_take(args, key);
    if (!value)
        return;
    Args fields = args_open(value, args->error);
    read_placed(&fields, heap, placed);
    args_check(args, key, args_close(&fields));
}

static void answer_collision(Read *read, int method, const Placed *a, const Placed *b) {
    static bool (*const tests[])(const Shape *, Pose, const Shape *, Pose, Overlap *) = {
        shapes_mtv, bounding_boxes_mtv, bounding_circles_mtv};
    Overlap overlap;
    bool hit = tests[method](a->shape, placed_pose(a), b->shape, placed_pose(b), &overlap);
    if (!hit)
        overlap = (Overlap){0};
    output_bool(builder_key(read->result, "hit"), hit);
    add_way_out(read->result, &overlap);
    Output *out = builder_key(read->result, "points");
    output_array(out, overlap.point_count);
    for (uint32_t i = 0; i < overlap.point_count; i++)
        output_vec(out, overlap.points[i]);
}

bool read_collide(Read *read) {
    static const char *const methods[] = {"exact", "box", "circle", NULL};
    Placed a = {0};
    Placed b = {0};
    int method = 0;
    read_collider(read->args, "a", read->heap, &a);
    read_collider(read->args, "b", read->heap, &b);
    args_choice(read->args, "method", methods, &method);
    bool valid = args_close(read->args);
    if (valid)
        answer_collision(read, method, &a, &b);
    shape_release(a.shape);
    shape_release(b.shape);
    return valid;
}
