pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
# msgpack-c changed its name at version 6.
pkg_search_module(MSGPACK REQUIRED IMPORTED_TARGET msgpack-c msgpack)

# One library for each folder, linked to what that folder may use.
function(ledge_module name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(ledge_${name} STATIC ${sources})
  target_include_directories(ledge_${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(ledge_${name} PUBLIC ${ARGN})
endfunction()

ledge_module(base PkgConfig::XXHASH m)
ledge_module(geometry ledge_base)
ledge_module(sim ledge_geometry PkgConfig::MSGPACK ledge_framing)
ledge_module(recording ledge_sim PkgConfig::ZSTD)
