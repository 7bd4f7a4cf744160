# liborchard: the API, the directory and the providers as one shared library.
add_library(orchard_jms SHARED providers.cpp)
add_library(Orchard::jms ALIAS orchard_jms)

target_link_libraries(orchard_jms PRIVATE orchard_api orchard_jndi orchard_common orchard_mq)

if(build_AMQP)
    add_subdirectory(amqp)
    target_link_libraries(orchard_jms PRIVATE orchard_amqp)
endif()

target_include_directories(orchard_jms PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/api/include>
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/jndi/include>)
target_compile_features(orchard_jms PUBLIC cxx_std_20)

# Hidden visibility leaves the standard library's templates exported; the version script hides those too.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(orchard_jms PRIVATE LINKER:--version-script=${exports})
set_target_properties(orchard_jms PROPERTIES
    OUTPUT_NAME orchard EXPORT_NAME jms LINK_DEPENDS ${exports}
    VERSION ${PROJECT_VERSION} SOVERSION ${ORCHARD_SOVERSION})
orchard_warnings(orchard_jms)
