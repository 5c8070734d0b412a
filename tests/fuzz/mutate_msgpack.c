// A mutator for inputs that are a run of msgpack values. Changing bytes at random mostly breaks the
// framing, so most of the time this changes one value instead: a number becomes an awkward one, or
// a list or a map loses an item or borrows one from elsewhere in the input.
#include "codec/cursor.h"
#include "support/random.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum {
    MAX_MESSAGES = 256,
    MAX_VALUES = 8192,
    TRIES = 32,
};

typedef struct Mutation {
    Random random;
    const Value *values[MAX_VALUES]; // at every depth, but not keys
    uint32_t count;
    const Value *target;
    Output out;
} Mutation;

static uint32_t item_count(const Value *value) {
    if (value->type == MSGPACK_OBJECT_MAP)
        return value->via.map.size;
    return value->type == MSGPACK_OBJECT_ARRAY ? value->via.array.size : 0;
}

static const Value *item_of(const Value *value, uint32_t index) {
    return value->type == MSGPACK_OBJECT_MAP ? &value->via.map.ptr[index].val
                                             : &value->via.array.ptr[index];
}

static void collect(Mutation *mutation, const Value *value) {
    if (mutation->count < MAX_VALUES)
        mutation->values[mutation->count++] = value;
    for (uint32_t i = 0; i < item_count(value); i++)
        collect(mutation, item_of(value, i));
}

static const Value *pick(Mutation *mutation) {
    return mutation->values[random_below(&mutation->random, mutation->count)];
}

// Of the same type, and itself if no other turns up.
static const Value *pick_like(Mutation *mutation, const Value *value) {
    for (int i = 0; i < TRIES; i++) {
        const Value *other = pick(mutation);
        if (other->type == value->type && (item_count(other) > 0) == (item_count(value) > 0))
            return other;
    }
    return value;
}

static double awkward_number(Random *random, double old) {
    static const double edges[] = {0,      1,      2,          3,         0.5,  M_PI, M_PI / 2,
                                   1e-320, 1e-160, 1e-30,      1e-9,      1e-6, 1e-4, 1e3,
                                   1e6,    1e9,    UINT32_MAX, WHOLE_MAX, 1e30};
    double sign = random_below(random, 4) == 0 ? -1 : 1;
    switch (random_below(random, 6)) {
    case 0:
        return old + sign * ldexp(1, -(int)random_below(random, 54));
    case 1:
        return sign * ldexp(old, (int)random_below(random, 41) - 20);
    case 2:
        return sign * random_below(random, 12);
    case 3:
        return old + random_between(random, -1, 1);
    default:
        return sign * edges[random_below(random, COUNT_OF(edges))];
    }
}

static void write_value(Mutation *mutation, const Value *value);

static void write_item(Mutation *mutation, const Value *parent, uint32_t index) {
    if (parent->type == MSGPACK_OBJECT_MAP)
        output_value(&mutation->out, &parent->via.map.ptr[index].key);
    write_value(mutation, item_of(parent, index));
}

static void write_header(Mutation *mutation, const Value *parent, uint32_t count) {
    (parent->type == MSGPACK_OBJECT_MAP ? output_map : output_array)(&mutation->out, count);
}

static void write_resized(Mutation *mutation, const Value *parent) {
    uint32_t count = item_count(parent);
    uint32_t place = random_below(&mutation->random, count);
    bool grows = random_below(&mutation->random, 4) > 0;
    bool repeats = parent->type == MSGPACK_OBJECT_ARRAY && random_below(&mutation->random, 4) > 0;
    const Value *lender = repeats ? parent : pick_like(mutation, parent);
    write_header(mutation, parent, grows ? count + 1 : count - 1);
    for (uint32_t i = 0; i < count; i++) {
        if (i != place || grows)
            write_item(mutation, parent, i);
        if (i == place && grows)
            write_item(mutation, lender, random_below(&mutation->random, item_count(lender)));
    }
}

static void write_changed(Mutation *mutation, const Value *value) {
    double number;
    bool borrows = random_below(&mutation->random, 4) == 0;
    if (!borrows && value_real(value, RANGE(-INFINITY, INFINITY), &number, &(Error){0}))
        output_real(&mutation->out, awkward_number(&mutation->random, number));
    else if (!borrows && item_count(value) > 0)
        write_resized(mutation, value);
    else if (value->type == MSGPACK_OBJECT_BOOLEAN)
        output_bool(&mutation->out, !value->via.boolean);
    else
        output_value(&mutation->out, pick_like(mutation, value));
}

static void write_value(Mutation *mutation, const Value *value) {
    if (value == mutation->target) {
        mutation->target = NULL;
        write_changed(mutation, value);
    } else if (item_count(value) > 0) {
        write_header(mutation, value, item_count(value));
        for (uint32_t i = 0; i < item_count(value); i++)
            write_item(mutation, value, i);
    } else {
        output_value(&mutation->out, value);
    }
}

// Numbers are what reaches the physics, so they are picked most.
static const Value *pick_target(Mutation *mutation) {
    const Value *target = pick(mutation);
    bool is_number = value_real(target, RANGE(-INFINITY, INFINITY), &(double){0}, &(Error){0});
    return is_number ? target : pick(mutation);
}

static void write_messages(Mutation *mutation, const Value *messages, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        collect(mutation, &messages[i]);
    mutation->target = pick_target(mutation);
    uint32_t insertion = random_below(&mutation->random, 16 * count);
    for (uint32_t i = 0; i < count; i++) {
        write_value(mutation, &messages[i]);
        if (i == insertion)
            output_value(&mutation->out, &messages[random_below(&mutation->random, count)]);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    static Mutation mutation;
    Heap heap = {0};
    mutation.random = (Random){seed, 0};
    mutation.count = 0;
    mutation.out = (Output){.heap = &heap};

    // A record's reader has made sure that each header's count is backed by bytes.
    RecordReader reader = {.heap = &heap};
    Cursor cursor = cursor_over((Bytes){(const char *)data, size});
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    Value messages[MAX_MESSAGES];
    uint32_t count = 0;
    size_t used = 0;
    while (count < MAX_MESSAGES && record_read(&reader, &cursor, &(List){0}, &(Error){0}))
        msgpack_unpack((const char *)data, size, &used, zone, &messages[count++]);
    if (count > 0 && random_below(&mutation.random, 6) > 0)
        write_messages(&mutation, messages, count);

    bool fits = mutation.out.size > 0 && mutation.out.size <= max_size;
    if (fits)
        memcpy(data, mutation.out.bytes, mutation.out.size);
    size = fits ? mutation.out.size : LLVMFuzzerMutate(data, size, max_size);
    output_free(&mutation.out);
    msgpack_zone_free(zone);
    record_reader_free(&reader);
    return size;
}
