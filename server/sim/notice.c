#include "sim/notice.h"

bool notices_add(NoticeArray *notices, Heap *heap, const Notice *notice, Error *error) {
    if (!array_push(heap, notices, *notice))
        return error_out_of_memory(error);
    if (notice->emit)
        command_retain(notice->emit);
    blob_retain(notice->text);
    return true;
}

void notices_roll_back(NoticeArray *notices, size_t count) {
    for (size_t i = count; i < notices->count; i++) {
        if (notices->items[i].kind == NOTICE_PRINT)
            notices->items[count++] = notices->items[i];
        else
            command_release(notices->items[i].emit);
    }
    notices->count = count;
}

void notices_clear(NoticeArray *notices) {
    for (size_t i = 0; i < notices->count; i++) {
        command_release(notices->items[i].emit);
        blob_release(notices->items[i].text);
    }
    notices->count = 0;
}
