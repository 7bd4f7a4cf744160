# The kit serves the scenarios too. tests/artemis/run.sh runs the same programs on the AMQP provider.
add_library(orchard_test_kit STATIC kit/artemis.cpp kit/kit.cpp kit/provider.cpp)
target_include_directories(orchard_test_kit PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(orchard_test_kit PUBLIC Orchard::jms Orchard::broker Qt6::Test
    PRIVATE orchard_net orchard_server orchard_test_support)
orchard_warnings(orchard_test_kit)

orchard_suite(conformance orchard_test_kit)
target_link_libraries(conformance.outage PRIVATE orchard_test_support)

# The same programs in the client's other dialect, and on the other store.
set(variants standard)
if(build_POSTGRES)
    list(APPEND variants postgres)
endif()
get_property(programs DIRECTORY PROPERTY TESTS)
foreach(variant ${variants})
    string(TOUPPER ORCHARD_TEST_${variant} variable)
    foreach(program ${programs})
        add_test(NAME ${program}.${variant} COMMAND ${program})
        get_test_property(${program} TIMEOUT timeout)
        set_tests_properties(${program}.${variant} PROPERTIES TIMEOUT ${timeout} ENVIRONMENT ${variable}=1)
    endforeach()
endforeach()
