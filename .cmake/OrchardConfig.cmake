# find_package(Orchard [COMPONENTS jms broker qt]) gives Orchard::jms, Orchard::broker and Orchard::qt.
# Only the last needs Qt's development files; without them it is left out.

# The headers are found relative to this folder, which CMake may have reached by a link, such as /lib for /usr/lib.
get_filename_component(_orchard_folder "${CMAKE_CURRENT_LIST_DIR}" REALPATH)

include("${_orchard_folder}/jms.cmake")
include("${_orchard_folder}/broker.cmake" OPTIONAL)

if(NOT Orchard_FIND_COMPONENTS OR "qt" IN_LIST Orchard_FIND_COMPONENTS)
    find_package(Qt6 6.2 QUIET COMPONENTS Core)
    if(TARGET Qt6::Core)
        include("${_orchard_folder}/qt.cmake" OPTIONAL)
    endif()
endif()

foreach(_orchard_component IN LISTS Orchard_FIND_COMPONENTS)
    if(TARGET Orchard::${_orchard_component})
        set(Orchard_${_orchard_component}_FOUND TRUE)
    elseif(Orchard_FIND_REQUIRED_${_orchard_component})
        set(Orchard_FOUND FALSE)
        set(Orchard_NOT_FOUND_MESSAGE "Orchard::${_orchard_component} is not available. The components are jms, \
broker and qt; qt needs Qt 6's development files (qt6-base-dev on Debian).")
    endif()
endforeach()
unset(_orchard_component)
unset(_orchard_folder)
