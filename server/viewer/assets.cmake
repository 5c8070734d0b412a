# Builds the files of this folder into the program, which serves them under --http.
option(LEDGE_VIEWER_ENGINE "Give the viewer ledge.wasm, which './dev build local' makes" OFF)

set(viewer ${CMAKE_CURRENT_LIST_DIR})
file(GLOB_RECURSE names CONFIGURE_DEPENDS RELATIVE ${viewer}
     ${viewer}/*.html ${viewer}/*.js ${viewer}/*.css ${viewer}/*.svg)
list(TRANSFORM names PREPEND ${viewer}/ OUTPUT_VARIABLE paths)

set(client ${PROJECT_SOURCE_DIR}/client-examples/typescript)
set(msgpack ${client}/node_modules/@msgpack/msgpack)
if(LEDGE_VIEWER_ENGINE AND EXISTS ${client}/dist/ledge.wasm AND EXISTS ${msgpack})
  # The copies change only when their contents do, though each run of tsc writes the originals.
  set(copies ${CMAKE_CURRENT_BINARY_DIR}/viewer)
  file(GLOB_RECURSE modules RELATIVE ${client}/dist ${client}/dist/*.js)
  foreach(name ${modules})
    # A worker has no import map, so the package's name must become a path.
    file(READ ${client}/dist/${name} text)
    string(REPLACE "\"@msgpack/msgpack\"" "\"../msgpack/index.mjs\"" text "${text}")
    file(WRITE ${copies}/rewritten "${text}")
    execute_process(COMMAND ${CMAKE_COMMAND} -E copy_if_different ${copies}/rewritten
                            ${copies}/engine/client/${name})
    list(APPEND names engine/client/${name})
    list(APPEND paths ${copies}/engine/client/${name})
  endforeach()
  file(GLOB_RECURSE modules RELATIVE ${msgpack}/dist.esm ${msgpack}/dist.esm/*.mjs)
  foreach(name ${modules})
    list(APPEND names engine/msgpack/${name})
    list(APPEND paths ${msgpack}/dist.esm/${name})
  endforeach()
  list(APPEND names engine/msgpack/LICENSE engine/client/ledge.wasm)
  list(APPEND paths ${msgpack}/LICENSE ${client}/dist/ledge.wasm)
endif()

set(embed ${PROJECT_SOURCE_DIR}/server/net/embed_assets.cmake)
add_custom_command(
  OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} "-DNAMES=${names}" "-DPATHS=${paths}" -DOUTPUT=assets.c -P ${embed}
  DEPENDS ${embed} ${paths}
  VERBATIM)
target_sources(ledge_net PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.c)
