orchard_module(orchard_jndi OBJECT PUBLIC orchard_api PRIVATE nlohmann_json::nlohmann_json)
