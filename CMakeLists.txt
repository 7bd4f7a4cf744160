cmake_minimum_required(VERSION 3.25)

file(STRINGS api/include/orchard/version.hpp version REGEX "^#define")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS api/include/orchard/version.hpp)

project(Orchard VERSION ${version} LANGUAGES CXX
        DESCRIPTION "A JMS-style C++ client and a queue manager that speaks the MQ channel protocol")

option(ORCHARD_TESTS "Build the tests and samples" ${PROJECT_IS_TOP_LEVEL})
option(ORCHARD_FUZZ "Build the libFuzzer targets; see the fuzz preset" OFF)
option(ORCHARD_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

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

include(GNUInstallDirs)
include(.cmake/Modules.cmake)

find_package(Threads REQUIRED)
find_package(Qt6 6.2 REQUIRED COMPONENTS Core)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)

foreach(folder api jndi provider/wire provider/match provider/net provider/multicast provider/common provider/mq provider
               api/qt broker-sim/core broker-sim/store broker-sim/network broker-sim/admin broker-sim/server
               broker-sim/console broker-sim/cli)
    add_subdirectory(${folder})
endforeach()

include(.cmake/Install.cmake)

if(ORCHARD_TESTS)
    enable_testing()
    add_subdirectory(samples)
    add_subdirectory(tests)
endif()

if(ORCHARD_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
