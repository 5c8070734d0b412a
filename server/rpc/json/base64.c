#include "rpc/json/base64.h"

#include <openssl/evp.h>

enum {
    // OpenSSL counts in ints and wants whole groups, so it is given a block at a time.
    BLOCK_BYTES = 768,
    BLOCK_CHARS = BLOCK_BYTES / 3 * 4,
};

void base64_encode(Bytes bytes, Output *text) {
    for (size_t at = 0; at < bytes.size; at += BLOCK_BYTES) {
        unsigned char chars[BLOCK_CHARS + 1];
        size_t size = bytes.size - at < BLOCK_BYTES ? bytes.size - at : BLOCK_BYTES;
        int count = EVP_EncodeBlock(chars, (const unsigned char *)bytes.start + at, (int)size);
        output_raw(text, chars, (size_t)count);
    }
}

static unsigned char standard_char(char character) {
    if (character == '-' || character == '_')
        return character == '-' ? '+' : '/';
    // OpenSSL would pass over these, and must refuse them instead.
    return character == '=' || character <= ' ' ? '!' : (unsigned char)character;
}

bool base64_decode(Bytes text, Output *bytes, Error *error) {
    for (int i = 0; i < 2 && text.size > 0 && text.start[text.size - 1] == '='; i++)
        text.size--;
    for (size_t at = 0; at < text.size; at += BLOCK_CHARS) {
        unsigned char chars[BLOCK_CHARS];
        unsigned char block[BLOCK_BYTES];
        size_t count = text.size - at < BLOCK_CHARS ? text.size - at : BLOCK_CHARS;
        size_t padded = (count + 3) / 4 * 4;
        for (size_t i = 0; i < padded; i++)
            chars[i] = i < count ? standard_char(text.start[at + i]) : 'A';
        if (count % 4 == 1 || EVP_DecodeBlock(block, chars, (int)padded) < 0)
            return error_set(error, ERROR_INVALID, "not valid base64");
        output_raw(bytes, block, count * 3 / 4);
    }
    return !bytes->failed || error_out_of_memory(error);
}
