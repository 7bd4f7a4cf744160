# How each folder becomes a target.

function(orchard_warnings target)
    # g++ takes a source that a unit includes for a header, in which a file-local member type would be a mistake.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>
        -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ORCHARD_WERROR}>:-Werror>)
endfunction()

# orchard_sources(TARGET): adds src/ of the current folder.
# With ORCHARD_UNITY, each folder is compiled as one unit, so file-local names must differ within a folder.
function(orchard_sources target)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
    target_sources(${target} PRIVATE ${sources})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${ORCHARD_UNITY} UNITY_BUILD_MODE GROUP)
    foreach(source ${sources})
        cmake_path(GET source PARENT_PATH folder)
        string(MAKE_C_IDENTIFIER ${folder} unit)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    endforeach()
endfunction()

# orchard_optimise_for_size(TARGET): for code whose speed hardly matters. It then compiles a third faster.
function(orchard_optimise_for_size target)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
endfunction()

# orchard_module(NAME [OBJECT] [PUBLIC libs...] [PRIVATE libs...])
# Builds src/ of the current folder. Other targets see its include/ only by linking to it.
# OBJECT is for the parts of a shared library, whose exported symbols must all be kept.
function(orchard_module name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "OBJECT" "" "PUBLIC;PRIVATE")
    if(ARG_OBJECT)
        add_library(${name} OBJECT)
    else()
        add_library(${name} STATIC)
    endif()
    orchard_sources(${name})
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include PRIVATE src)
    target_link_libraries(${name} PUBLIC fmt::fmt ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    orchard_warnings(${name})
    # In a unit as large as a folder, g++ would use up its allowance for inlining before it came to the codec.
    target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=inline-unit-growth=100>)
    # g++ would copy a message descriptor with `rep movs`, which takes longer to start than memcpy() takes to finish.
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
        target_compile_options(${name} PRIVATE -mstringop-strategy=libcall)
    endif()
endfunction()
