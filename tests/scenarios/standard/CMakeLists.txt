orchard_suite(standard orchard_test_kit orchard_test_support)
target_compile_definitions(standard.commands PRIVATE
    ORCHARD_BUILD="${PROJECT_BINARY_DIR}" ORCHARD_SAMPLES="${PROJECT_SOURCE_DIR}/samples")
add_dependencies(standard.commands sample_cloned_subscriber)
