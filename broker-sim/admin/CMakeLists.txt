orchard_module(orchard_admin PUBLIC orchard_core orchard_network)

# The library does not export its helpers for text, so this module takes its own copy.
target_sources(orchard_admin PRIVATE "$<FILTER:$<TARGET_OBJECTS:orchard_api>,INCLUDE,/src/text/(text|unicode)[.]cpp>")
target_include_directories(orchard_admin PRIVATE ${PROJECT_SOURCE_DIR}/api/internal)
target_compile_definitions(orchard_admin PRIVATE ORCHARD_VERSION="${PROJECT_VERSION}")
