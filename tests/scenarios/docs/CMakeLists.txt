# The C++ examples of the README and docs/, as PAGE-n. code_test.cpp fails if there is one that it does not run.
set(programs README-1 clones-1 embedded-broker-1 first-program-1)
set(examples ${programs} directory-1 event-loops-1 event-loops-2 messages-1 mqi-1 programming-1 programming-2
             programming-3 programming-4 programming-5 programming-6 programming-7 qt-1 qt-2 selectors-1)
list(TRANSFORM examples APPEND .inc)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*/*.md)
add_custom_command(OUTPUT ${examples}
    COMMAND awk -f ${CMAKE_CURRENT_SOURCE_DIR}/extract.awk ${pages}
    DEPENDS extract.awk ${pages} COMMENT "Taking the examples out of the manual" VERBATIM)
add_custom_target(docs_examples DEPENDS ${examples})

add_compile_definitions(ORCHARD_SOURCE="${PROJECT_SOURCE_DIR}")
orchard_suite(docs Orchard::broker orchard_test_support)
target_link_libraries(docs.code PRIVATE Orchard::qt)
# Users compile the examples without the exception that this project makes for its own code.
target_compile_options(docs.code PRIVATE -Wmissing-field-initializers)
target_compile_definitions(docs.code PRIVATE PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(docs.settings PRIVATE OpenSSL::Crypto)

foreach(program ${programs})
    add_executable(docs_${program} program.cpp)
    target_compile_definitions(docs_${program} PRIVATE EXAMPLE="${program}.inc")
    target_include_directories(docs_${program} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(docs_${program} PRIVATE Orchard::broker)
    set_target_properties(docs_${program} PROPERTIES OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    orchard_warnings(docs_${program})
    add_dependencies(docs_${program} docs_examples)
    add_dependencies(docs.code docs_${program})
endforeach()
