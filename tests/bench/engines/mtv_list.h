// Where a peer writes a tick's contacts, in the form that Ledge packs them in.
#pragma once

#include "bench.h"
#include "world/query/report.h"

typedef struct MtvList {
    PackedReport *items;
    size_t count, capacity;
} MtvList;

static inline void mtv_list_add(MtvList *list, uint32_t a, uint32_t b, float x, float y) {
    if (list->count == list->capacity) {
        list->capacity = 2 * list->capacity + 1024;
        list->items = bench_resize(list->items, list->capacity, sizeof *list->items);
    }
    list->items[list->count++] = (PackedReport){.a = a, .b = b, .mtv_x = x, .mtv_y = y};
}
