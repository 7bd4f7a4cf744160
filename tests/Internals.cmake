# For the few tests and fuzzers that look behind a module's public headers. No product target may use these.
include_guard(GLOBAL)

# orchard_look_inside(TARGET MODULE): TARGET, and what links to it, sees the module's src/.
function(orchard_look_inside target module)
    get_target_property(folder ${module} SOURCE_DIR)
    target_include_directories(${target} PUBLIC ${folder}/src)
endfunction()

# orchard_mapping(NAME PROVIDER [libs...]): a provider's mapping of messages, which needs no broker, as a library.
function(orchard_mapping name provider)
    add_library(${name} STATIC $<FILTER:$<TARGET_OBJECTS:${provider}>,INCLUDE,src[/_]mapping>
                $<TARGET_OBJECTS:orchard_common>)
    set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
    orchard_look_inside(${name} ${provider})
    target_link_libraries(${name} PUBLIC ${ARGN} orchard_match orchard_net orchard_wire)
endfunction()
