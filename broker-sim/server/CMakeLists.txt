orchard_module(orchard_server PUBLIC orchard_core orchard_queued orchard_admin orchard_net
    PRIVATE orchard_store orchard_multicast nlohmann_json::nlohmann_json OpenSSL::Crypto Qt6::Network Threads::Threads)
# Qt's macro `signals` is the name of a field in the wire structures.
target_compile_definitions(orchard_server PRIVATE QT_NO_KEYWORDS)

# liborchard-broker: a whole queue manager behind the one class of public/.
add_library(orchard_broker SHARED embedded/embedded_broker.cpp embedded/running_server.cpp)
add_library(Orchard::broker ALIAS orchard_broker)
target_include_directories(orchard_broker PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/public>)
target_link_libraries(orchard_broker PUBLIC orchard_jms PRIVATE orchard_server Qt6::Core)
set(exports ${PROJECT_SOURCE_DIR}/provider/exports.map)
target_link_options(orchard_broker PRIVATE LINKER:--version-script=${exports})
set_target_properties(orchard_broker PROPERTIES
    OUTPUT_NAME orchard-broker LINK_DEPENDS ${exports} VERSION ${PROJECT_VERSION} SOVERSION ${ORCHARD_SOVERSION})
orchard_warnings(orchard_broker)
