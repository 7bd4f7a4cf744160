# How each folder becomes a target.

function(orchard_warnings target)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${ORCHARD_WERROR}>:-Werror>)
endfunction()

# orchard_module(NAME [OBJECT] [PUBLIC libs...] [PRIVATE libs...])
# Builds src/ of the current folder. Other targets see its include/ only by linking to it.
# OBJECT is for the parts of a shared library, whose exported symbols must all be kept.
function(orchard_module name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "OBJECT" "" "PUBLIC;PRIVATE")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
    if(ARG_OBJECT)
        add_library(${name} OBJECT ${sources})
    else()
        add_library(${name} STATIC ${sources})
    endif()
    target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/include PRIVATE src)
    target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
    orchard_warnings(${name})
    # g++ would copy a message descriptor with `rep movs`, which takes longer to start than memcpy() takes to finish.
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
        target_compile_options(${name} PRIVATE -mstringop-strategy=libcall)
    endif()
endfunction()
