find_package(SQLite3 REQUIRED)
orchard_suite(commands orchard_test_support)
target_compile_definitions(commands.samples PRIVATE
    ORCHARD_BUILD="${PROJECT_BINARY_DIR}" ORCHARD_SAMPLES="${PROJECT_SOURCE_DIR}/samples")
add_dependencies(commands.samples samples)
target_link_libraries(commands.samples PRIVATE SQLite::SQLite3)
target_link_libraries(commands.service PRIVATE orchard_base)
