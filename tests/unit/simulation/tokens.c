#include "simulation/tokens.h"

#include "rpc/json/base64.h"
#include "rpc/methods.h"

#include <openssl/hmac.h>
#include <openssl/sha.h>

static void add_jwt_part(Output *token, Bytes part) {
    size_t at = token->size;
    base64_encode(part, token);
    for (; at < token->size && token->bytes[at] != '='; at++)
        token->bytes[at] = token->bytes[at] == '+'   ? '-'
                           : token->bytes[at] == '/' ? '_'
                                                     : token->bytes[at];
    token->size = at;
}

void add_jwt(Output *pairs, const char *claims) {
    output_format(pairs, "'");
    size_t start = pairs->size;
    add_jwt_part(pairs, bytes_of("{\"alg\": \"HS256\"}"));
    output_format(pairs, ".");
    add_jwt_part(pairs, bytes_of(claims));
    unsigned char signature[SHA256_DIGEST_LENGTH];
    HMAC(EVP_sha256(), HARNESS_SECRET, (int)strlen(HARNESS_SECRET), pairs->bytes + start,
         pairs->size - start, signature, NULL);
    output_format(pairs, ".");
    add_jwt_part(pairs, (Bytes){(const char *)signature, sizeof signature});
    output_format(pairs, "'");
}

void call_for_token(Client *client) {
    Output claims = {.heap = &test_heap};
    output_format(&claims, "{\"sub\": %d, \"exp\": 4e9, \"rooms\": [\"*\"], \"allow\": [",
                  client->number);
    for (size_t i = 0; i < METHOD_COUNT; i++)
        output_format(&claims, "%s\"%s\"", i > 0 ? ", " : "", METHODS[i].name);
    output_raw(&claims, "]}", sizeof "]}");
    Output token = {.heap = &test_heap};
    add_jwt(&token, (const char *)claims.bytes);
    client_ask(client, (Request){.method = "hello", .room = NO_ROOM}, "'token': %.*s",
               (int)token.size, (const char *)token.bytes);
    output_free(&claims);
    output_free(&token);
}

void call_greedily(Harness *harness, Client *client) {
    Random *random = &harness->random;
    int room = (int)random_below(random, ROOM_COUNT);
    uint32_t pick = random_below(random, 8);
    if (pick == 0) {
        for (int i = 0; i < 20; i++)
            client_ask(client, (Request){.method = "room.snapshot", .room = room}, "%s", "");
        client->is_stalled = true;
        return;
    }
    Output sprites = {.heap = &test_heap};
    for (uint32_t count = 8U << random_below(random, 9); count > 0; count--)
        output_format(&sprites, "{'id': 7}%s", count > 1 ? ", " : "");
    output_raw(&sprites, "", 1);
    if (pick < 3)
        client_ask(client, (Request){.method = "timer.set", .room = room},
                   "'name': 'hoard%u', 'every': 1e9, 'calls': [['sprite.set', {'sprites': [%s]}]]",
                   random_below(random, 100), (const char *)sprites.bytes);
    else
        client_ask(client, (Request){.method = "sprite.set", .room = room},
                   "'at': 1e12, 'sprites': [%s]", (const char *)sprites.bytes);
    output_free(&sprites);
}
