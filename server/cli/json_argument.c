#include "cli/json_argument.h"

#include "cli/file_references.h"
#include "cli/input.h"
#include "cli/lenient_json.h"

#include <ctype.h>
#include <unistd.h>

enum {
    FILE_MAX_BYTES = 1 << 30,
};

// NULL if the argument is the text itself. Where words are taken, one that could be a method or an
// id never names a file: a stranger's upload could have that name.
static const char *path_of(const char *argument, bool takes_words) {
    if (argument[0] == '@')
        return argument + 1;
    if (strcmp(argument, "-") == 0)
        return argument;
    bool could_be_path = !takes_words || strchr(argument, '/') || strstr(argument, ".json");
    bool is_json = argument[0] == '{' || argument[0] == '[';
    return could_be_path && !is_json && access(argument, F_OK) == 0 ? argument : NULL;
}

static bool read_source(const char *argument, const char *path, Output *source, Error *error) {
    if (path)
        return input_read_file(path, FILE_MAX_BYTES, source, error);
    output_raw(source, argument, strlen(argument));
    return !source->failed || error_out_of_memory(error);
}

static bool finish(Document *document, bool is_read, const char *path, Error *error) {
    if (!is_read)
        return error_prefix(error, "%s: ",
                            !path                    ? "JSON"
                            : strcmp(path, "-") == 0 ? "standard input"
                                                     : path);
    if (file_references_fill_in(document, path ? path : "", error))
        return true;
    document_free(document);
    return false;
}

bool json_argument_read(Document *document, const char *argument, Heap *heap, Error *error) {
    const char *path = path_of(argument, false);
    if (!path && !strchr(argument, '{'))
        return error_set(error, ERROR_INVALID,
                         "expected a file, or JSON such as '{\"room\": \"a\"}', not \"%s\"",
                         bytes_excerpt(bytes_of(argument)).text);
    Output source = {.heap = heap};
    bool read =
        read_source(argument, path, &source, error) &&
        finish(document, document_from_lenient_json(document, output_bytes(&source), heap, error),
               path, error);
    output_free(&source);
    return read;
}

static bool is_one_of(char character, const char *set) {
    return character != '\0' && strchr(set, character);
}

// Words, JSON values and JSON lists, with commas between, all become one JSON list.
static void write_as_one_list(Output *json, Bytes text) {
    int map_depth = 0;
    output_raw(json, "[", 1);
    for (size_t at = 0, end; at < text.size; at = end) {
        char first = text.start[at];
        map_depth += (first == '{') - (first == '}');
        end = first == '"' ? json_skip_string(text, at) : at + 1;
        end = end < text.size ? end : text.size;
        bool is_word = map_depth == 0 && isalpha((unsigned char)first);
        while (is_word && end < text.size && !is_one_of(text.start[end], "], \t\n"))
            end++;
        if (is_word)
            json_write_text(json, (Bytes){text.start + at, end - at});
        else if (map_depth == 0 && is_one_of(first, "[]"))
            output_raw(json, " ", 1);
        else
            output_raw(json, text.start + at, end - at);
    }
    output_raw(json, "]", 1);
}

// Plain JSON is tried first, and a mistake is reported against that, unless it opens with a word.
static bool read_list(Document *document, Bytes source, Heap *heap, Error *error) {
    if (document_from_lenient_json(document, source, heap, error))
        return true;
    Output text = {.heap = heap};
    Output json = {.heap = heap};
    bool read = lenient_json_make_strict(source, &text, error);
    size_t start = 0;
    while (start < text.size && isspace(text.bytes[start]))
        start++;
    if (read && start == text.size) // otherwise --allow "$UNSET" would look like a choice
        read = error_set(error, ERROR_INVALID, "the list is empty");
    bool has_words = read && isalnum(text.bytes[start]);
    write_as_one_list(&json, output_bytes(&text));
    read = read && (!json.failed || error_out_of_memory(error)) &&
           document_from_lenient_json(document, output_bytes(&json), heap,
                                      has_words ? error : &(Error){0});
    output_free(&text);
    output_free(&json);
    return read;
}

bool json_argument_read_items(const char *argument, Output *items, size_t *count, Error *error) {
    const char *path = path_of(argument, true);
    Output source = {.heap = items->heap};
    Document document;
    bool read = read_source(argument, path, &source, error) &&
                finish(&document, read_list(&document, output_bytes(&source), items->heap, error),
                       path, error);
    output_free(&source);
    if (!read)
        return false;
    const Value *value = &document.value;
    List list = value->type == MSGPACK_OBJECT_ARRAY
                    ? (List){value->via.array.ptr, value->via.array.size}
                    : (List){value, 1};
    for (uint32_t i = 0; i < list.count; i++)
        output_value(items, &list.items[i]);
    *count += list.count;
    document_free(&document);
    return true;
}
