pkg_check_modules(JANSSON IMPORTED_TARGET jansson)
if(NOT JANSSON_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS driver/*.c)
add_executable(ledge-bench EXCLUDE_FROM_ALL ${sources} engines/ledge.c engines/ledge_calls.c)
target_include_directories(ledge-bench PRIVATE . driver ../unit)
target_link_libraries(ledge-bench PRIVATE ledge_net PkgConfig::JANSSON)

# Each peer takes part if it is installed. CMAKE_PREFIX_PATH names other places to look.
find_library(CHIPMUNK_LIBRARY chipmunk)
find_path(CHIPMUNK_INCLUDE_DIR chipmunk/chipmunk.h)
if(CHIPMUNK_LIBRARY AND CHIPMUNK_INCLUDE_DIR)
  target_sources(ledge-bench PRIVATE engines/chipmunk.c)
  target_include_directories(ledge-bench SYSTEM PRIVATE ${CHIPMUNK_INCLUDE_DIR})
  target_link_libraries(ledge-bench PRIVATE ${CHIPMUNK_LIBRARY})
  target_compile_definitions(ledge-bench PRIVATE WITH_CHIPMUNK)
endif()

find_package(Threads)
find_package(box2d 3.2 CONFIG QUIET)
if(box2d_FOUND)
  target_sources(ledge-bench PRIVATE engines/box2d_calls.c engines/box2d_shape.c
                                     engines/box2d_tree.c engines/box2d_world.c)
  target_link_libraries(ledge-bench PRIVATE box2d::box2d Threads::Threads)
  target_compile_definitions(ledge-bench PRIVATE WITH_BOX2D)
endif()
