# Readers of the files that users write. The library does not export them, so the command links this too.
orchard_module(orchard_files PUBLIC orchard_base PRIVATE nlohmann_json::nlohmann_json)
