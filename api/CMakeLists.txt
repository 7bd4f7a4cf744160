add_subdirectory(base)
add_subdirectory(files)

orchard_module(orchard_api OBJECT PUBLIC orchard_files)

# include/ is installed. internal/ is for the directory and the providers only.
target_include_directories(orchard_api PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/internal)
