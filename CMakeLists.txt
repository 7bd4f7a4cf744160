cmake_minimum_required(VERSION 3.25)

file(STRINGS api/include/orchard/version.hpp version REGEX "^#define")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS api/include/orchard/version.hpp)

set(outerVersion "${CMAKE_PROJECT_VERSION}")
project(Orchard VERSION ${version} LANGUAGES CXX
        DESCRIPTION "A JMS-style C++ client and a queue manager that speaks the MQ channel protocol")

# CMake would give this version to an enclosing project that has none.
if(NOT PROJECT_IS_TOP_LEVEL AND outerVersion STREQUAL "")
    foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
        unset(CMAKE_PROJECT_VERSION${part} CACHE)
    endforeach()
endif()

option(ORCHARD_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(ORCHARD_UNITY "Compile each folder as one unit, which is three times as fast" ON)
option(ORCHARD_FUZZ "Build the libFuzzer targets; see the fuzz preset" OFF)
option(ORCHARD_WERROR "Treat compiler warnings as errors" OFF)

# Rises when a built program would break, such as when a public struct gains a member.
set(ORCHARD_SOVERSION 1)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_UNITY_BUILD OFF)

if(PROJECT_IS_TOP_LEVEL)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
    set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
    if(NOT CMAKE_BUILD_TYPE)
        set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
    endif()
    find_program(CCACHE_PROGRAM ccache)
    if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
        set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
    endif()
endif()

include(.cmake/Modules.cmake)
include(.cmake/Parts.cmake)

set(testable OFF)
if(build_COMMAND AND build_QT)
    set(testable ${PROJECT_IS_TOP_LEVEL})
endif()
option(ORCHARD_TESTS "Build the tests and samples" ${testable})
if(ORCHARD_TESTS AND NOT (build_COMMAND AND build_QT))
    message(FATAL_ERROR "The tests need ORCHARD_COMMAND and ORCHARD_QT. Set ORCHARD_TESTS=OFF to do without.")
endif()

# An enclosing project builds only what it links to.
if(NOT PROJECT_IS_TOP_LEVEL AND NOT ORCHARD_INSTALL AND NOT ORCHARD_TESTS)
    set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

set(folders api jndi provider/wire provider/match provider/net provider/multicast provider/common provider/mq provider)
if(build_QT)
    list(APPEND folders api/qt)
endif()
if(build_BROKER)
    list(APPEND folders broker-sim/core broker-sim/queued broker-sim/store broker-sim/network broker-sim/admin broker-sim/server)
endif()
if(build_COMMAND)
    list(APPEND folders broker-sim/console broker-sim/cli)
endif()
foreach(folder ${folders})
    add_subdirectory(${folder})
endforeach()

if(ORCHARD_INSTALL)
    include(.cmake/Install.cmake)
    if(PROJECT_IS_TOP_LEVEL AND build_COMMAND AND build_QT)
        include(.cmake/Debian.cmake)
    endif()
endif()

if(ORCHARD_TESTS)
    enable_testing()
    add_subdirectory(samples)
    add_subdirectory(tests)
endif()

if(ORCHARD_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
