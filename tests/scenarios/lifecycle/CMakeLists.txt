orchard_suite(lifecycle orchard_test_kit)

add_executable(lifecycle_leaver leaver.cpp)
target_link_libraries(lifecycle_leaver PRIVATE Orchard::jms Orchard::broker Threads::Threads)
orchard_warnings(lifecycle_leaver)
target_link_libraries(lifecycle.exit PRIVATE orchard_test_support)
target_link_libraries(lifecycle.log PRIVATE orchard_test_support)
target_compile_definitions(lifecycle.exit PRIVATE LEAVER="$<TARGET_FILE:lifecycle_leaver>")
add_dependencies(lifecycle.exit lifecycle_leaver)

add_executable(lifecycle_forker forker.cpp)
target_link_libraries(lifecycle_forker PRIVATE Orchard::jms Orchard::broker Threads::Threads)
orchard_warnings(lifecycle_forker)
target_compile_definitions(lifecycle.exit PRIVATE FORKER="$<TARGET_FILE:lifecycle_forker>")
add_dependencies(lifecycle.exit lifecycle_forker)

# Its 1,440 connections take minutes under a sanitizer on a busy machine. Each step has a deadline of its own.
set_tests_properties(lifecycle.closing PROPERTIES TIMEOUT 1200 ENVIRONMENT QTEST_FUNCTION_TIMEOUT=1200000)
