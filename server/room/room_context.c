#include "room/room_context.h"

Scratch scratch_make(Heap *heap) {
    return (Scratch){.reply.heap = heap,
                     .event.heap = heap,
                     .sprites = {.heap = heap, .packed.heap = heap},
                     .contacts.index.heap = heap};
}

void scratch_free_views(Scratch *scratch) {
    output_free(&scratch->event);
    sprite_scratch_free(&scratch->sprites);
    contact_scratch_free(&scratch->contacts);
    map_free(&scratch->views_met);
}

void scratch_free(Scratch *scratch) {
    output_free(&scratch->reply);
    scratch_free_views(scratch);
}
