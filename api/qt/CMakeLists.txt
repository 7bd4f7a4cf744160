# liborchard-qt: messages and connection events as Qt signals.
add_library(orchard_qt SHARED include/orchard/qt/consumer.hpp src/consumer.cpp)
add_library(Orchard::qt ALIAS orchard_qt)

target_include_directories(orchard_qt PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_link_libraries(orchard_qt PUBLIC Orchard::jms Qt6::Core PRIVATE orchard_base)

set(exports ${PROJECT_SOURCE_DIR}/provider/exports.map)
target_link_options(orchard_qt PRIVATE LINKER:--version-script=${exports})
set_target_properties(orchard_qt PROPERTIES
    AUTOMOC ON OUTPUT_NAME orchard-qt EXPORT_NAME qt LINK_DEPENDS ${exports}
    VERSION ${PROJECT_VERSION} SOVERSION ${ORCHARD_SOVERSION})
orchard_warnings(orchard_qt)
