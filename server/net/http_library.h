// The linked HTTP parser. llhttp succeeded http-parser, and systems package one or the other.
#pragma once

#include "codec/value.h"

#ifdef LEDGE_HAS_LLHTTP
#include <llhttp.h>
typedef llhttp_t HttpParser;
typedef llhttp_type_t HttpMessageKind;
typedef llhttp_settings_t HttpCallbacks;
#else
#include <http_parser.h>
typedef http_parser HttpParser;
typedef enum http_parser_type HttpMessageKind;
typedef http_parser_settings HttpCallbacks;
#endif

// Parses `bytes` from their start. The callbacks find `context` in the parser's `data`. Returns one
// of the HPE_ codes, whose names both parsers share.
static inline int http_parse(HttpParser *parser, HttpMessageKind kind,
                             const HttpCallbacks *callbacks, void *context, Bytes bytes) {
#ifdef LEDGE_HAS_LLHTTP
    llhttp_init(parser, kind, callbacks);
#if LLHTTP_VERSION_MAJOR * 100 + LLHTTP_VERSION_MINOR >= 901
    // Takes bare line feeds, as older parsers do. A connection carries one request, so no other can
    // be smuggled behind it.
    llhttp_set_lenient_optional_cr_before_lf(parser, 1);
    llhttp_set_lenient_optional_lf_after_cr(parser, 1); // the request line needs both
#endif
    parser->data = context;
    llhttp_errno_t status = llhttp_execute(parser, bytes.start, bytes.size);
    return status == HPE_PAUSED_UPGRADE ? HPE_OK : (int)status;
#else
    http_parser_init(parser, kind);
    parser->data = context;
    http_parser_execute(parser, callbacks, bytes.start, bytes.size);
    return (int)HTTP_PARSER_ERRNO(parser);
#endif
}
