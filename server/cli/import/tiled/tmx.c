// Attributes and finished children wait on one stack. When an element ends, its part of the stack
// becomes a map, which takes their place; a wrapper such as <properties> leaves them to its parent.
//
// Expat loads an external DTD or entity only through a handler, and none is set. A DTD within the
// file is refused, so no entity can be declared.
#include "cli/import/tiled/tmx.h"

#include "codec/output.h"

#include <expat.h>

enum {
    MAX_DEPTH = 64,
};

typedef enum ElementForm {
    FORM_SINGLE,
    FORM_LISTED,  // with its siblings of the same key
    FORM_WRAPPER, // its attributes and children are its parent's
    FORM_IMAGE,   // only its size matters, and is its parent's
    FORM_FLAG,
} ElementForm;

typedef struct ElementRule {
    const char *tag;
    const char *parents; // each between spaces
    ElementForm form;
    const char *key;      // in its parent
    const char *type;     // the "type" that JSON gives it
    const char *text_key; // for its characters
} ElementRule;

static const ElementRule RULES[] = {
    {"map", " root ", FORM_SINGLE, "root", "map", NULL},
    {"tileset", " root ", FORM_SINGLE, "root", "tileset", NULL},
    {"template", " root ", FORM_SINGLE, "root", "template", NULL},
    {"tileset", " map ", FORM_LISTED, "tilesets", NULL, NULL},
    {"tileset", " template ", FORM_SINGLE, "tileset", NULL, NULL},
    {"tileoffset", " tileset ", FORM_SINGLE, "tileoffset", NULL, NULL},
    {"grid", " tileset ", FORM_SINGLE, "grid", NULL, NULL},
    {"image", " tileset tile ", FORM_IMAGE, "image", NULL, NULL},
    {"tile", " tileset data chunk ", FORM_LISTED, "tiles", NULL, NULL},
    {"layer", " map group ", FORM_LISTED, "layers", "tilelayer", NULL},
    {"objectgroup", " map group ", FORM_LISTED, "layers", "objectgroup", NULL},
    {"imagelayer", " map group ", FORM_LISTED, "layers", "imagelayer", NULL},
    {"group", " map group ", FORM_LISTED, "layers", "group", NULL},
    {"objectgroup", " tile ", FORM_SINGLE, "objectgroup", NULL, NULL},
    {"data", " layer ", FORM_WRAPPER, NULL, NULL, "data"},
    {"chunk", " data ", FORM_LISTED, "chunks", NULL, "data"},
    {"object", " objectgroup ", FORM_LISTED, "objects", NULL, NULL},
    {"object", " template ", FORM_SINGLE, "object", NULL, NULL},
    {"ellipse", " object ", FORM_FLAG, "ellipse", NULL, NULL},
    {"capsule", " object ", FORM_FLAG, "capsule", NULL, NULL},
    {"point", " object ", FORM_FLAG, "point", NULL, NULL},
    {"polygon", " object ", FORM_SINGLE, "polygon", NULL, NULL},
    {"polyline", " object ", FORM_SINGLE, "polyline", NULL, NULL},
    {"text", " object ", FORM_SINGLE, "text", NULL, NULL},
    {"image", " object ", FORM_FLAG, "image", NULL, NULL}, // written by Tiled for Java
    {"properties", " layer objectgroup group object tile property item ", FORM_WRAPPER, NULL, NULL,
     NULL},
    {"property", " properties ", FORM_LISTED, "properties", NULL, "value"},
    {"item", " property item ", FORM_LISTED, "items", NULL, "value"},
};

typedef struct Entry {
    Value key, value;
    bool is_listed;
} Entry;

typedef struct OpenElement {
    const ElementRule *rule; // NULL if it is left out
    size_t first_entry;
    bool has_children;
} OpenElement;

typedef struct TmxReader {
    XML_Parser parser;
    ValuePool *pool;
    Error *error;
    bool is_refused;
    OpenElement open[MAX_DEPTH + 1]; // the first stands for the whole text
    size_t depth;
    ARRAY(Entry) entries;
    Output characters; // since the last tag
} TmxReader;

// Expat may still call handlers after this.
static void refuse(TmxReader *reader, const char *format, const char *name) {
    if (!reader->is_refused)
        error_write(reader->error, ERROR_INVALID, format, bytes_excerpt(bytes_of(name)).text);
    reader->is_refused = true;
    XML_StopParser(reader->parser, false);
}

static const ElementRule *rule_for(const char *tag, const ElementRule *parent) {
    char word[16];
    snprintf(word, sizeof word, " %s ", parent->tag);
    for (size_t i = 0; i < COUNT_OF(RULES); i++)
        if (strcmp(RULES[i].tag, tag) == 0 && strstr(RULES[i].parents, word))
            return &RULES[i];
    return NULL;
}

static void push(TmxReader *reader, Value key, Value value, bool is_listed) {
    if (!array_push(reader->pool->heap, &reader->entries, (Entry){key, value, is_listed}))
        reader->pool->failed = true;
}

static void push_text(TmxReader *reader, const char *lasting_key, Bytes text) {
    push(reader, value_of_text(bytes_of(lasting_key)), pool_text(reader->pool, text), false);
}

static void push_attributes(TmxReader *reader, const ElementRule *rule, const char **attributes) {
    if (rule->type)
        push_text(reader, "type", bytes_of(rule->type));
    for (; *attributes; attributes += 2) {
        Bytes name = bytes_of(attributes[0]);
        Bytes text = bytes_of(attributes[1]);
        if (rule->form != FORM_IMAGE)
            push(reader, pool_text(reader->pool, name), pool_text(reader->pool, text), false);
        else if (bytes_equal(name, "width"))
            push_text(reader, "imagewidth", text);
        else if (bytes_equal(name, "height"))
            push_text(reader, "imageheight", text);
    }
}

static void on_start(void *context, const char *tag, const char **attributes) {
    TmxReader *reader = context;
    if (reader->depth == MAX_DEPTH)
        refuse(reader, "<%s> is nested too deep", tag);
    if (reader->is_refused)
        return;
    OpenElement *parent = &reader->open[reader->depth];
    const ElementRule *rule = parent->rule ? rule_for(tag, parent->rule) : NULL;
    if (!rule && reader->depth == 0)
        refuse(reader, "<%s> opens no file of Tiled's", tag);
    else if (!rule && parent->rule && strcmp(parent->rule->tag, "object") == 0)
        refuse(reader, "<%s> is no known shape of an object", tag);
    parent->has_children = true;
    reader->open[++reader->depth] = (OpenElement){rule, reader->entries.count, false};
    reader->characters.size = 0;
    if (rule)
        push_attributes(reader, rule, attributes);
}

// Takes the entries that share the first one's key out of their lists.
static Value gather_list(ValuePool *pool, Entry *entries, size_t count) {
    const char *key = entries[0].key.via.str.ptr;
    Value list = pool_list(pool, count);
    for (size_t i = 0; i < count; i++) {
        if (entries[i].is_listed && strcmp(entries[i].key.via.str.ptr, key) == 0) {
            list_append(&list, entries[i].value);
            entries[i] = (Entry){0};
        }
    }
    return list;
}

static Value pop_map(TmxReader *reader, size_t first) {
    Value map = pool_map(reader->pool, reader->entries.count - first);
    for (size_t i = first; i < reader->entries.count && !reader->pool->failed; i++) {
        Entry entry = reader->entries.items[i];
        if (entry.is_listed)
            entry.value =
                gather_list(reader->pool, &reader->entries.items[i], reader->entries.count - i);
        if (entry.key.type != MSGPACK_OBJECT_NIL)
            map.via.map.ptr[map.via.map.size++] = (msgpack_object_kv){entry.key, entry.value};
    }
    reader->entries.count = first;
    return map;
}

static void on_end(void *context, const char *tag __attribute__((unused))) {
    TmxReader *reader = context;
    if (reader->is_refused)
        return;
    const OpenElement *element = &reader->open[reader->depth--];
    const ElementRule *rule = element->rule;
    if (rule && rule->text_key && !element->has_children && reader->characters.size > 0)
        push_text(reader, rule->text_key, output_bytes(&reader->characters));
    if (!rule || rule->form == FORM_WRAPPER)
        return;
    bool is_flag = rule->form == FORM_FLAG || rule->form == FORM_IMAGE;
    if (rule->form == FORM_FLAG)
        reader->entries.count = element->first_entry;
    Value value = is_flag ? value_of_bool(true) : pop_map(reader, element->first_entry);
    push(reader, value_of_text(bytes_of(rule->key)), value, rule->form == FORM_LISTED);
}

static void on_characters(void *context, const char *text, int size) {
    TmxReader *reader = context;
    output_raw(&reader->characters, text, (size_t)size);
}

static void on_doctype(void *context, const char *name,
                       const char *system_id __attribute__((unused)),
                       const char *public_id __attribute__((unused)), int has_internal_subset) {
    if (has_internal_subset)
        refuse(context, "<!DOCTYPE %s> declares entities or other markup, which is not read", name);
}

static void on_skipped_entity(void *context, const char *name,
                              int is_parameter __attribute__((unused))) {
    refuse(context, "the entity &%s; is not read", name);
}

static bool parse(TmxReader *reader, Bytes text) {
    XML_Parser parser = reader->parser;
    XML_SetUserData(parser, reader);
    XML_SetElementHandler(parser, on_start, on_end);
    XML_SetCharacterDataHandler(parser, on_characters);
    XML_SetStartDoctypeDeclHandler(parser, on_doctype);
    XML_SetSkippedEntityHandler(parser, on_skipped_entity);
    if (XML_Parse(parser, text.start, (int)text.size, true) == XML_STATUS_OK) {
        reader->pool->failed |= reader->characters.failed;
        return pool_check(reader->pool, reader->error);
    }
    if (!reader->is_refused)
        error_write(reader->error, ERROR_INVALID, "bad XML: %s",
                    XML_ErrorString(XML_GetErrorCode(parser)));
    return error_prefix(reader->error, "line %lu, column %lu: ", XML_GetCurrentLineNumber(parser),
                        XML_GetCurrentColumnNumber(parser) + 1);
}

bool tmx_read(Bytes text, const char *encoding, ValuePool *pool, Value *root, Error *error) {
    TmxReader reader = {
        .parser = XML_ParserCreate(encoding),
        .pool = pool,
        .error = error,
        .open = {{.rule = &(ElementRule){.tag = "root"}}},
        .characters.heap = pool->heap,
    };
    if (!reader.parser)
        return error_out_of_memory(error);
    bool read = parse(&reader, text);
    if (read)
        *root = reader.entries.items[0].value;
    XML_ParserFree(reader.parser);
    array_free(&reader.entries);
    output_free(&reader.characters);
    return read;
}
