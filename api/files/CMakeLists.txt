# Readers of the files that users write. The library does not export them, so the command links this too.
orchard_module(orchard_files PUBLIC orchard_base)
target_include_directories(orchard_files PRIVATE ../include)
