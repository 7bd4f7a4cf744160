# The kit serves the scenarios too. tests/artemis/run.sh runs the same programs on the AMQP provider.
add_library(orchard_test_kit STATIC kit/artemis.cpp kit/kit.cpp kit/provider.cpp)
target_include_directories(orchard_test_kit PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(orchard_test_kit PUBLIC Orchard::jms Orchard::broker Qt6::Test PRIVATE orchard_net orchard_server)
orchard_warnings(orchard_test_kit)

orchard_suite(conformance orchard_test_kit)
