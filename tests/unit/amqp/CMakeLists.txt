if(NOT TARGET orchard_amqp)
    return()
endif()

# The mapping of messages needs neither Proton nor a broker. An archive gives only the objects that are used.
add_library(orchard_amqp_parts STATIC $<TARGET_OBJECTS:orchard_amqp> $<TARGET_OBJECTS:orchard_common>)
set_target_properties(orchard_amqp_parts PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(orchard_amqp_parts PUBLIC ${PROJECT_SOURCE_DIR}/provider/amqp/src)
target_link_libraries(orchard_amqp_parts PUBLIC orchard_values orchard_match orchard_wire)

orchard_suite(amqp orchard_amqp_parts)

# The table of providers, as a build without Proton has it.
target_sources(amqp.absence PRIVATE ${PROJECT_SOURCE_DIR}/provider/providers.cpp)
target_include_directories(amqp.absence PRIVATE $<TARGET_PROPERTY:orchard_mq,INTERFACE_INCLUDE_DIRECTORIES>)
