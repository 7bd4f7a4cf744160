# Only Proton's protocol engine is used. Debian ships it as a library of its own, but without the unversioned link.
find_path(PROTON_INCLUDE_DIR proton/connection_driver.h)
find_library(PROTON_LIBRARY NAMES qpid-proton-core libqpid-proton-core.so.10 qpid-proton)

if(NOT PROTON_INCLUDE_DIR OR NOT PROTON_LIBRARY)
    message(WARNING "Qpid Proton is not installed, so this build has no PROVIDER amqp. ORCHARD_AMQP=OFF silences this.")
    return()
endif()

orchard_module(orchard_amqp OBJECT PUBLIC orchard_common ${PROTON_LIBRARY})
target_include_directories(orchard_amqp SYSTEM PRIVATE ${PROTON_INCLUDE_DIR})
target_compile_definitions(orchard_amqp INTERFACE ORCHARD_HAS_AMQP)
