orchard_suite(client Orchard::broker orchard_test_support)
target_link_libraries(client.addresses PRIVATE orchard_net ${CMAKE_DL_LIBS})
target_link_libraries(client.frames PRIVATE orchard_net)

# Its 200 restarts take minutes under a sanitizer on a busy machine.
set_tests_properties(client.restart PROPERTIES TIMEOUT 1200 ENVIRONMENT QTEST_FUNCTION_TIMEOUT=1200000)
