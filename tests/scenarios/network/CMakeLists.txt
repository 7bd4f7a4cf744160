# Commands go through the client of `orchard mqsc`, in the test's own process, because status is polled.
add_library(network_fixture STATIC fixture.cpp)
target_link_libraries(network_fixture PUBLIC orchard_test_support PRIVATE orchard_mqsc_client)
target_compile_options(network_fixture PRIVATE -O0)
orchard_warnings(network_fixture)

orchard_suite(network network_fixture)
target_link_libraries(network.crossing PRIVATE orchard_faults orchard_net OpenSSL::Crypto)
target_link_libraries(network.guards PRIVATE orchard_faults)
target_compile_definitions(network.cluster PRIVATE CLUSTER_SAMPLE="${PROJECT_SOURCE_DIR}/samples/cluster.sh")
add_dependencies(network.crossing faults.orchard)
target_link_libraries(network.queued PRIVATE orchard_wire)
