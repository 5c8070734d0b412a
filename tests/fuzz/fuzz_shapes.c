// Shapes. The input is [shape, shape, [x, y, angle, shift x, shift y, turn]]: two shapes, and how
// the first lies and moves against the second.
#include "fuzz.h"

#include "codec/cursor.h"
#include "codec/shape_codec.h"
#include "geometry/casts/ray_cast.h"
#include "geometry/overlap/overlap.h"

static bool is_finite(Vec2 vec) {
    return isfinite(vec.x) && isfinite(vec.y);
}

static bool is_unit(Vec2 vec) {
    return fabs(vec_length(vec) - 1) < 1e-3;
}

static void check_written_back(const Shape *shape, Heap *heap) {
    Output written = {.heap = heap};
    shape_write(&written, shape);
    Document document;
    Error error;
    if (!written.failed && document_from_msgpack(&document, output_bytes(&written), heap, &error)) {
        Shape *again = shape_read(&document.value, heap, &error);
        assert(again ? again->hash == shape->hash : error_is_out_of_memory(&error));
        shape_release(again);
        document_free(&document);
    }
    output_free(&written);
}

static Shape *read_checked(const Value *value, Heap *heap) {
    Error error;
    Shape *shape = shape_read(value, heap, &error);
    if (!shape) {
        check_error(&error);
        return NULL;
    }
    assert(isfinite(shape->area) && shape->area >= 0 && is_finite(shape->centre));
    assert(isfinite(shape->gyration) && shape->gyration >= 0 && isfinite(shape->thickness));
    check_written_back(shape, heap);
    return shape;
}

static void check_hit(const Hit *hit) {
    assert(hit->fraction >= 0 && hit->fraction <= 1);
    assert(is_finite(hit->point) && is_finite(hit->normal));
}

static void check_meeting(const Shape *a, const Path *path, const Shape *b) {
    const Path still = {0};
    Pose pose_a = path_pose(path, 0);
    Pose pose_b = path_pose(&still, 0);
    Overlap overlap;
    if (shapes_mtv(a, pose_a, b, pose_b, &overlap)) {
        assert(isfinite(overlap.depth) && overlap.depth >= 0 && is_unit(overlap.normal));
        for (uint32_t i = 0; i < overlap.point_count; i++)
            assert(is_finite(overlap.points[i]));
    }
    Hit hit;
    if (shapes_sweep(a, path, b, &still, &hit))
        check_hit(&hit);
    Ray ray = ray_of(path->start, path->shift);
    if (!shape_contains(b, pose_b, ray.from) && ray.length > 0 && shape_ray(b, pose_b, &ray, &hit))
        check_hit(&hit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Heap heap = {.limit_bytes = FUZZ_MEMORY_BYTES};
    RecordReader reader = {.heap = &heap};
    Cursor cursor = cursor_over((Bytes){(const char *)data, size});
    List record;
    Error error;
    if (record_read(&reader, &cursor, &record, &error)) {
        Shape *a = read_checked(&record.items[0], &heap);
        Shape *b = read_checked(&record.items[1], &heap);
        double n[6];
        if (a && b && value_reals(&record.items[2], RANGE_COORDINATE, n, COUNT_OF(n), &error)) {
            Path path = {.start = {n[0], n[1]}, .angle = n[2], .shift = {n[3], n[4]}, .turn = n[5]};
            check_meeting(a, &path, b);
        }
        shape_release(a);
        shape_release(b);
    }
    record_reader_free(&reader);
    assert(heap.used_bytes == 0);
    return 0;
}
