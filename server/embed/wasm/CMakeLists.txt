# ledge.wasm: libledge and the libraries under it, in one module.
# Clang 14 moves a SIMD load past a store to the same place, and rays then miss.
if(CMAKE_C_COMPILER_VERSION VERSION_LESS 19)
  message(FATAL_ERROR "the module needs clang 19 or later; remove ${CMAKE_BINARY_DIR} and build again")
endif()

set(LEDGE_SOURCES ${CMAKE_BINARY_DIR}/sources CACHE PATH "What fetch_sources.sh has unpacked")
set(server ${PROJECT_SOURCE_DIR}/server)
set(lua ${LEDGE_SOURCES}/lua/src)
set(msgpack ${LEDGE_SOURCES}/msgpack)
set(zstd ${LEDGE_SOURCES}/zstd/lib)

# Headers that hold nothing of a platform's are taken from this machine.
set(headers ${CMAKE_CURRENT_BINARY_DIR}/include)
file(GLOB queue_header /usr/include/sys/queue.h /usr/include/*-linux-*/sys/queue.h)
list(GET queue_header 0 queue_header)
configure_file(${queue_header} ${headers}/sys/queue.h COPYONLY)
configure_file(/usr/include/xxhash.h ${headers}/xxhash.h COPYONLY)
set(MSGPACK_ENDIAN_BIG_BYTE 0)
set(MSGPACK_ENDIAN_LITTLE_BYTE 1)
configure_file(${msgpack}/cmake/sysdep.h.in ${headers}/msgpack/sysdep.h @ONLY)
configure_file(${msgpack}/cmake/pack_template.h.in ${headers}/msgpack/pack_template.h @ONLY)
# Lua includes these, and uses nothing from them here.
file(GENERATE OUTPUT ${headers}/setjmp.h CONTENT "")
file(GENERATE OUTPUT ${headers}/lua5.4-deb-multiarch.h CONTENT "")
# xxHash 0.8.3 takes any header of this name for an emulation of NEON, and clang's own is none.
file(GENERATE OUTPUT ${headers}/arm_neon.h CONTENT "")
add_compile_definitions(XXH_VECTOR=XXH_SCALAR)
include_directories(SYSTEM ${headers} ${headers}/msgpack ${msgpack}/include ${lua} ${zstd})

# Scripts get Ledge's own standard library, so Lua's is left out.
file(GLOB lua_sources ${lua}/l*.c)
list(FILTER lua_sources EXCLUDE REGEX "(lib|linit|lua|luac)\\.c$")
add_library(lua OBJECT ${lua_sources} ${lua}/lauxlib.c)
target_compile_options(lua PRIVATE -w -O2 -ftls-model=local-exec
                       -include ${CMAKE_CURRENT_SOURCE_DIR}/lua_port.h)

file(GLOB zstd_sources ${zstd}/common/*.c ${zstd}/compress/*.c ${zstd}/decompress/*.c)
add_library(zstd OBJECT ${zstd_sources})
target_compile_options(zstd PRIVATE -w -Oz)
target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0 ZSTD_NO_INTRINSICS
                           ZSTD_NO_INLINE ZSTD_STRIP_ERROR_STRINGS HUF_FORCE_DECOMPRESS_X1
                           ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT)

add_library(msgpack OBJECT ${msgpack}/src/objectc.c ${msgpack}/src/unpack.c ${msgpack}/src/zone.c)
target_compile_options(msgpack PRIVATE -w -O2)

set(modules base geometry world dynamics codec script sim recording room rpc embed)
list(TRANSFORM modules REPLACE ".+" "${server}/\\0/*.c" OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})
list(FILTER sources EXCLUDE REGEX "/(rpc/json/.*|rpc/auth/(jwt|token)\\.c|embed/environment\\.c)$")
add_executable(ledge ${sources} ${PROJECT_SOURCE_DIR}/protocol/framing/ledge_framing.c)
set_target_properties(ledge PROPERTIES SUFFIX .wasm)
target_include_directories(ledge PRIVATE ${server} ${PROJECT_SOURCE_DIR}/protocol/framing)
target_compile_definitions(ledge PRIVATE LANES_WASM LEDGE_VERSION="${PROJECT_VERSION}")
target_compile_options(ledge PRIVATE -O2 -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=)
# What a tick spends little time in is compiled for size.
string(JOIN "|" cold_paths recording/ room/ rpc/ embed/ sim/commands/ sim/snapshot/ sim/schedule
       dynamics/rules1/ geometry/shapes/polygon/ geometry/shapes/shape_def)
set(cold ${sources})
list(FILTER cold INCLUDE REGEX "/server/(${cold_paths})")
set_source_files_properties(${cold} ${lua}/lcode.c ${lua}/llex.c ${lua}/lparser.c ${lua}/ldebug.c
                            ${lua}/lgc.c ${lua}/lundump.c PROPERTIES COMPILE_OPTIONS -Oz)
target_link_libraries(ledge PRIVATE lua zstd msgpack)

set(exports ledge_open ledge_close ledge_send ledge_receive ledge_set_time ledge_deadline malloc)
list(TRANSFORM exports PREPEND LINKER:--export=)
# With the stack first, an overflow is a trap, and cannot overwrite data.
target_link_options(ledge PRIVATE -mexec-model=reactor ${exports}
                    LINKER:--stack-first,-z,stack-size=262144,--strip-all,--compress-relocations)
