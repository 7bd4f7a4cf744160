find_package(Qt6 REQUIRED COMPONENTS Test)
include(Internals.cmake)

# orchard_suite(NAME [libs...]): one Qt Test program for each *_test.cpp of the current folder.
# The test is called NAME.<file>; the target NAME builds them all.
function(orchard_suite suite)
    file(GLOB files CONFIGURE_DEPENDS *_test.cpp)
    add_custom_target(${suite})
    foreach(file ${files})
        cmake_path(GET file STEM stem)
        string(REGEX REPLACE "_test$" "" stem ${stem})
        set(target ${suite}.${stem})
        set(moc ${CMAKE_CURRENT_BINARY_DIR}/${stem}_test.moc)
        qt_generate_moc(${file} ${moc})
        add_executable(${target} ${file} ${moc})
        target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
        target_link_libraries(${target} PRIVATE Qt6::Test ${ARGN})
        # Optimising test code costs more build time than it ever saves.
        target_compile_options(${target} PRIVATE -O0)
        set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
        # Qt would compile the absolute path in, and no other checkout could use the cached object.
        set_target_properties(${target} PROPERTIES QT_TESTCASE_BUILDDIR .)
        orchard_warnings(${target})
        add_dependencies(${suite} ${target})
        add_test(NAME ${target} COMMAND ${target})
        if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
            set_tests_properties(${target} PROPERTIES TIMEOUT 1200 ENVIRONMENT QTEST_FUNCTION_TIMEOUT=1200000)
        else()
            set_tests_properties(${target} PROPERTIES TIMEOUT 300)
        endif()
    endforeach()
endfunction()

add_subdirectory(support)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     unit/*/CMakeLists.txt conformance/CMakeLists.txt scenarios/*/CMakeLists.txt faults/CMakeLists.txt)
foreach(suite ${suites})
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()

add_subdirectory(artemis)
add_subdirectory(bench)
add_subdirectory(interop)

set(package ${CMAKE_CURRENT_SOURCE_DIR}/package)
add_test(NAME package.fetching COMMAND bash ${package}/fetching/check.sh)
if(ORCHARD_INSTALL)
    add_test(NAME package COMMAND bash ${package}/check.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
    set_tests_properties(package PROPERTIES TIMEOUT 300 RESOURCE_LOCK install ENVIRONMENT
        "CXX=${CMAKE_CXX_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
endif()
if(TARGET deb AND EXISTS /etc/debian_version)
    add_test(NAME package.deb COMMAND bash ${package}/deb.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(package.deb PROPERTIES TIMEOUT 300 RESOURCE_LOCK install)
endif()
