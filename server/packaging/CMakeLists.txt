# What `cmake --install` and `cpack` deliver.
include(GNUInstallDirs)

add_custom_command(OUTPUT ledge.1.gz DEPENDS ledge.1
                   COMMAND gzip -9n < ${CMAKE_CURRENT_SOURCE_DIR}/ledge.1 > ledge.1.gz VERBATIM)
add_custom_target(ledge_man_page DEPENDS ledge.1.gz)
# So that whoever has built the program can install.
add_dependencies(ledge ledge_man_page libledge)

install(TARGETS ledge)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ledge.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
# systemd looks under lib/, whatever the system calls its folder of libraries.
install(FILES ledge.service DESTINATION lib/systemd/system)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/client-examples/scenarios agones
        DESTINATION ${CMAKE_INSTALL_DATADIR}/ledge)
install(FILES ${PROJECT_SOURCE_DIR}/protocol/ledge.d.lua DESTINATION ${CMAKE_INSTALL_DATADIR}/ledge)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/protocol
        DESTINATION ${CMAKE_INSTALL_DOCDIR}
        FILES_MATCHING PATTERN *.md PATTERN *.png PATTERN *.json
        PATTERN framing EXCLUDE PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Ledge project" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "deterministic 2D physics server")
set(CPACK_PACKAGE_DESCRIPTION
    "Clients send sprites over TCP or WebSocket. Ledge runs the clock and sends back
contacts. The same calls give the same results, to the bit, on every machine.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/postinst
    ${CMAKE_CURRENT_SOURCE_DIR}/prerm ${CMAKE_CURRENT_SOURCE_DIR}/postrm
    ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
