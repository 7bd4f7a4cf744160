# The API's values need no provider, and some of their tests look behind the public headers.
add_library(orchard_values STATIC $<FILTER:$<TARGET_OBJECTS:orchard_api>,EXCLUDE,src[/_]handles>)
set_target_properties(orchard_values PROPERTIES LINKER_LANGUAGE CXX)
target_include_directories(orchard_values PUBLIC $<TARGET_PROPERTY:orchard_api,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(orchard_values PUBLIC orchard_files)

orchard_suite(api_values orchard_values)
