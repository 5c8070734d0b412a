#include "base/sort.h"

#include <assert.h>
#include <string.h>

enum {
    SHORT_ENOUGH_FOR_INSERTION = 48,
    // A longer array is worth more counters. Ids then mostly take one pass each.
    LEAST_DIGIT_BITS = 8,
    MOST_DIGIT_BITS = 14,
    COUNTERS_PER_ITEM = 4,
};

static void insertion_sort(Keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        Keyed item = items[i];
        size_t at = i;
        for (; at > 0 && items[at - 1].key > item.key; at--)
            items[at] = items[at - 1];
        items[at] = item;
    }
}

static void sort_by_digit(const Keyed *from, Keyed *to, size_t count, int shift, uint32_t *starts,
                          uint32_t digits) {
    memset(starts, 0, digits * sizeof *starts);
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) & (digits - 1)]++;
    uint32_t total = 0;
    for (uint32_t digit = 0; digit < digits; digit++) {
        total += starts[digit];
        starts[digit] = total - starts[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) & (digits - 1)]++] = from[i];
}

bool keyed_sort(Heap *heap, KeyedArray *array, KeyedArray *spare) {
    assert(array != spare && array->count <= UINT32_MAX);
    size_t count = array->count;
    if (count <= SHORT_ENOUGH_FOR_INSERTION) {
        insertion_sort(array->items, count);
        return true;
    }
    uint64_t varying = 0;
    bool sorted = true;
    for (size_t i = 1; i < count; i++) {
        varying |= array->items[i].key ^ array->items[0].key;
        sorted &= array->items[i - 1].key <= array->items[i].key;
    }
    if (sorted)
        return true;
    uint32_t digits = 1U << LEAST_DIGIT_BITS;
    while (digits < 1U << MOST_DIGIT_BITS && (size_t)2 * digits <= COUNTERS_PER_ITEM * count)
        digits *= 2;
    if (!array_reserve(heap, spare, count + digits * sizeof(uint32_t) / sizeof(Keyed)))
        return false;
    uint32_t *starts = (uint32_t *)(spare->items + count);
    Keyed *from = array->items;
    Keyed *to = spare->items;
    while (varying != 0) {
        int shift = __builtin_ctzll(varying);
        uint32_t needed = 2U << (31 - __builtin_clz((uint32_t)(varying >> shift) & (digits - 1)));
        sort_by_digit(from, to, count, shift, starts, needed);
        SWAP(from, to);
        varying &= ~((uint64_t)(digits - 1) << shift);
    }
    if (from != array->items)
        memcpy(array->items, from, count * sizeof(Keyed));
    return true;
}

size_t count_keys_below(const void *items, size_t count, size_t item_bytes, uint64_t key) {
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const uint64_t *)((const char *)items + middle * item_bytes) < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
