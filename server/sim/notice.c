#include "sim/notice.h"

#include "codec/game_value.h"

static void add_failure(MapBuilder *map, const Notice *notice) {
    output_string(builder_key(map, "method"), notice->method);
    output_uint(builder_key(map, "code"), notice->error.code);
    output_string(builder_key(map, "message"), notice->error.message);
    if (notice->timer[0])
        output_string(builder_key(map, "timer"), notice->timer);
    if (notice->handler)
        output_string(builder_key(map, "handler"), notice->handler);
    if (notice->has_player)
        output_uint(builder_key(map, "player"), notice->player);
}

static void add_message(MapBuilder *map, const Notice *notice) {
    const Command *emit = notice->command;
    output_string(builder_key(map, "name"), emit->name);
    Output *out = builder_key(map, "data");
    if (emit->data)
        output_raw(out, emit->data->bytes, emit->data->size);
    else
        output_nil(out);
    output_uint(builder_key(map, "index"), notice->index);
    if (command_has(emit, "to"))
        output_uint(builder_key(map, "to"), (uint64_t)emit->player);
}

void notice_add_fields(MapBuilder *map, const Notice *notice) {
    switch (notice->kind) {
    case NOTICE_TIMER:
        output_string(builder_key(map, "name"), notice->timer);
        break;
    case NOTICE_FAILED:
        add_failure(map, notice);
        break;
    case NOTICE_MESSAGE:
        add_message(map, notice);
        break;
    case NOTICE_PRINT:
        output_text(builder_key(map, "text"), blob_bytes(notice->text));
        break;
    case NOTICE_PLAYER:
        output_uint(builder_key(map, "player"), notice->player);
        output_bool(builder_key(map, "present"), notice->is_present);
        break;
    case NOTICE_CALL:
        output_string(builder_key(map, "method"), command_method(notice->command->kind));
        command_write(builder_key(map, "args"), notice->command);
        break;
    }
}

void notice_write(Output *out, const Notice *notice) {
    static const char *const event_names[] = {
        [NOTICE_TIMER] = "timer", [NOTICE_FAILED] = "error",   [NOTICE_MESSAGE] = "message",
        [NOTICE_PRINT] = "print", [NOTICE_PLAYER] = "players", [NOTICE_CALL] = "call"};
    MapBuilder map = builder_map(out);
    output_string(builder_key(&map, "event"), event_names[notice->kind]);
    notice_add_fields(&map, notice);
    builder_close(&map);
}

bool notices_add(NoticeArray *notices, Heap *heap, const Notice *notice, Error *error) {
    if (!array_push(heap, notices, *notice))
        return error_out_of_memory(error);
    if (notice->command)
        command_retain(notice->command);
    blob_retain(notice->text);
    return true;
}

void notices_roll_back(NoticeArray *notices, size_t count) {
    for (size_t i = count; i < notices->count; i++) {
        if (notices->items[i].kind == NOTICE_PRINT)
            notices->items[count++] = notices->items[i];
        else
            command_release(notices->items[i].command);
    }
    notices->count = count;
}

void notices_clear(NoticeArray *notices) {
    for (size_t i = 0; i < notices->count; i++) {
        command_release(notices->items[i].command);
        blob_release(notices->items[i].text);
    }
    notices->count = 0;
}
