# What `cmake --install` gives. All paths in it are relative, so the installed tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(packageDir ${CMAKE_INSTALL_LIBDIR}/cmake/Orchard)
set(docDir ${CMAKE_INSTALL_DATAROOTDIR}/doc/orchard)

# orchard_install_library(TARGET COMPONENT header-folders...): Orchard::COMPONENT.
# Each has an export file of its own, so that a user loads only those whose dependencies are there.
function(orchard_install_library target component)
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${component} INSTALL_RPATH $ORIGIN)
    install(TARGETS ${target} EXPORT orchard-${component} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
    install(EXPORT orchard-${component} NAMESPACE Orchard:: DESTINATION ${packageDir} FILE ${component}.cmake)
    foreach(folder ${ARGN})
        install(DIRECTORY ${folder}/orchard TYPE INCLUDE)
    endforeach()
endfunction()

orchard_install_library(orchard_jms jms api/include jndi/include)
if(build_BROKER)
    orchard_install_library(orchard_broker broker broker-sim/server/public)
endif()
if(build_QT)
    orchard_install_library(orchard_qt qt api/qt/include)
endif()

# The Debian packages whose code is compiled in. Boost's licence asks for no notice with compiled code.
set(notices nlohmann-json3-dev libfmt-dev)

if(build_COMMAND)
    file(RELATIVE_PATH binToLib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(orchard PROPERTIES INSTALL_RPATH $ORIGIN/${binToLib})
    install(TARGETS orchard)
    install(FILES broker-sim/cli/orchard.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
    install(FILES README.md DESTINATION ${docDir})
    install(DIRECTORY docs samples DESTINATION ${docDir} USE_SOURCE_PERMISSIONS)
    list(APPEND notices libcli11-dev libjs-chart.js)
endif()

foreach(package ${notices})
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${docDir}/notices RENAME ${package} OPTIONAL)
endforeach()

write_basic_package_version_file(OrchardConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES .cmake/OrchardConfig.cmake ${PROJECT_BINARY_DIR}/OrchardConfigVersion.cmake DESTINATION ${packageDir})

file(RELATIVE_PATH pcToInclude ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(.cmake/orchard.pc.in orchard.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/orchard.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Every install and cpack rewrites this. If `sudo cmake --install` made it, the builder's own would fail from then on.
if(PROJECT_IS_TOP_LEVEL AND NOT EXISTS ${PROJECT_BINARY_DIR}/install_manifest.txt)
    file(TOUCH ${PROJECT_BINARY_DIR}/install_manifest.txt)
endif()
