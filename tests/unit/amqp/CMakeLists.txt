if(NOT TARGET orchard_amqp)
    return()
endif()

# The mapping of messages needs neither Proton nor a broker.
add_library(orchard_amqp_parts STATIC $<FILTER:$<TARGET_OBJECTS:orchard_amqp>,INCLUDE,/src/mapping/>
            "$<FILTER:$<TARGET_OBJECTS:orchard_common>,INCLUDE,/src/(errors|naming)[.]>")
set_target_properties(orchard_amqp_parts PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(orchard_amqp_parts PUBLIC ${PROJECT_SOURCE_DIR}/provider/amqp/src)
target_link_libraries(orchard_amqp_parts PUBLIC orchard_values orchard_match orchard_wire)

orchard_suite(amqp orchard_amqp_parts)

# The table of providers, as a build without Proton has it.
target_sources(amqp.absence PRIVATE ${PROJECT_SOURCE_DIR}/provider/providers.cpp)
target_include_directories(amqp.absence PRIVATE $<TARGET_PROPERTY:orchard_mq,INTERFACE_INCLUDE_DIRECTORIES>)
