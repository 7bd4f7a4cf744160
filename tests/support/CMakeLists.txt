# What test suites share. Linking it also builds the command.
orchard_module(orchard_test_support PUBLIC Orchard::jms PRIVATE orchard_net Threads::Threads)
target_compile_definitions(orchard_test_support PRIVATE ORCHARD_COMMAND="$<TARGET_FILE:orchard>")
target_compile_options(orchard_test_support PRIVATE -O0)
add_dependencies(orchard_test_support orchard)
