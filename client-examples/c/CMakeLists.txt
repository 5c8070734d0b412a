cmake_minimum_required(VERSION 3.16)
project(ledge_c_example LANGUAGES C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)
# Version 6.0 gives its folder of headers without the prefix.
list(TRANSFORM MSGPACK_INCLUDE_DIRS PREPEND ${MSGPACK_PREFIX}/ REGEX "^[^/]")
set_property(TARGET PkgConfig::MSGPACK PROPERTY INTERFACE_INCLUDE_DIRECTORIES ${MSGPACK_INCLUDE_DIRS})
if(NOT TARGET ledge_framing)
  add_subdirectory(../../protocol/framing framing)
endif()

add_executable(ledge_c_example main.c client.c values.c)
target_link_libraries(ledge_c_example PRIVATE ledge_framing PkgConfig::LIBUV PkgConfig::MSGPACK)
