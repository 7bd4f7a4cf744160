add_subdirectory(mqsc_client)

# The `orchard` command. CLI11 and nlohmann/json are slow to compile, so only src/ itself includes the first, and only
# src/json the second.
add_executable(orchard)
orchard_sources(orchard)
target_include_directories(orchard PRIVATE src)
target_link_libraries(orchard PRIVATE Orchard::jms CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
    Qt6::Core OpenSSL::Crypto Threads::Threads)
orchard_warnings(orchard)
orchard_optimise_for_size(orchard)

target_link_libraries(orchard PRIVATE ${ORCHARD_EDIT_LIBRARY})

target_link_libraries(orchard PRIVATE
    orchard_mqsc_client orchard_broker orchard_console orchard_server orchard_admin orchard_store orchard_core orchard_net orchard_wire orchard_files)
