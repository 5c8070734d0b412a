#include "room/storage/catalog.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define EXTENSION ".ledge"

enum {
    SERIAL_MAX_DIGITS = 18,
};

RecordingName recording_name(const RoomName *room, uint64_t serial) {
    RecordingName name;
    snprintf(name.text, sizeof name.text, "%s.%06" PRIu64 EXTENSION, room->text, serial);
    return name;
}

static bool parse_name(Bytes name, Listing *listing) {
    const size_t extension_size = strlen(EXTENSION);
    if (name.size > RECORDING_NAME_MAX_BYTES || name.size < extension_size ||
        memcmp(name.start + name.size - extension_size, EXTENSION, extension_size) != 0)
        return false;
    size_t end = name.size - extension_size;
    size_t start = end;
    while (start > 0 && name.start[start - 1] >= '0' && name.start[start - 1] <= '9')
        start--;
    if (start == end || end - start > SERIAL_MAX_DIGITS || start < 2 ||
        name.start[start - 1] != '.')
        return false;
    Value room = {MSGPACK_OBJECT_STR, .via.str = {(uint32_t)start - 1, name.start}};
    Error ignored;
    *listing = (Listing){0};
    memcpy(listing->name.text, name.start, name.size);
    listing->serial = strtoull(listing->name.text + start, NULL, 10);
    return room_name_read(&room, &listing->room, &ignored);
}

bool recording_name_precedes(const RecordingName *first, const RecordingName *second) {
    Listing a, b;
    return parse_name(bytes_of(first->text), &a) && parse_name(bytes_of(second->text), &b) &&
           strcmp(a.room.text, b.room.text) == 0 && a.serial < b.serial;
}

bool listing_read_name(const Value *value, Listing *listing, Error *error) {
    Bytes text;
    return value_text(value, &text, error) &&
           (parse_name(text, listing) ||
            error_set(error, ERROR_NOT_FOUND, ": no recording is named \"%s\"",
                      bytes_excerpt(text).text));
}

typedef struct Cataloguer {
    Catalog *catalog;
    Heap *heap;
} Cataloguer;

static bool add_file(void *context, const FileInfo *file, Error *error) {
    Cataloguer *cataloguer = context;
    Catalog *catalog = cataloguer->catalog;
    // No room's name holds this mark, which starts what is added to the name of a file set aside.
    Bytes name = {file->name, strcspn(file->name, "~")};
    Listing listing;
    if (!parse_name(name, &listing))
        return true;
    if (listing.serial > catalog->last_serial)
        catalog->last_serial = listing.serial;
    listing.size = file->size;
    listing.modified_s = file->modified_s;
    return file->name[name.size] != '\0' ||
           array_push(cataloguer->heap, &catalog->listings, listing) || error_out_of_memory(error);
}

static int compare_ages(const void *left, const void *right) {
    const Listing *a = left;
    const Listing *b = right;
    if (a->serial != b->serial)
        return a->serial < b->serial ? -1 : 1;
    return strcmp(a->name.text, b->name.text);
}

bool catalog_read(Catalog *catalog, Disk *disk, Heap *heap, Error *error) {
    *catalog = (Catalog){0};
    if (!disk->list(disk, add_file, &(Cataloguer){catalog, heap}, error))
        return false;
    if (catalog->listings.count > 0)
        qsort(catalog->listings.items, catalog->listings.count, sizeof(Listing), compare_ages);
    return true;
}

void catalog_free(Catalog *catalog) {
    array_free(&catalog->listings);
}

bool listing_is_sealed(const Listing *listing, Disk *disk, Heap *heap) {
    Output tail = {.heap = heap};
    uint64_t offset = listing->size > SEAL_TAIL_BYTES ? listing->size - SEAL_TAIL_BYTES : 0;
    uint64_t size;
    bool sealed =
        disk->read(disk, listing->name.text, offset, SEAL_TAIL_BYTES, &tail, &size, &(Error){0}) &&
        recording_ending(output_bytes(&tail)) != ENDING_OPEN;
    output_free(&tail);
    return sealed;
}
