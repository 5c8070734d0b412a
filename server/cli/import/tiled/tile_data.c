#include "cli/import/tiled/tile_data.h"

#include "cli/import/attributes.h"
#include "cli/import/value_pool.h"
#include "cli/lookup.h"
#include "rpc/json/base64.h"

#include <ctype.h>
#include <endian.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

static bool check_count(size_t found, size_t count, Error *error) {
    return found == count ||
           error_set(error, ERROR_INVALID, "it has %zu cells, where its width and height make %zu",
                     found, count);
}

static bool read_gid(const Value *value, size_t index, uint32_t *gid, Error *error) {
    int64_t number = 0;
    if (value && !spelled_whole(value, RANGE_BITS, &number, error))
        return error_prefix(error, "cell %zu", index);
    *gid = (uint32_t)number;
    return true;
}

// Of numbers in JSON, and of <tile> elements in XML.
static bool read_list(const Value *value, uint32_t *gids, size_t count, Error *error) {
    const msgpack_object_array *list = &value->via.array;
    if (!check_count(list->size, count, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        const Value *item = &list->ptr[i];
        if (!read_gid(item->type == MSGPACK_OBJECT_MAP ? lookup_field(item, "gid") : item, i,
                      &gids[i], error))
            return false;
    }
    return true;
}

static bool is_separator(char character) {
    return character == ',' || isspace((unsigned char)character);
}

static bool read_csv(Bytes text, uint32_t *gids, size_t count, Error *error) {
    size_t found = 0;
    for (size_t start = 0, end = 0; start < text.size; start = ++end) {
        while (end < text.size && !is_separator(text.start[end]))
            end++;
        if (end == start)
            continue;
        Value digits = value_of_text((Bytes){text.start + start, end - start});
        if (found < count && !read_gid(&digits, found, &gids[found], error))
            return false;
        found++;
    }
    return check_count(found, count, error);
}

// Takes both zlib's and gzip's headers.
static bool inflate_into(Bytes packed, void *bytes, size_t *size, Error *error) {
    z_stream stream = {.next_in = (const Bytef *)packed.start,
                       .avail_in = (uInt)packed.size,
                       .next_out = bytes,
                       .avail_out = (uInt)*size};
    if (inflateInit2(&stream, MAX_WBITS + 32) != Z_OK)
        return error_out_of_memory(error);
    bool inflated =
        inflate(&stream, Z_FINISH) == Z_STREAM_END ||
        error_set(error, ERROR_INVALID, "it cannot be decompressed: %s",
                  stream.msg            ? stream.msg
                  : stream.avail_in > 0 ? "it holds more cells than its width and height"
                                        : "it ends too soon");
    *size = stream.total_out;
    inflateEnd(&stream);
    return inflated;
}

// `size` is the room in `bytes`, and becomes the size of the whole.
static bool decompress(Bytes packed, Bytes compression, void *bytes, size_t *size, Error *error) {
    if (bytes_equal(compression, "zlib") || bytes_equal(compression, "gzip"))
        return inflate_into(packed, bytes, size, error);
    if (bytes_equal(compression, "zstd")) {
        *size = ZSTD_decompress(bytes, *size, packed.start, packed.size);
        return !ZSTD_isError(*size) ||
               error_set(error, ERROR_INVALID, "it cannot be decompressed: %s",
                         ZSTD_getErrorName(*size));
    }
    if (compression.size > 0)
        return error_set(error, ERROR_INVALID, "the compression \"%s\" is unknown",
                         bytes_excerpt(compression).text);
    if (packed.size == *size && packed.size > 0)
        memcpy(bytes, packed.start, packed.size);
    *size = packed.size;
    return true;
}

static bool read_base64(Bytes text, Bytes compression, uint32_t *gids, size_t count, Heap *heap,
                        Error *error) {
    Output digits = {.heap = heap};
    Output packed = {.heap = heap};
    for (size_t i = 0; i < text.size; i++)
        output_raw(&digits, &text.start[i], !isspace((unsigned char)text.start[i]));
    size_t size = count * sizeof *gids;
    bool read =
        (!digits.failed || error_out_of_memory(error)) &&
        base64_decode(output_bytes(&digits), &packed, error) &&
        decompress(output_bytes(&packed), compression, gids, &size, error) &&
        (size % sizeof *gids == 0 || error_set(error, ERROR_INVALID, "it ends in mid-cell")) &&
        check_count(size / sizeof *gids, count, error);
    for (size_t i = 0; read && i < count; i++)
        gids[i] = le32toh(gids[i]);
    output_free(&digits);
    output_free(&packed);
    return read;
}

bool tile_data_read(const Value *layer, const Value *holder, uint32_t *gids, size_t count,
                    Heap *heap, Error *error) {
    Bytes encoding = text_or_empty(lookup_field(layer, "encoding"));
    Bytes compression = text_or_empty(lookup_field(layer, "compression"));
    const Value *data = lookup_field(holder, "data");
    if (!data)
        data = lookup_field(holder, "tiles");
    if (data && data->type == MSGPACK_OBJECT_ARRAY)
        return read_list(data, gids, count, error);
    if (bytes_equal(encoding, "base64"))
        return read_base64(text_or_empty(data), compression, gids, count, heap, error);
    if (encoding.size == 0 || bytes_equal(encoding, "csv"))
        return read_csv(text_or_empty(data), gids, count, error);
    return error_set(error, ERROR_INVALID, "the encoding \"%s\" is unknown",
                     bytes_excerpt(encoding).text);
}
