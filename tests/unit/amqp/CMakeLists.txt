if(NOT TARGET orchard_amqp)
    return()
endif()

orchard_mapping(orchard_amqp_mapping orchard_amqp orchard_values)
orchard_suite(amqp orchard_amqp_mapping)

# The table of providers, as a build without Proton has it.
target_sources(amqp.absence PRIVATE ${PROJECT_SOURCE_DIR}/provider/providers.cpp)
target_include_directories(amqp.absence PRIVATE $<TARGET_PROPERTY:orchard_mq,INTERFACE_INCLUDE_DIRECTORIES>)
