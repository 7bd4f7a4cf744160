orchard_suite(directory Orchard::jms Threads::Threads)
target_compile_definitions(directory.tools PRIVATE ORCHARD_DOCS="${PROJECT_SOURCE_DIR}/docs")
target_link_libraries(directory.command PRIVATE orchard_test_support)
