# libledge. The linker first joins this module and what it needs of the others into one object, in
# which all but the functions of ledge.h are then made local. Both libraries are that object, so
# not even the static one has a name that could clash with a game's own.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(ledge_embed STATIC engine.c environment.c ram_disk.c)
target_link_libraries(ledge_embed PUBLIC ledge_rpc)
set_target_properties(ledge_embed PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/server)

set(modules rpc room recording sim script codec dynamics world geometry base framing)
list(TRANSFORM modules PREPEND ledge_)
list(TRANSFORM modules REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
add_custom_command(
  OUTPUT libledge.o
  COMMAND ${CMAKE_LINKER} -r -o joined.o $<TARGET_OBJECTS:ledge_embed> ${archives}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden joined.o libledge.o
  DEPENDS ledge_embed ${modules}
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(libledge_object DEPENDS libledge.o)

add_library(libledge_shared SHARED libledge.o)
add_library(libledge_static STATIC libledge.o)
add_custom_target(libledge DEPENDS libledge_shared libledge_static)
foreach(library libledge_shared libledge_static)
  add_dependencies(${library} libledge_object)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME ledge LINKER_LANGUAGE C
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}
                        ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>
                             $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${library} PRIVATE
                        ${MSGPACK_LINK_LIBRARIES} ${ZSTD_LINK_LIBRARIES} ${LUA_LINK_LIBRARIES} m)
endforeach()
# The number in the soname is that of ledge.h, and changes only if that breaks.
set_target_properties(libledge_shared PROPERTIES SOVERSION 1 EXPORT_NAME ledge)
set_target_properties(libledge_static PROPERTIES EXPORT_NAME ledge_static)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Ledge)
install(TARGETS libledge_shared libledge_static EXPORT Ledge)
install(FILES ledge.h TYPE INCLUDE)
install(EXPORT Ledge NAMESPACE Ledge:: FILE LedgeConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(LedgeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LedgeConfigVersion.cmake DESTINATION ${package_dir})

# Paths start from the file itself, so that it holds under any prefix.
file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(JOIN " " private_flags ${MSGPACK_LDFLAGS} ${ZSTD_LDFLAGS} ${LUA_LDFLAGS} -lm)
configure_file(ledge.pc.in ledge.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ledge.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
