add_library(multicast_fixture STATIC fixture.cpp)
target_link_libraries(multicast_fixture PUBLIC orchard_test_support Orchard::broker Qt6::Test)
orchard_warnings(multicast_fixture)

orchard_suite(multicast multicast_fixture orchard_multicast)
target_compile_definitions(multicast.outage PRIVATE
    ORCHARD_BUILD="${PROJECT_BINARY_DIR}" ORCHARD_SAMPLES="${PROJECT_SOURCE_DIR}/samples")
add_dependencies(multicast.outage sample_ticker)
