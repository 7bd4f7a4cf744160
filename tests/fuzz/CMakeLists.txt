include(../Internals.cmake)

# orchard_fuzzer(NAME [libs...]): the program fuzz.NAME, from targets/NAME.cpp. Without ORCHARD_FUZZ it is only
# compiled, by the target fuzz_sources, so that CI notices when it falls behind the code.
add_custom_target(fuzz_sources)
function(orchard_fuzzer name)
    if(ORCHARD_FUZZ)
        add_executable(fuzz.${name} targets/${name}.cpp)
    else()
        add_library(fuzz.${name} OBJECT targets/${name}.cpp)
    endif()
    add_dependencies(fuzz_sources fuzz.${name})
    target_include_directories(fuzz.${name} PRIVATE .)
    target_link_libraries(fuzz.${name} PRIVATE ${ARGN})
    target_link_options(fuzz.${name} PRIVATE -fsanitize=fuzzer)
    orchard_warnings(fuzz.${name})
endfunction()

orchard_fuzzer(selector orchard_match)
orchard_fuzzer(pcf orchard_admin orchard_queued)
orchard_fuzzer(mqsc orchard_admin orchard_queued)
orchard_fuzzer(datagram orchard_multicast)

# As an archive, the API gives a target only the objects that it uses, so none needs a provider.
add_library(fuzz_api STATIC $<TARGET_OBJECTS:orchard_api>)
target_include_directories(fuzz_api INTERFACE $<TARGET_PROPERTY:orchard_api,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(fuzz_api INTERFACE orchard_files)
orchard_fuzzer(uri fuzz_api)

orchard_fuzzer(directory $<TARGET_OBJECTS:orchard_jndi> fuzz_api)
target_include_directories(fuzz.directory PRIVATE ${PROJECT_SOURCE_DIR}/jndi/include)
add_dependencies(fuzz.directory orchard_jndi)

orchard_mapping(fuzz_mapping orchard_mq fuzz_api)
orchard_fuzzer(rfh2 fuzz_mapping orchard_core)
orchard_fuzzer(frame fuzz_mapping orchard_core)

orchard_fuzzer(replies Orchard::jms orchard_net orchard_wire)

orchard_fuzzer(segments orchard_server Qt6::Core)
orchard_look_inside(fuzz.segments orchard_server)

orchard_fuzzer(log orchard_store orchard_base SQLite::SQLite3)
orchard_look_inside(fuzz.log orchard_store)
