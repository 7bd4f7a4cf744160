# The AMQP provider. Suites that need Artemis skip unless run.sh has started it.
if(NOT TARGET orchard_amqp)
    return()
endif()

orchard_suite(artemis orchard_test_kit orchard_test_support)
foreach(suite cluster java settings)
    target_compile_definitions(artemis.${suite} PRIVATE
        ORCHARD_BUILD="${PROJECT_BINARY_DIR}" ORCHARD_SOURCE="${PROJECT_SOURCE_DIR}")
endforeach()
target_link_libraries(artemis.settings PRIVATE OpenSSL::Crypto)
add_dependencies(artemis.cluster sample_cloned_subscriber sample_request_reply)
target_compile_definitions(artemis.reconnection PRIVATE LEAVER="$<TARGET_FILE:lifecycle_leaver>"
                                                        FORKER="$<TARGET_FILE:lifecycle_forker>")
add_dependencies(artemis.reconnection lifecycle_leaver lifecycle_forker)
