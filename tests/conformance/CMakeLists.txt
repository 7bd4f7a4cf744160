# The kit serves the scenarios too. tests/artemis/run.sh runs the same programs on the AMQP provider.
add_library(orchard_test_kit STATIC kit/artemis.cpp kit/kit.cpp kit/provider.cpp)
target_include_directories(orchard_test_kit PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(orchard_test_kit PUBLIC Orchard::jms Orchard::broker Qt6::Test
    PRIVATE orchard_net orchard_server orchard_test_support)
orchard_warnings(orchard_test_kit)

orchard_suite(conformance orchard_test_kit)

# The same programs on the other store.
get_property(programs DIRECTORY PROPERTY TESTS)
if(build_POSTGRES)
    foreach(program ${programs})
        add_test(NAME ${program}.postgres COMMAND ${program})
        get_test_property(${program} TIMEOUT timeout)
        set_tests_properties(${program}.postgres PROPERTIES TIMEOUT ${timeout} ENVIRONMENT ORCHARD_TEST_POSTGRES=1)
    endforeach()
endif()
