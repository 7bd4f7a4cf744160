orchard_suite(upgrade Orchard::broker orchard_test_support)
target_compile_definitions(upgrade.folders PRIVATE
    ORCHARD_FOLDERS="${CMAKE_CURRENT_SOURCE_DIR}/folders" ORCHARD_HAS_POSTGRES=$<BOOL:${build_POSTGRES}>)

add_executable(upgrade_maker making/maker.cpp)
target_link_libraries(upgrade_maker PRIVATE orchard_test_support)
target_compile_options(upgrade_maker PRIVATE -O0)
set_target_properties(upgrade_maker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
orchard_warnings(upgrade_maker)
