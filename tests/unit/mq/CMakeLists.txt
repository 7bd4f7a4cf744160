# The mapping of messages needs no broker.
add_library(orchard_mq_parts STATIC $<FILTER:$<TARGET_OBJECTS:orchard_mq>,INCLUDE,/src/mapping/>
            "$<FILTER:$<TARGET_OBJECTS:orchard_common>,INCLUDE,/src/(errors|naming)[.]>")
set_target_properties(orchard_mq_parts PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(orchard_mq_parts PUBLIC ${PROJECT_SOURCE_DIR}/provider/mq/src)
target_link_libraries(orchard_mq_parts PUBLIC orchard_values orchard_match orchard_wire)

orchard_suite(mq orchard_mq_parts)
