// wslay would copy each message whole, into memory that no limit counts. So data frames are written
// here, a piece at a time, while the packet stays in the session's queue. A binary message is one
// frame. The length of a text message is not known beforehand, so a long one is fragmented.
#include "net/transport/websocket_writer.h"

#include <assert.h>
#include <wslay/wslay.h>

// From RFC 6455, section 5.2.
enum {
    FINAL_FRAGMENT = 0x80,
    LENGTH_IN_2_BYTES = 126,
    LENGTH_IN_8_BYTES = 127,
};

static void write_header(Output *out, int opcode, bool is_final, uint64_t length) {
    size_t length_bytes = length < LENGTH_IN_2_BYTES ? 0 : length <= UINT16_MAX ? 2 : 8;
    uint8_t header[10] = {(uint8_t)(opcode | (is_final ? FINAL_FRAGMENT : 0)), (uint8_t)length};
    if (length_bytes > 0)
        header[1] = length_bytes == 2 ? LENGTH_IN_2_BYTES : LENGTH_IN_8_BYTES;
    for (size_t i = length_bytes; i > 0; i--, length >>= 8)
        header[1 + i] = (uint8_t)length;
    output_raw(out, header, 2 + length_bytes);
}

void websocket_writer_close(WebSocketWriter *writer, uint16_t code) {
    if (writer->is_closing)
        return;
    writer->is_closing = true;
    write_header(&writer->control, WSLAY_CONNECTION_CLOSE, true, sizeof code);
    output_raw(&writer->control, (uint8_t[]){code >> 8, code & 0xff}, sizeof code);
}

// Both of these return true at the end of the message.
static bool write_binary(WebSocketWriter *writer, const Packet *packet, Output *out,
                         size_t max_bytes) {
    if (!writer->has_begun) {
        write_header(out, WSLAY_BINARY_FRAME, true, packet->size);
        writer->sent_bytes = 0;
    }
    assert(writer->sent_bytes < packet->size);
    size_t left = packet->size - writer->sent_bytes;
    size_t size = left < max_bytes ? left : max_bytes;
    output_raw(out, packet->bytes + writer->sent_bytes, size);
    writer->sent_bytes += size;
    return size == left;
}

static bool write_text(WebSocketWriter *writer, const Packet *packet, Output *out,
                       size_t max_bytes) {
    if (!writer->has_begun)
        writer->json = (JsonStream){.msgpack = {(const char *)packet->bytes, packet->size}};
    Output text = {.heap = out->heap};
    bool is_done = json_stream_write(&writer->json, &text, max_bytes);
    write_header(out, writer->has_begun ? WSLAY_CONTINUATION_FRAME : WSLAY_TEXT_FRAME, is_done,
                 text.size);
    output_raw(out, text.bytes, text.size);
    out->failed |= text.failed;
    output_free(&text);
    return is_done;
}

bool websocket_writer_fill(WebSocketWriter *writer, Session *session, bool as_text, Output *out,
                           size_t until_size) {
    while (out->size < until_size && !out->failed) {
        const Packet *packet = session_output(session);
        if (!packet && session_state(session) == SESSION_FINISHED)
            websocket_writer_close(writer, WSLAY_CODE_POLICY_VIOLATION);
        bool is_in_frame = writer->has_begun && !writer->is_text;
        if (!is_in_frame) {
            out->failed |= writer->control.failed;
            output_raw(out, writer->control.bytes, writer->control.size);
            output_free(&writer->control);
            if (writer->is_closing || !packet)
                return writer->is_closing;
        }
        assert(packet);
        if (!writer->has_begun)
            writer->is_text = as_text;
        writer->has_begun = writer->is_text ? !write_text(writer, packet, out, until_size)
                                            : !write_binary(writer, packet, out, until_size);
        if (!writer->has_begun)
            session_output_sent(session);
    }
    return false;
}
