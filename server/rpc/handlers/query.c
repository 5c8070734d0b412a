#include "codec/shape_codec.h"
#include "codec/tile_codec.h"
#include "rpc/handlers/handlers.h"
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
static bool query_begin(Query *query, Call *call) {
    Room *room = call->room;
    Args *args = &call->args;
    query->world = sim_world(room->sim);
    query->tick = sim_now(room->sim);
    query->filter.mask = UINT32_MAX;
    args_u32(args, "mask", RANGE_BITS, &query->filter.mask);
    args_ids(args, "ignore", &call->shard->core->heap, &query->filter.ignore);
    bool is_past = args_u64(args, "tick", RANGE_TICK, &query->tick);
    if (!args_close(args))
        return false;
    if (is_past)
        query->filter.overlay =
            history_overlay(&room->history, query->world, query->tick, &room->cache, &call->error);
    return !is_past || query->filter.overlay;
}

typedef void HitWriter(Output *out, const QueryHit *hit);

static void query_free(Query *query) {
    array_free(&query->filter.ignore);
    array_free(&query->hits);
    shape_release(query->placed.shape);
}

static bool query_end(Query *query, Call *call, bool succeeded, const char *key, HitWriter *write) {
    if (succeeded) {
        Output *out = call_key(call, key);
        output_array(out, query->hits.count);
        for (size_t i = 0; i < query->hits.count; i++)
            write(out, &query->hits.items[i]);
    }
    query_free(query);
    return succeeded;
}

static void add_cell(PacketBuilder *map, HitCell cell) {
    hit_cell_write(map->out, cell);
    map->count += cell.found;
}

void hit_write(Output *out, const QueryHit *found) {
    const Hit *hit = &found->hit;
    PacketBuilder map = builder_map(out);
    output_uint(builder_key(&map, "id"), found->id);
    output_vec(builder_key(&map, "point"), hit->point);
    output_vec(builder_key(&map, "normal"), hit->normal);
    output_real(builder_key(&map, "fraction"), hit->fraction);
    add_cell(&map, tile_hit_cell(found->shape, found->pose, hit->point, hit->normal));
    builder_close(&map);
}

static void add_way_out(PacketBuilder *map, const Overlap *overlap) {
    output_vec(builder_key(map, "mtv"), vec_scale(overlap->normal, overlap->depth));
    output_vec(builder_key(map, "normal"), overlap->normal);
    output_real(builder_key(map, "depth"), overlap->depth);
    if (overlap->approx)
        output_bool(builder_key(map, "approx"), true);
}

static void write_overlap_hit(Output *out, const QueryHit *hit) {
    PacketBuilder map = builder_map(out);
    output_uint(builder_key(&map, "id"), hit->id);
    add_way_out(&map, &hit->overlap);
    add_cell(&map, tile_overlap_cell(hit->shape, hit->pose, &hit->overlap, hit->overlap.normal));
    builder_close(&map);
}

static void write_id(Output *out, const QueryHit *hit) {
    output_uint(out, hit->id);
}

bool handle_query_ray(Call *call) {
    Query query = {0};
    Vec2 from = required_vec(&call->args, "from");
    Vec2 to = required_vec(&call->args, "to");
    QueryCast cast = read_cast(&call->args);
    bool succeeded = query_begin(&query, call) && query_ray(query.world, &query.filter, from, to,
                                                            cast, &query.hits, &call->error);
    return query_end(&query, call, succeeded, "hits", hit_write);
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
static bool answer_rays(Call *call, const Query *query, Bytes rays) {
    Output *out = call_key(call, "packed");
    output_bin(out, rays);
    return out->failed
               ? error_out_of_memory(&call->error)
               : query_rays(query->world, &query->filter, out->bytes + out->size - rays.size,
                            rays.size / sizeof(PackedRay), &call->error);
}

bool handle_query_rays(Call *call) {
    Query query = {0};
    Bytes rays = {"", 0};
    args_require(&call->args, "packed");
    if (args_bytes(&call->args, "packed", &rays))
        args_check(&call->args, "packed", check_rays(rays, call->args.error));
    bool succeeded = query_begin(&query, call) && answer_rays(call, &query, rays);
    query_free(&query);
    return succeeded;
}

bool handle_query_point(Call *call) {
    Query query = {0};
    Vec2 point = required_vec(&call->args, "point");
    bool succeeded = query_begin(&query, call) &&
                     query_point(query.world, &query.filter, point, &query.hits, &call->error);
    return query_end(&query, call, succeeded, "ids", write_id);
}

bool handle_query_overlap(Call *call) {
    Query query = {0};
    read_placed(&call->args, &call->shard->core->heap, &query.placed);
    bool succeeded = query_begin(&query, call) &&
                     query_overlap(query.world, &query.filter, query.placed.shape,
                                   placed_pose(&query.placed), &query.hits, &call->error);
    return query_end(&query, call, succeeded, "hits", write_overlap_hit);
}

bool handle_query_sweep(Call *call) {
    Query query = {0};
    const Placed *placed = &query.placed;
    read_placed(&call->args, &call->shard->core->heap, &query.placed);
    Vec2 by = required_vec(&call->args, "by");
    QueryCast cast = read_cast(&call->args);
    bool succeeded = query_begin(&query, call) &&
                     query_sweep(query.world, &query.filter, placed->shape, placed->pos,
                                 placed->angle, by, cast, &query.hits, &call->error);
    return query_end(&query, call, succeeded, "hits", hit_write);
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

static void answer_collision(Call *call, int method, const Placed *a, const Placed *b) {
    static bool (*const tests[])(const Shape *, Pose, const Shape *, Pose, Overlap *) = {
        shapes_mtv, bounding_boxes_mtv, bounding_circles_mtv};
    Overlap overlap;
    bool hit = tests[method](a->shape, placed_pose(a), b->shape, placed_pose(b), &overlap);
    if (!hit)
        overlap = (Overlap){0};
    output_bool(call_key(call, "hit"), hit);
    add_way_out(call_result(call), &overlap);
    Output *out = call_key(call, "points");
    output_array(out, overlap.point_count);
    for (uint32_t i = 0; i < overlap.point_count; i++)
        output_vec(out, overlap.points[i]);
}

bool handle_collide(Call *call) {
    static const char *const methods[] = {"exact", "box", "circle", NULL};
    Placed a = {0};
    Placed b = {0};
    int method = 0;
    read_collider(&call->args, "a", &call->shard->core->heap, &a);
    read_collider(&call->args, "b", &call->shard->core->heap, &b);
    args_choice(&call->args, "method", methods, &method);
    bool valid = args_close(&call->args);
    if (valid)
        answer_collision(call, method, &a, &b);
    shape_release(a.shape);
    shape_release(b.shape);
    return valid;
}
