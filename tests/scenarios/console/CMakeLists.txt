add_library(console_fixture STATIC fixture.cpp)
target_link_libraries(console_fixture PUBLIC orchard_test_support orchard_net Qt6::Test)
orchard_warnings(console_fixture)

orchard_suite(console console_fixture orchard_faults OpenSSL::Crypto)
add_dependencies(console.operations faults.orchard)
target_compile_definitions(console.operations PRIVATE ORCHARD_ALERTS="${PROJECT_SOURCE_DIR}/samples/alerts.yml")
