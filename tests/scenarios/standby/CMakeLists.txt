if(NOT build_POSTGRES)
    return()
endif()

orchard_suite(standby orchard_test_support orchard_net Qt6::Network Orchard::broker)
target_compile_definitions(standby.takeover PRIVATE
    ORCHARD_BUILD="${PROJECT_BINARY_DIR}" ORCHARD_SAMPLES="${PROJECT_SOURCE_DIR}/samples")
add_dependencies(standby.takeover sample_cloned_subscriber)
