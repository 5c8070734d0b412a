#include "codec/contact_codec.h"
#include "codec/tile_codec.h"

enum {
    BEGIN_LOG_MAX_BYTES = 60 << 20, // leaves room for the rest of a 64 MiB message
};

const char *const phase_names[] = {"begin", "stay", "end", NULL};

static void write_detail(Output *out, const ReportDetail *detail) {
    const Overlap *overlap = &detail->overlap;
    output_string(out, "mtv");
    output_vec(out, vec_scale(overlap->normal, overlap->depth));
    output_string(out, "normal");
    output_vec(out, overlap->normal);
    output_string(out, "depth");
    output_real(out, overlap->depth);
    output_string(out, "points");
    output_array(out, overlap->point_count);
    for (uint32_t i = 0; i < overlap->point_count; i++)
        output_vec(out, overlap->points[i]);
    if (overlap->approx) {
        output_string(out, "approx");
        output_bool(out, true);
    }
    if (detail->has_toi) {
        output_string(out, "toi");
        output_real(out, detail->toi);
    }
    if (detail->has_impulse) {
        output_string(out, "impulse");
        output_real(out, detail->impulse);
    }
    hit_cell_write(out, detail->cell);
}

static void write_head(Output *out, const Report *report, uint64_t tick, uint32_t extra_pairs) {
    output_map(out, 4 + extra_pairs);
    output_string(out, "tick");
    output_uint(out, tick);
    output_string(out, "a");
    output_uint(out, report->a);
    output_string(out, "b");
    output_uint(out, report->b);
    output_string(out, "phase");
    output_string(out, phase_names[report->phase]);
}

void contact_write_detailed(Output *out, const Report *report, const ReportDetail *detail,
                            uint64_t tick) {
    write_head(out, report, tick,
               4U + detail->overlap.approx + detail->has_toi + detail->has_impulse +
                   detail->cell.found);
    write_detail(out, detail);
}

void contact_write(Output *out, const World *world, const Report *report, uint64_t tick) {
    if (report->phase == PHASE_END) {
        write_head(out, report, tick, 0);
        return;
    }
    ReportDetail detail = report_detail(world, report);
    contact_write_detailed(out, report, &detail, tick);
}

BeginLog begin_log_make(Heap *heap) {
    return (BeginLog){.every_id = true, .mask = UINT32_MAX, .contacts = {.heap = heap}};
}

void begin_log_free(BeginLog *log) {
    array_free(&log->ids);
    array_free(&log->ignore);
    output_free(&log->contacts);
}

static bool is_visible(const BeginLog *log, const World *world, uint32_t id) {
    const RemovedSprite *removed = report_find_removed(world, id);
    uint32_t layer = removed ? removed->layer : world_traits(world, world_find(world, id)).layer;
    return !ids_contain(&log->ignore, id) && (layer & log->mask);
}

static bool is_chosen(const BeginLog *log, const World *world, const Report *report) {
    if (log->every_id)
        return is_visible(log, world, report->a) && is_visible(log, world, report->b);
    return (ids_contain(&log->ids, report->a) && is_visible(log, world, report->b)) ||
           (ids_contain(&log->ids, report->b) && is_visible(log, world, report->a));
}

bool begin_log_add_tick(BeginLog *log, const World *world, uint64_t tick, Error *error) {
    ReportReader reader = report_reader(world, REPORT_CHANGES);
    for (Report report; report_next(&reader, &report);) {
        if (report.phase != PHASE_BEGIN || !is_chosen(log, world, &report))
            continue;
        contact_write(&log->contacts, world, &report, tick);
        log->count++;
        if (log->contacts.size > BEGIN_LOG_MAX_BYTES)
            return error_set(error, ERROR_LIMIT, "too many contacts for one reply: name fewer ids");
    }
    return !log->contacts.failed || error_out_of_memory(error);
}

void begin_log_write(Output *out, const BeginLog *log) {
    output_array(out, log->count);
    output_raw(out, log->contacts.bytes, log->contacts.size);
}
