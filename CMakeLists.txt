cmake_minimum_required(VERSION 3.16)
project(ledge VERSION 2.0.0 DESCRIPTION "A deterministic 2D physics server" LANGUAGES C)

option(LEDGE_WERROR "Treat compiler warnings as errors" OFF)
option(LEDGE_FUZZ "Build the programs of tests/fuzz, which needs clang" OFF)
set(LEDGE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Assertions guard against our own bugs, so releases keep them.
string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
string(REPLACE "-DNDEBUG" "" CMAKE_C_FLAGS_RELWITHDEBINFO "${CMAKE_C_FLAGS_RELWITHDEBINFO}")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla)
if(LEDGE_WERROR)
  add_compile_options(-Werror)
endif()
if(LEDGE_SANITIZE)
  # GCC leaves this one out, and such a cast gives different bits on different processors.
  string(REPLACE undefined undefined,float-cast-overflow sanitizers ${LEDGE_SANITIZE})
  add_compile_options(-fsanitize=${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${sanitizers})
  add_compile_definitions(LEDGE_VALIDATE)
endif()
if(LEDGE_FUZZ)
  # The stack's depth varies with its address, and would make a seeded run vary too.
  add_compile_options(-fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth)
endif()

# A fused multiply-add rounds differently, and GCC's vectoriser makes them even with contraction off.
add_compile_options(-ffp-contract=off -fno-tree-vectorize -fno-tree-slp-vectorize -fno-math-errno)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  add_subdirectory(server/embed/wasm)
  return()
endif()

find_package(PkgConfig REQUIRED)
# The program and libledge are linked from the same objects.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_subdirectory(protocol/framing)
add_subdirectory(server)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(client-examples/c)
  add_subdirectory(tests)
endif()
