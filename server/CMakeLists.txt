pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
# msgpack-c changed its name at version 6.
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
# Version 6.0 gives its folder of headers without the prefix.
list(TRANSFORM MSGPACK_INCLUDE_DIRS PREPEND ${MSGPACK_PREFIX}/ REGEX "^[^/]")
set_property(TARGET PkgConfig::MSGPACK PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${MSGPACK_INCLUDE_DIRS})
pkg_check_modules(YAJL REQUIRED IMPORTED_TARGET yajl)
pkg_search_module(LUA REQUIRED IMPORTED_TARGET GLOBAL lua5.4 lua-5.4 lua54 lua>=5.4)
pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
pkg_check_modules(UV REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(LLHTTP QUIET IMPORTED_TARGET libllhttp)
find_library(WSLAY_LIBRARY wslay REQUIRED)
find_package(Threads REQUIRED)

set(backends plain)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|amd64|AMD64)$")
  list(APPEND backends sse2 avx2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  list(APPEND backends neon)
endif()

# The files in a module's kernels/ folders are compiled once for each vector back end.
function(ledge_kernels name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources INCLUDE REGEX "/kernels/[^/]*$")
  foreach(backend ${backends})
    set(target ledge_${name}_${backend})
    string(TOUPPER LANES_${backend} define)
    add_library(${target} OBJECT ${sources})
    target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE ${define})
    target_compile_options(${target} PRIVATE $<$<STREQUAL:${backend},avx2>:-mavx2>)
    target_sources(ledge_${name} PRIVATE $<TARGET_OBJECTS:${target}>)
  endforeach()
endfunction()

# One library for each module, linked to what that module may use.
function(ledge_module name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/main\\.c$|/kernels/[^/]*$")
  add_library(ledge_${name} STATIC ${sources})
  target_include_directories(ledge_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(ledge_${name} PUBLIC ${ARGN})
endfunction()

ledge_module(base PkgConfig::XXHASH m)
ledge_module(geometry ledge_base)
ledge_module(world ledge_geometry)
ledge_kernels(world)
ledge_module(dynamics ledge_world)
ledge_kernels(dynamics)
ledge_module(codec ledge_world PkgConfig::MSGPACK ledge_framing)
ledge_module(script ledge_codec)
target_link_libraries(ledge_script PRIVATE PkgConfig::LUA)
ledge_module(sim ledge_dynamics ledge_script)
ledge_module(recording ledge_sim PkgConfig::ZSTD)
ledge_module(room ledge_recording)
ledge_module(rpc ledge_room PkgConfig::YAJL PkgConfig::CRYPTO)
target_compile_definitions(ledge_rpc PUBLIC LEDGE_VERSION="${PROJECT_VERSION}")

add_subdirectory(embed)

ledge_module(net ledge_rpc PkgConfig::UV ${WSLAY_LIBRARY} Threads::Threads)
target_compile_definitions(ledge_net PRIVATE _GNU_SOURCE)
if(LLHTTP_FOUND)
  target_compile_definitions(ledge_net PRIVATE LEDGE_HAS_LLHTTP)
  target_link_libraries(ledge_net PRIVATE PkgConfig::LLHTTP)
else()
  find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)
  target_link_libraries(ledge_net PRIVATE ${HTTP_PARSER_LIBRARY})
endif()

# The files of viewer/ are built into the program, and served under --http.
set(viewer ${CMAKE_CURRENT_SOURCE_DIR}/viewer)
file(GLOB_RECURSE assets CONFIGURE_DEPENDS RELATIVE ${viewer}
     ${viewer}/*.html ${viewer}/*.js ${viewer}/*.css ${viewer}/*.svg)
list(TRANSFORM assets PREPEND ${viewer}/ OUTPUT_VARIABLE asset_paths)
add_custom_command(
  OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${viewer} "-DFILES=${assets}" -DOUTPUT=assets.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/net/embed_assets.cmake
  DEPENDS net/embed_assets.cmake ${asset_paths}
  VERBATIM)
target_sources(ledge_net PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.c)

pkg_check_modules(EXPAT REQUIRED IMPORTED_TARGET expat)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
ledge_module(cli ledge_net PkgConfig::EXPAT PkgConfig::ZLIB)
target_compile_definitions(ledge_cli PRIVATE _GNU_SOURCE)
add_executable(ledge cli/main.c)
target_compile_definitions(ledge PRIVATE _GNU_SOURCE)
target_link_libraries(ledge PRIVATE ledge_cli)

add_subdirectory(packaging)
