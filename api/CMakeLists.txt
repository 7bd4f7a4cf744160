orchard_module(orchard_api OBJECT PUBLIC Threads::Threads)

# include/ is installed. internal/ is for the directory and the providers only.
target_include_directories(orchard_api PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/internal)
target_compile_definitions(orchard_api PUBLIC ORCHARD_VERSION="${PROJECT_VERSION}")
