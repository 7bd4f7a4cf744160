# Outside this project, begin with find_package(Orchard REQUIRED); the targets have the same names.
add_custom_target(samples)

function(orchard_sample name)
    add_executable(sample_${name} ${name}.cpp)
    target_link_libraries(sample_${name} PRIVATE ${ARGN})
    set_target_properties(sample_${name} PROPERTIES
        OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/samples)
    orchard_warnings(sample_${name})
    target_compile_options(sample_${name} PRIVATE -Wmissing-field-initializers)
    add_dependencies(samples sample_${name})
endfunction()

orchard_sample(producer Orchard::jms)
orchard_sample(consumer Orchard::jms)
orchard_sample(listener Orchard::jms)
orchard_sample(cloned_subscriber Orchard::jms)
orchard_sample(request_reply Orchard::jms)
orchard_sample(ticker Orchard::jms)
orchard_sample(embedded_broker Orchard::broker)
orchard_sample(qt_consumer Orchard::qt)
