# orchard_fuzzer(NAME [libs...]): the program fuzz.NAME, from targets/NAME.cpp.
function(orchard_fuzzer name)
    add_executable(fuzz.${name} targets/${name}.cpp)
    target_include_directories(fuzz.${name} PRIVATE .)
    target_link_libraries(fuzz.${name} PRIVATE ${ARGN})
    target_link_options(fuzz.${name} PRIVATE -fsanitize=fuzzer)
    orchard_warnings(fuzz.${name})
endfunction()

orchard_fuzzer(selector orchard_match)
orchard_fuzzer(pcf orchard_admin)
orchard_fuzzer(mqsc orchard_admin)

# As archives, the parts of the shared library give a target only the objects that it uses.
foreach(part api jndi mq)
    add_library(fuzz_${part} STATIC $<TARGET_OBJECTS:orchard_${part}>)
    target_link_libraries(fuzz_${part} INTERFACE $<$<NOT:$<STREQUAL:${part},api>>:fuzz_api>)
    target_include_directories(fuzz_${part} INTERFACE $<TARGET_PROPERTY:orchard_${part},INCLUDE_DIRECTORIES>)
endforeach()
orchard_fuzzer(uri fuzz_api)
orchard_fuzzer(rfh2 fuzz_mq orchard_core)
orchard_fuzzer(directory fuzz_jndi)

orchard_fuzzer(segments orchard_server Qt6::Core)
target_include_directories(fuzz.segments PRIVATE ${PROJECT_SOURCE_DIR}/broker-sim/server/src)
