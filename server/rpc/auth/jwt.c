#include "rpc/auth/jwt.h"

#include "rpc/json/base64.h"

#include <assert.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

enum {
    SIGNATURE_CHARS = 43, // SHA-256's 32 bytes in base64, without the padding
};

bool secrets_compare(Bytes a, Bytes b, bool *equal) {
    unsigned char digest_a[SHA256_DIGEST_LENGTH];
    unsigned char digest_b[SHA256_DIGEST_LENGTH];
    bool hashed = SHA256((const unsigned char *)a.start, a.size, digest_a) &&
                  SHA256((const unsigned char *)b.start, b.size, digest_b);
    *equal = hashed && CRYPTO_memcmp(digest_a, digest_b, sizeof digest_a) == 0;
    return hashed;
}

static bool refuse_as_unsigned(Error *error) {
    return error_set(error, ERROR_UNAUTHENTICATED,
                     "is neither the secret nor a JWT signed with it by HS256");
}

// Compares the base64 text, not the bytes that it decodes to, so that a token has one valid form.
static bool check_signature(Bytes content, Bytes signature, Bytes secret, Error *error) {
    unsigned char mac[SHA256_DIGEST_LENGTH];
    if (!HMAC(EVP_sha256(), secret.start, (int)secret.size, (const unsigned char *)content.start,
              content.size, mac, NULL))
        return error_out_of_memory(error);
    char expected[SIGNATURE_CHARS + 2];
    EVP_EncodeBlock((unsigned char *)expected, mac, sizeof mac);
    for (size_t i = 0; i < SIGNATURE_CHARS; i++)
        expected[i] = (char)(expected[i] + (expected[i] == '+') * ('-' - '+') +
                             (expected[i] == '/') * ('_' - '/'));
    return (signature.size == SIGNATURE_CHARS &&
            CRYPTO_memcmp(signature.start, expected, SIGNATURE_CHARS) == 0) ||
           refuse_as_unsigned(error);
}

// Takes the text before the first dot, and the dot, off `rest`.
static Bytes take_part(Bytes *rest) {
    const char *dot = rest->size > 0 ? memchr(rest->start, '.', rest->size) : NULL;
    Bytes part = {rest->start, dot ? (size_t)(dot - rest->start) : rest->size};
    *rest = dot ? (Bytes){dot + 1, rest->size - part.size - 1} : (Bytes){0};
    return part;
}

static bool read_part(Bytes part, Heap *heap, Document *document, Error *error) {
    Output text = {.heap = heap};
    bool read = base64_decode(part, &text, error) &&
                document_from_any_json(document, output_bytes(&text), heap, error);
    output_free(&text);
    return read;
}

Args jwt_members(const Value *object, const char *const *names, JwtMembers *members, Error *error) {
    if (object->type != MSGPACK_OBJECT_MAP)
        return args_open(object, error);
    Value chosen = {.type = MSGPACK_OBJECT_MAP, .via.map.ptr = members->pairs};
    for (; *names; names++) {
        // A second one is kept, so that args_take refuses the repetition.
        for (uint32_t i = 0, found = 0; i < object->via.map.size && found < 2; i++) {
            const msgpack_object_kv *pair = &object->via.map.ptr[i];
            if (!bytes_equal((Bytes){pair->key.via.str.ptr, pair->key.via.str.size}, *names))
                continue;
            assert(chosen.via.map.size < COUNT_OF(members->pairs));
            members->pairs[chosen.via.map.size++] = *pair;
            found++;
        }
    }
    return args_open(&chosen, error);
}

bool jwt_names_audience(const Value *aud, Bytes audience) {
    bool is_list = aud->type == MSGPACK_OBJECT_ARRAY;
    List names = is_list ? (List){aud->via.array.ptr, aud->via.array.size} : (List){aud, 1};
    for (const Value *name = names.items; names.count-- > 0; name++)
        if (name->type == MSGPACK_OBJECT_STR &&
            bytes_same((Bytes){name->via.str.ptr, name->via.str.size}, audience))
            return true;
    return false;
}

static bool check_header(Bytes part, Heap *heap, Error *error) {
    static const char *const algorithms[] = {"HS256", NULL};
    static const char *const names[] = {"alg", "crit", NULL};
    Document header;
    if (!read_part(part, heap, &header, error))
        return false;
    JwtMembers members;
    Args args = jwt_members(&header.value, names, &members, error);
    int algorithm;
    if (!args_choice(&args, "alg", algorithms, &algorithm))
        args_fail(&args, ERROR_INVALID, "alg", "must be HS256");
    if (args_has(&args, "crit"))
        args_fail(&args, ERROR_INVALID, "crit", "no extension is supported");
    document_free(&header);
    return !args.failed;
}

bool jwt_open(Bytes token, Bytes secret, Heap *heap, Document *claims, Error *error) {
    if (token.size == 0)
        return error_set(error, ERROR_UNAUTHENTICATED, "is required by this server");
    Bytes signature = token;
    Bytes header = take_part(&signature);
    Bytes payload = take_part(&signature);
    if (signature.size == 0)
        return refuse_as_unsigned(error);
    Bytes content = {token.start, token.size - signature.size - 1};
    return check_signature(content, signature, secret, error) &&
           check_header(header, heap, error) && read_part(payload, heap, claims, error);
}
