#include "dynamics/walker/contact_order.h"

#include "dynamics/walker/turn_order.h"

uint64_t walker_contacts_key(const World *world, Slot a, Slot b) {
    const SpriteHeader *header = world->sprites.header;
    if (!((header[a].flags | header[b].flags) & IS_WALKER) || !world->settings.rules->swept_walkers)
        return pair_key(header[a].id, header[b].id);
    Slot walker = header[a].flags & IS_WALKER ? a : b;
    return (uint64_t)header[a ^ b ^ walker].id << 32 |
           (uint32_t)turn_key(world->sprites.pose[walker].pos, (Vec2){0, 0});
}

bool walker_contacts_order(World *world, void *items, size_t count, size_t item_bytes,
                           ReferenceOf *reference_of) {
    if (world->sprites.walker_count == 0 || !world->settings.rules->swept_walkers || count < 2)
        return true;
    KeyedArray walkers = {0};
    uint8_t *bytes = items;
    uint8_t *saved = arena_take(world->heap, &world->arena, count, item_bytes);
    if (!saved || !arena_array(world->heap, &world->arena, walkers.items, count))
        return false;
    // From the back, the others close up towards the end.
    size_t first_other = count;
    for (size_t i = count; i-- > 0;) {
        const uint8_t *item = bytes + i * item_bytes;
        Slot slot = reference_of(world, item);
        if (slot != NO_SLOT && (world_flags(world, slot) & IS_WALKER)) {
            memcpy(saved + walkers.count * item_bytes, item, item_bytes);
            walkers.items[walkers.count] = (Keyed){
                turn_key(world->sprites.pose[slot].pos, (Vec2){0, 0}), (uint32_t)walkers.count, 0};
            walkers.count++;
        } else if (--first_other != i) {
            memcpy(bytes + first_other * item_bytes, item, item_bytes);
        }
    }
    if (!world_sort(world, &walkers))
        return false;
    for (size_t i = 0; i < walkers.count; i++)
        memcpy(bytes + i * item_bytes, saved + walkers.items[i].value * item_bytes, item_bytes);
    return true;
}
