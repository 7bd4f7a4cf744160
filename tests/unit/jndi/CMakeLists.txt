orchard_suite(directory Orchard::jms Threads::Threads)
target_compile_definitions(directory.tools PRIVATE ORCHARD_DOCS="${PROJECT_SOURCE_DIR}/docs/reference")
target_compile_definitions(directory.jmsadmin PRIVATE ORCHARD_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/jmsadmin")
target_link_libraries(directory.command PRIVATE orchard_test_support)
