orchard_module(orchard_amqp OBJECT PUBLIC orchard_common ${ORCHARD_PROTON_LIBRARY}
               PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(orchard_amqp SYSTEM PRIVATE ${ORCHARD_PROTON_INCLUDE_DIR})
target_compile_definitions(orchard_amqp INTERFACE ORCHARD_HAS_AMQP)
