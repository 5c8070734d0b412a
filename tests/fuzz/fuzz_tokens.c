// Tokens. The input is tried as one, and then signed as a JWT's header, a newline and its claims.
#include "fuzz.h"

#include "rpc/auth/token.h"
#include "rpc/json/base64.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

static const char SECRET[] = FUZZ_SECRET;
static const double NOW_SECONDS = 1000;

static void add_base64_url(Output *token, Bytes bytes) {
    size_t start = token->size;
    base64_encode(bytes, token);
    while (token->size > start && token->bytes[token->size - 1] == '=')
        token->size--;
    for (uint8_t *at = token->bytes + start; at < token->bytes + token->size; at++)
        if (*at == '+' || *at == '/')
            *at = *at == '+' ? '-' : '_';
}

static Output sign(Bytes header, Bytes claims, Heap *heap) {
    Output token = {.heap = heap};
    output_reserve(&token, 1);
    add_base64_url(&token, header);
    output_raw(&token, ".", 1);
    add_base64_url(&token, claims);
    unsigned char mac[SHA256_DIGEST_LENGTH];
    HMAC(EVP_sha256(), SECRET, (int)strlen(SECRET), token.bytes, token.size, mac, NULL);
    output_raw(&token, ".", 1);
    add_base64_url(&token, (Bytes){(const char *)mac, sizeof mac});
    return token;
}

static bool is_accepted(Bytes token, Heap *heap) {
    Error error;
    AccountTable accounts = {.heap = heap};
    Rights *rights =
        rights_from_token(token, bytes_of(SECRET), bytes_of(token.size % 2 ? "game" : ""),
                          NOW_SECONDS, &accounts, &error);
    if (!rights) {
        check_error(&error);
        return false;
    }
    assert(rights_are_unlimited(rights) == bytes_equal(token, SECRET));
    rights_cover_room(rights, "match-1");
    allow_method(rights_allow(rights), "sprite.set", &error);
    rights_release(rights);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Heap heap = {.limit_bytes = FUZZ_MEMORY_BYTES};
    Bytes input = {(const char *)data, size};
    assert(is_accepted(input, &heap) == bytes_equal(input, SECRET));
    Output decoded = {.heap = &heap};
    base64_decode(input, &decoded, &(Error){0});
    output_free(&decoded);

    const char *newline = memchr(data, '\n', size);
    if (newline) {
        Bytes header = {input.start, (size_t)(newline - input.start)};
        Output token = sign(header, (Bytes){newline + 1, size - header.size - 1}, &heap);
        is_accepted(output_bytes(&token), &heap);
        output_free(&token);
    }
    assert(heap.used_bytes == 0);
    return 0;
}
