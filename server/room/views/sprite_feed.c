#include "room/views/sprite_feed.h"

#include "codec/sprite_codec.h"
#include "codec/tile_codec.h"
#include "world/query/report.h"

void sprite_feed_free(SpriteFeed *feed) {
    samples_free(&feed->known);
    array_free(&feed->strayed);
}

bool sprite_feed_note_strays(SpriteFeed *feed, const Sight *sight, Heap *heap) {
    if (!array_reserve(heap, &feed->strayed, feed->known.count))
        return false;
    while (feed->strayed.count < feed->known.count)
        feed->strayed.items[feed->strayed.count++] = false;
    const World *world = sight->region.world;
    for (size_t i = 0; i < feed->known.count; i++) {
        uint32_t id = feed->known.items[i].id;
        if (world_find(world, id) != NO_SLOT || report_find_removed(world, id))
            feed->strayed.items[i] = !sight_holds_reported(sight, id);
    }
    return true;
}

void sprite_scratch_free(SpriteScratch *scratch) {
    array_free(&scratch->found);
    array_free(&scratch->spare);
    array_free(&scratch->seen);
    array_free(&scratch->gone);
    array_free(&scratch->removed);
    output_free(&scratch->packed);
}

static bool find_listed(const ViewSpec *spec, const Region *region, SpriteScratch *scratch) {
    for (size_t i = 0; i < spec->ids.count; i++) {
        uint32_t id = spec->ids.items[i];
        Slot slot = world_find(region->world, id);
        bool in_view = region_holds(region, slot) || (id == spec->follow && slot != NO_SLOT);
        if (in_view && !array_push(scratch->heap, &scratch->found, (Keyed){id, slot, 0}))
            return false;
    }
    return true;
}

static bool find_all(World *world, SpriteScratch *scratch) {
    size_t count = world_sprite_count(world);
    const Slot *slots = world_slots_by_id(world);
    if ((!slots && count > 0) || !array_reserve(scratch->heap, &scratch->found, count))
        return false;
    for (size_t i = 0; i < count; i++)
        scratch->found.items[scratch->found.count++] = (Keyed){.value = slots[i]};
    return true;
}

// Leaves the slots of the sprites in view in `found`, in id order.
static bool find_in_view(const ViewSpec *spec, const Region *region, SpriteScratch *scratch) {
    KeyedArray *found = &scratch->found;
    found->count = 0;
    if (spec->has_ids)
        return find_listed(spec, region, scratch);
    if (region->kind == REGION_EVERYWHERE)
        return find_all(region->world, scratch);
    // A shape may lie far from its own position, but the followed sprite is always in view.
    Slot followed = spec->follow != 0 ? world_find(region->world, spec->follow) : NO_SLOT;
    if (followed != NO_SLOT && !region_holds(region, followed) &&
        !array_push(scratch->heap, found, (Keyed){spec->follow, followed, 0}))
        return false;
    return region_collect(region, scratch->heap, found) &&
           keyed_sort(scratch->heap, found, &scratch->spare);
}

static bool sample_found(const Region *region, SpriteScratch *scratch) {
    SampleArray *seen = &scratch->seen;
    if (!array_reserve(scratch->heap, seen, scratch->found.count))
        return false;
    for (seen->count = 0; seen->count < scratch->found.count; seen->count++) {
        Slot slot = scratch->found.items[seen->count].value;
        const SpriteSample *sample = sample_cache_get(region->cache, region->world, slot);
        if (!sample)
            return false;
        seen->items[seen->count] = *sample;
    }
    return true;
}

// Drops the sprites that are out of sight, and any mention of them as a walker's ground.
static bool keep_in_sight(const Sight *sight, SpriteScratch *scratch) {
    SampleArray *seen = &scratch->seen;
    size_t kept = 0;
    for (size_t i = 0; i < seen->count; i++) {
        SpriteSample sample = seen->items[i];
        uint32_t ground = sample.shared->results.ground;
        if (!sight_holds_slot(sight, scratch->found.items[i].value))
            continue;
        if (ground != 0 && !sight_holds(sight, ground) &&
            !sample_hide_ground(&sample, sight->region.cache->heap))
            return false;
        seen->items[kept++] = sample;
    }
    seen->count = kept;
    return true;
}

static bool has_moved(const SpriteSample *before, const SpriteSample *after) {
    return !vec_equal(before->pos, after->pos) || before->motion.angle != after->motion.angle ||
           !vec_equal(before->motion.vel, after->motion.vel) ||
           before->motion.spin != after->motion.spin;
}

static void pack(Output *packed, const SpriteSample *sample) {
    sprite_write_packed(packed, sample->id, sample->pos, &sample->motion);
}

// Writes the changes, with an edited tile map's cells in place of its shape. False, with nothing
// written, if the shape must go whole.
static bool write_with_cells(Output *out, const Sprite *old, const Sprite *new, FieldSet changes) {
    const FieldSet shape = FIELD_BIT(SPRITE_FIELD_SHAPE);
    size_t count;
    if (!(changes & shape) || !cells_count_changes(old->traits.shape, new->traits.shape, &count))
        return false;
    changes = (changes & ~shape) | FIELD_BIT(SPRITE_FIELD_ID);
    output_map(out, fields_count(changes) + 1);
    fields_write_pairs(out, &sprite_table, new, changes);
    output_string(out, "cells");
    cells_write_changes(out, old->traits.shape, new->traits.shape, count);
    return true;
}

// `packed` is NULL in a plain view. True if the sprite went into `out`.
static bool write_change(Output *out, Output *packed, bool cells, const SpriteSample *before,
                         const SpriteSample *after) {
    bool same_but_for_motion = before->shared == after->shared && before->ttl == after->ttl;
    if (same_but_for_motion && !has_moved(before, after))
        return false;
    if (same_but_for_motion && packed) {
        pack(packed, after);
        return false;
    }
    Sprite old = sample_to_sprite(before);
    Sprite new = sample_to_sprite(after);
    FieldSet changes = sprite_changes(&old, &new);
    // A new sprite under an old id comes whole, and clears what only the old one had.
    bool is_new = before->shared->revision.created != after->shared->revision.created;
    if (is_new)
        changes |= fields_present(&sprite_table, &new, SPRITE_SHOWN_FIELDS);
    if (changes == 0)
        return false;
    if (packed && !(changes & ~SPRITE_MOTION_FIELDS)) {
        pack(packed, after);
        return false;
    }
    if (!cells || is_new || !write_with_cells(out, &old, &new, changes))
        sprite_write_changes(out, &new, changes);
    return true;
}

static bool note_absence(const World *world, const SpriteFeed *feed, size_t index,
                         SpriteScratch *scratch) {
    uint32_t id = feed->known.items[index].id;
    bool has_strayed = index < feed->strayed.count && feed->strayed.items[index];
    U32Array *list =
        world_find(world, id) == NO_SLOT && !has_strayed ? &scratch->removed : &scratch->gone;
    return array_push(scratch->heap, list, id);
}

// Merges `known` and `scratch->seen`, which are both in id order, and writes the differences.
static FeedStatus write_differences(const SpriteFeed *feed, const ViewSpec *spec,
                                    const World *world, SpriteScratch *scratch, Output *out) {
    const SampleArray *known = &feed->known;
    size_t opened = output_open_array(out);
    size_t written = 0;
    size_t old = 0;
    for (size_t i = 0; i < scratch->seen.count; i++) {
        const SpriteSample *seen = &scratch->seen.items[i];
        while (old < known->count && known->items[old].id < seen->id)
            if (!note_absence(world, feed, old++, scratch))
                return FEED_NO_MEMORY;
        if (old < known->count && known->items[old].id == seen->id) {
            written += write_change(out, spec->packed ? &scratch->packed : NULL, spec->cells,
                                    &known->items[old++], seen);
        } else {
            Sprite sprite = sample_to_sprite(seen);
            sprite_write(out, &sprite);
            written++;
        }
    }
    while (old < known->count)
        if (!note_absence(world, feed, old++, scratch))
            return FEED_NO_MEMORY;
    output_close(out, opened, written);
    if (scratch->packed.failed)
        return FEED_NO_MEMORY;
    size_t news = written + scratch->packed.size + scratch->gone.count + scratch->removed.count;
    return news > 0 ? FEED_NEWS : FEED_QUIET;
}

FeedStatus sprite_feed_write(SpriteFeed *feed, const ViewSpec *spec, const Sight *sight,
                             SpriteScratch *scratch, PacketBuilder *event) {
    SampleArray *known = &feed->known;
    Region region = sight_view_region(sight, spec);
    samples_prefetch(known);
    scratch->gone.count = scratch->removed.count = 0;
    output_rewind(&scratch->packed, 0);
    if (!find_in_view(spec, &region, scratch) || !sample_found(&region, scratch) ||
        (sight->wall && !keep_in_sight(sight, scratch)) ||
        !array_reserve(scratch->heap, known, scratch->seen.count))
        return FEED_NO_MEMORY;
    FeedStatus status =
        write_differences(feed, spec, region.world, scratch, builder_key(event, "sprites"));
    output_ids(builder_key(event, "gone"), &scratch->gone);
    output_ids(builder_key(event, "removed"), &scratch->removed);
    if (spec->packed)
        output_bin(builder_key(event, "packed"), output_bytes(&scratch->packed));
    samples_replace(known, &scratch->seen);
    feed->strayed.count = 0;
    return status;
}
