# A user's project, which check.sh builds against the installed package. It is no part of Orchard's own build.
cmake_minimum_required(VERSION 3.16)
project(OrchardUser LANGUAGES CXX)

find_package(Orchard 1.0 REQUIRED)

add_executable(client client.cpp)
target_link_libraries(client PRIVATE Orchard::jms)

add_executable(embedded embedded.cpp)
target_link_libraries(embedded PRIVATE Orchard::broker)

if(TARGET Orchard::qt)
    add_executable(qt_consumer qt_consumer.cpp)
    target_link_libraries(qt_consumer PRIVATE Orchard::qt)
endif()
