add_library(orchard_test_manager STATIC manager.cpp)
target_link_libraries(orchard_test_manager PUBLIC orchard_admin orchard_queued Qt6::Core PRIVATE orchard_store)
orchard_warnings(orchard_test_manager)

orchard_suite(admin orchard_test_manager)
target_sources(admin.language PRIVATE reference_page.cpp)
orchard_look_inside(admin.language orchard_admin)
target_compile_definitions(admin.language PRIVATE ORCHARD_DOCS="${PROJECT_SOURCE_DIR}/docs/reference")
