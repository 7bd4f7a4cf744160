add_executable(clone_worker clone_worker.cpp)
target_link_libraries(clone_worker PRIVATE Orchard::jms)
set_target_properties(clone_worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
orchard_warnings(clone_worker)

orchard_suite(processes orchard_test_support)
target_compile_definitions(processes.crash PRIVATE CLONE_WORKER="$<TARGET_FILE:clone_worker>")
add_dependencies(processes.crash clone_worker)
target_link_libraries(processes.traffic PRIVATE orchard_net)
