// The pattern is walked beside a sample: the value that was observed there or, for a contact, one
// that has every field. Within a "$not" the two must agree in form, though not in value. Where
// there is no sample, as in an empty list, nothing could have matched in any case.
#include "cli/scenario/negations.h"

#include "cli/lookup.h"
#include "cli/scenario/pattern.h"
#include "cli/scenario/scenario_analysis.h"
#include "codec/contact_codec.h"
#include "rpc/json/json.h"
#include "rpc/methods.h"

#include <float.h>

static const char WHOLE_CONTACT[] =
    "{\"tick\": 1, \"a\": 1, \"b\": 2, \"phase\": \"begin\", \"mtv\": [0.5, 0.5],"
    " \"normal\": [0.5, 0.5], \"depth\": 0.5, \"points\": [[0.5, 0.5]], \"approx\": true,"
    " \"toi\": 0.5, \"cell\": [1, 1], \"impulse\": 0.5}";

enum {
    ANY_PHASE = 1 << PHASE_BEGIN | 1 << PHASE_STAY | 1 << PHASE_END,
};

typedef struct Place {
    const Value *sample; // or NULL
    bool is_negated;
    Bytes key;       // of the field that this is, or is within
    unsigned phases; // a bit for each that its contacts can have; 0 if it holds none
} Place;

typedef struct Search {
    const NegationCheck *check;
    const Value *whole_contact;
    Error *error;
} Search;

static bool is_number(const Value *value) {
    return value && value_real(value, RANGE(-DBL_MAX, DBL_MAX), &(double){0}, &(Error){0});
}

static bool is_measured(const Value *value) {
    return value->type == MSGPACK_OBJECT_FLOAT32 || value->type == MSGPACK_OBJECT_FLOAT64;
}

static double number_of(const Value *value) {
    double number = 0;
    value_real(value, RANGE(-DBL_MAX, DBL_MAX), &number, &(Error){0});
    return number;
}

static const char *form_of(const Value *value) {
    if (is_number(value))
        return "a number";
    if (value_is_text(value))
        return "text";
    if (value->type == MSGPACK_OBJECT_BOOLEAN)
        return "true or false";
    return value->type == MSGPACK_OBJECT_ARRAY ? "a list" : "a map";
}

// Nil and false stand for what is not set, whatever its form is when it is.
static bool is_unset(const Value *value) {
    return !value || value->type == MSGPACK_OBJECT_NIL || value_is_false(value);
}

static bool check_form(const char *wanted, Place place, Error *error) {
    return !place.is_negated || is_unset(place.sample) ||
           strcmp(wanted, form_of(place.sample)) == 0 ||
           value_fail(error, "is %s, never %s", form_of(place.sample), wanted);
}

// The numbers that a pattern can match, leaving tolerances aside. All, if it sets no bound.
static Range range_of(const Value *pattern) {
    const Value *min = is_number(pattern) ? pattern : lookup_field(pattern, "$min");
    const Value *max = is_number(pattern) ? pattern : lookup_field(pattern, "$max");
    return RANGE(min ? number_of(min) : -DBL_MAX, max ? number_of(max) : DBL_MAX);
}

static bool check_range(const Value *pattern, Place place, Error *error) {
    static const struct {
        const char *key;
        double min, max;
    } fields[] = {
        {"id", 1, UINT32_MAX}, {"a", 0, UINT32_MAX},   {"b", 0, UINT32_MAX},
        {"tick", 0, DBL_MAX},  {"$count", 0, DBL_MAX}, {"depth", 0, DBL_MAX},
        {"toi", 0, 1},         {"fraction", 0, 1},     {"normal", -1, 1},
    };
    Range wanted = range_of(pattern);
    for (size_t i = 0; place.is_negated && i < COUNT_OF(fields); i++) {
        if (!bytes_equal(place.key, fields[i].key))
            continue;
        if (wanted.high < fields[i].min)
            return value_fail(error, "is never below %g", fields[i].min);
        if (wanted.low > fields[i].max)
            return value_fail(error, "is never above %.10g", fields[i].max);
    }
    return true;
}

static bool check_word(const Value *word, Bytes key, Error *error) {
    static const char *const types[] = {"static", "kinematic", "dynamic", NULL};
    static const char *const kinds[] = {"distance", "revolute", "prismatic", "weld", "wheel", NULL};
    const char *const *words = bytes_equal(key, "phase")  ? phase_names
                               : bytes_equal(key, "type") ? types
                               : bytes_equal(key, "kind") ? kinds
                                                          : NULL;
    Bytes text = text_or_empty(word);
    if (words)
        return value_choice(word, words, &(int){0}, error);
    if (bytes_equal(key, "method"))
        return bytes_equal(text, "script") || method_find(text) ||
               value_fail(error, "there is no method \"%s\"", bytes_excerpt(text).text);
    if (bytes_equal(text, "true") || bytes_equal(text, "false") || bytes_equal(text, "null"))
        return bytes_equal(key, "text") || bytes_equal(key, "name") ||
               value_fail(error, "%s takes no quotes", bytes_excerpt(text).text);
    if (!bytes_equal(key, "hash"))
        return true;
    bool is_hash = text.size == 16;
    for (size_t i = 0; i < text.size; i++)
        is_hash &= text.start[i] != '\0' && strchr("0123456789abcdef", text.start[i]) != NULL;
    return is_hash || value_fail(error, "a hash is 16 hex digits, in lower case");
}

static bool check_plain(const Value *pattern, Place place, Error *error) {
    if (!place.is_negated || is_unset(pattern))
        return true;
    if (!check_form(form_of(pattern), place, error))
        return false;
    if (value_is_text(pattern))
        return check_word(pattern, place.key, error);
    return !is_number(place.sample) || is_measured(place.sample) ||
           number_of(pattern) == floor(number_of(pattern)) ||
           value_fail(error, "is a whole number, never %g", number_of(pattern));
}

static bool check_partner(const U32Array *ids, const char *key, const Value *id, Error *error) {
    if (!ids || !is_number(id))
        return true;
    size_t index = 0;
    while (index < ids->count && ids->items[index] != number_of(id))
        index++;
    if (index == ids->count)
        return error_set(error, ERROR_INVALID, "%s: no step makes a sprite %.10g", key,
                         number_of(id));
    bool is_a = strcmp(key, "a") == 0;
    return ids->count == 1 || index != (is_a ? ids->count - 1 : 0) ||
           error_set(error, ERROR_INVALID, "%s: is the %s id of a pair, and no sprite is %s %.10g",
                     key, is_a ? "smaller" : "larger", is_a ? "above" : "below", number_of(id));
}

static bool check_contact(const Search *search, const Value *pattern, unsigned phases) {
    Error *error = search->error;
    const Value *a = lookup_field(pattern, "a");
    const Value *b = lookup_field(pattern, "b");
    const Value *word = lookup_field(pattern, "phase");
    if (range_of(a).low >= range_of(b).high)
        return value_fail(error, "a is the smaller id of a pair, and b the larger");
    for (uint32_t i = 0; i < pattern->via.map.size; i++)
        if (is_unset(&pattern->via.map.ptr[i].val))
            return error_set(error, ERROR_INVALID, "%s: is never null or false in a contact",
                             bytes_excerpt(text_or_empty(&pattern->via.map.ptr[i].key)).text);
    int phase;
    if (word && value_choice(word, phase_names, &phase, &(Error){0})) {
        if (!(phases & 1U << phase))
            return error_set(error, ERROR_INVALID, "phase: no contact here is a \"%s\"; see \"%s\"",
                             phase_names[phase], phase == PHASE_STAY ? "touching" : "contacts");
        uint32_t head = 1U + (a != NULL) + (b != NULL) + (lookup_field(pattern, "tick") != NULL);
        if (phase == PHASE_END && pattern->via.map.size > head)
            return value_fail(error, "an \"end\" has only tick, a, b and phase");
    }
    return check_partner(search->check->sprite_ids, "a", a, error) &&
           check_partner(search->check->sprite_ids, "b", b, error);
}

// A timer's own event has its name in `name`, and the refusal of one of its calls in `timer`.
static bool check_timer(const Search *search, const Value *event, Place place) {
    const char *key = bytes_equal(place.key, "timer") ? "name" : "timer";
    Bytes name = text_or_empty(lookup_field(event, key));
    const NegationCheck *check = search->check;
    return name.size == 0 || !check->sprite_ids || scenario_sets_timer(check->scenario, name) ||
           error_set(search->error, ERROR_INVALID, "%s: no step sets a timer \"%s\"", key,
                     bytes_excerpt(name).text);
}

static bool walk(const Search *search, const Value *pattern, Place place);

// The `contacts` of a result or an event are contacts. Those of "events" are a topic's events.
static bool holds_contacts(Bytes key, Place outer) {
    return bytes_equal(key, "contacts") && !bytes_equal(outer.key, "events");
}

static bool walk_fields(const Search *search, const Value *pattern, Place place) {
    bool has_fields = place.sample && place.sample->type == MSGPACK_OBJECT_MAP;
    for (uint32_t i = 0; i < pattern->via.map.size; i++) {
        Bytes key = text_or_empty(&pattern->via.map.ptr[i].key);
        Place field = {lookup_key(place.sample, key), place.is_negated, key,
                       holds_contacts(key, place) ? ANY_PHASE : 0};
        // A game's own data may have any form.
        bool is_possible =
            place.is_negated && has_fields && !field.sample
                ? value_fail(search->error, "there is no such field")
                : bytes_equal(key, "data") || walk(search, &pattern->via.map.ptr[i].val, field);
        if (!is_possible)
            return error_in_field(search->error, bytes_excerpt(key).text);
    }
    if (!place.is_negated)
        return true;
    return place.sample == search->whole_contact ? check_contact(search, pattern, place.phases)
                                                 : check_timer(search, pattern, place);
}

static const msgpack_object_array *items_of(const Value *value) {
    static const msgpack_object_array none;
    return value && value->type == MSGPACK_OBJECT_ARRAY ? &value->via.array : &none;
}

// Whether the pattern suits some item of the list in hand.
static bool walk_item(const Search *search, const Value *pattern, Place place) {
    const msgpack_object_array *items = items_of(place.sample);
    if (place.phases != 0 || items->size == 0) {
        place.sample = place.phases != 0 ? search->whole_contact : NULL;
        return walk(search, pattern, place);
    }
    for (uint32_t i = 0; i < items->size; i++) {
        place.sample = &items->ptr[i];
        if (walk(search, pattern, place))
            return true;
    }
    return false;
}

static bool walk_items(const Search *search, const msgpack_object_array *patterns, Place place) {
    const msgpack_object_array *items = items_of(place.sample);
    if (place.is_negated && items->size == 2 && is_measured(&items->ptr[0]) && patterns->size != 2)
        return value_fail(search->error, "is 2 numbers, never %u", patterns->size);
    for (uint32_t i = 0; i < patterns->size; i++) {
        Place item = place;
        item.sample = i < items->size ? &items->ptr[i] : NULL;
        bool has_own_sample = place.phases == 0 && item.sample;
        if (!(has_own_sample ? walk(search, &patterns->ptr[i], item)
                             : walk_item(search, &patterns->ptr[i], place)))
            return error_in_item(search->error, i);
    }
    return true;
}

static bool walk_condition(const Search *search, Bytes name, const Value *inner, Place place) {
    Error *error = search->error;
    place.is_negated |= bytes_equal(name, "$not");
    if (bytes_equal(name, "$not") || bytes_equal(name, "$near"))
        return walk(search, inner, place);
    if (bytes_equal(name, "$count"))
        return check_form("a list", place, error) &&
               walk(search, inner,
                    (Place){.sample = &(Value){.type = MSGPACK_OBJECT_POSITIVE_INTEGER},
                            .is_negated = place.is_negated,
                            .key = name});
    if (bytes_equal(name, "$contains") && place.sample && value_is_text(place.sample))
        return check_form(form_of(inner), place, error);
    if (bytes_equal(name, "$contains"))
        return check_form("a list", place, error) && walk_item(search, inner, place);
    return bytes_equal(name, "$within") || check_form("a number", place, error);
}

static bool walk_conditions(const Search *search, const Value *pattern, Place place) {
    if (place.is_negated && range_of(pattern).low > range_of(pattern).high)
        return value_fail(search->error, "$min is above $max");
    for (uint32_t i = 0; i < pattern->via.map.size; i++) {
        Bytes name = text_or_empty(&pattern->via.map.ptr[i].key);
        if (!walk_condition(search, name, &pattern->via.map.ptr[i].val, place))
            return error_in_field(search->error, bytes_excerpt(name).text);
    }
    return true;
}

static bool walk(const Search *search, const Value *pattern, Place place) {
    if (!check_range(pattern, place, search->error))
        return false;
    if (pattern_is_conditions(pattern))
        return walk_conditions(search, pattern, place);
    if (pattern->type == MSGPACK_OBJECT_MAP)
        return check_form("a map", place, search->error) && walk_fields(search, pattern, place);
    if (pattern->type == MSGPACK_OBJECT_ARRAY)
        return check_form("a list", place, search->error) &&
               walk_items(search, &pattern->via.array, place);
    return check_plain(pattern, place, search->error);
}

static bool walk_subject(const NegationCheck *check, const Value *pattern, PatternSubject subject,
                         Place place, Error *error) {
    Document contact;
    if (!document_from_json(&contact, bytes_of(WHOLE_CONTACT), check->heap, error))
        return false;
    Search search = {check, &contact.value, error};
    if (subject == SUBJECT_TOUCHING)
        place.phases = 1 << PHASE_STAY;
    else if (subject == SUBJECT_CHANGES || subject == SUBJECT_CHANGE)
        place.phases = 1 << PHASE_BEGIN | 1 << PHASE_END;
    if (subject == SUBJECT_CHANGE)
        place.sample = &contact.value;
    bool is_possible = walk(&search, pattern, place);
    document_free(&contact);
    return is_possible;
}

bool negations_check(const NegationCheck *check, const Value *pattern, const Value *actual,
                     PatternSubject subject, Error *error) {
    static const char *const keys[] = {[SUBJECT_HASH] = "hash", [SUBJECT_EVENTS] = "events"};
    Bytes key = bytes_of(subject == SUBJECT_HASH || subject == SUBJECT_EVENTS ? keys[subject] : "");
    return walk_subject(check, pattern, subject, (Place){.sample = actual, .key = key}, error);
}

bool pattern_could_match(const NegationCheck *check, const Value *pattern, PatternSubject subject,
                         Error *error) {
    return walk_subject(check, pattern, subject, (Place){.is_negated = true}, error);
}
