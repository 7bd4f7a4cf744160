orchard_module(orchard_console PUBLIC orchard_server
               PRIVATE Boost::headers nlohmann_json::nlohmann_json OpenSSL::SSL Qt6::Network ZLIB::ZLIB)
orchard_optimise_for_size(orchard_console)

set(web ${CMAKE_CURRENT_SOURCE_DIR}/web)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${web}/*.html ${web}/*.css ${web}/*.js ${web}/*.svg)
add_custom_command(OUTPUT assets.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${web} "-DFILES=${pages};${ORCHARD_CHART_JS}" -DOUTPUT=assets.cpp
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${pages} ${ORCHARD_CHART_JS} embed.cmake
    COMMENT "Embedding the console's pages" VERBATIM)
target_sources(orchard_console PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
