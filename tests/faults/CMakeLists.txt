orchard_module(orchard_faults PUBLIC orchard_store orchard_test_support PRIVATE SQLite::SQLite3 ZLIB::ZLIB)
orchard_suite(faults orchard_faults orchard_net orchard_wire)

# The `orchard` command, from the same objects, with a simulated disk beneath it.
add_executable(faults.orchard programs/disk_console.cpp $<TARGET_OBJECTS:orchard>)
get_target_property(commandLibraries orchard LINK_LIBRARIES)
target_link_libraries(faults.orchard PRIVATE orchard_faults ${commandLibraries})

add_executable(faults.actor programs/actor.cpp)
target_link_libraries(faults.actor PRIVATE Orchard::jms)

foreach(program faults.orchard faults.actor)
    set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_compile_options(${program} PRIVATE -O0)
    orchard_warnings(${program})
    add_dependencies(faults.fault_run ${program})
    add_dependencies(faults.takeover ${program})
endforeach()
add_dependencies(faults.broker_faults faults.orchard)
add_dependencies(faults.neighbours faults.orchard)

# It moves gigabytes, which takes minutes under a sanitizer on a busy machine.
set_tests_properties(faults.memory PROPERTIES TIMEOUT 1200)

if(NOT build_POSTGRES)
    set_tests_properties(faults.takeover PROPERTIES DISABLED ON)
endif()
