# Finds the libraries, and sets build_PART for each optional part: BROKER, COMMAND, QT, AMQP and POSTGRES.

# orchard_part(PART DEFAULT DESCRIPTION)
function(orchard_part part default description)
    set(ORCHARD_${part} ${default} CACHE STRING "Build ${description}: ON, OFF, or AUTO for if its libraries are there")
    string(TOUPPER "${ORCHARD_${part}}" choice)
    if(NOT choice MATCHES "^(AUTO|ON|OFF|TRUE|FALSE|YES|NO|1|0)$")
        message(FATAL_ERROR "ORCHARD_${part} is '${ORCHARD_${part}}'; use ON, OFF or AUTO.")
    endif()
endfunction()

# orchard_needs(PART [VARIABLE NAME]...): each variable says whether the thing of that name was found.
function(orchard_needs part)
    set(missing "")
    while(ARGN)
        list(POP_FRONT ARGN found name)
        if(NOT ${found})
            list(APPEND missing "${name}")
        endif()
    endwhile()
    list(JOIN missing ", " missing)
    string(TOUPPER ${ORCHARD_${part}} choice)
    if(NOT missing)
        set(build_${part} TRUE PARENT_SCOPE)
    elseif(NOT choice STREQUAL "AUTO")
        message(FATAL_ERROR "ORCHARD_${part} needs ${missing}. Provide that, or set ORCHARD_${part}=OFF.")
    elseif(PROJECT_IS_TOP_LEVEL)
        message(WARNING "ORCHARD_${part} is left out for lack of ${missing}. ORCHARD_${part}=OFF silences this.")
    else()
        message(STATUS "ORCHARD_${part} is left out for lack of ${missing}")
    endif()
endfunction()

if(PROJECT_IS_TOP_LEVEL)
    set(usual ON)
else()
    set(usual AUTO)
endif()
orchard_part(BROKER ${usual} "Orchard::broker")
orchard_part(COMMAND ${ORCHARD_BROKER} "the orchard command")
orchard_part(QT ${usual} "Orchard::qt")
orchard_part(AMQP AUTO "PROVIDER amqp")
orchard_part(POSTGRES AUTO "the store in PostgreSQL")
foreach(part BROKER COMMAND QT AMQP POSTGRES)
    set(build_${part} FALSE)
endforeach()

find_package(Threads REQUIRED)
find_package(ZLIB 1.2.11 REQUIRED)
find_package(ICU 67 REQUIRED COMPONENTS uc)
find_package(OpenSSL 3.0 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(fmt 8.1 REQUIRED)

if(ORCHARD_BROKER OR ORCHARD_QT)
    get_cmake_property(known CACHE_VARIABLES)
    find_package(Qt6 6.2 QUIET COMPONENTS Core Network)
    # Qt includes GNUInstallDirs, which would choose where an enclosing project installs its files.
    get_cmake_property(added CACHE_VARIABLES)
    list(REMOVE_ITEM added ${known})
    list(FILTER added INCLUDE REGEX ^CMAKE_INSTALL_)
    if(NOT PROJECT_IS_TOP_LEVEL AND NOT ORCHARD_INSTALL)
        foreach(name ${added})
            unset(${name} CACHE)
        endforeach()
    endif()
endif()

if(ORCHARD_QT)
    orchard_needs(QT Qt6_FOUND "Qt 6.2 or later (qt6-base-dev)")
endif()

if(ORCHARD_BROKER)
    find_package(SQLite3 3.34 QUIET)
    orchard_needs(BROKER Qt6_FOUND "Qt 6.2 or later (qt6-base-dev)" SQLite3_FOUND "SQLite 3.34 or later (libsqlite3-dev)")
endif()

if(ORCHARD_COMMAND AND NOT build_BROKER)
    orchard_needs(COMMAND build_BROKER "ORCHARD_BROKER")
elseif(ORCHARD_COMMAND)
    find_package(CLI11 2.1 QUIET)
    if(POLICY CMP0167) # Boost's own package file, in place of the module that CMake 3.30 deprecates.
        cmake_policy(SET CMP0167 NEW)
    endif()
    find_package(Boost 1.74 QUIET)
    find_library(ORCHARD_EDIT_LIBRARY edit)
    # Each suffix is tried under CMAKE_PREFIX_PATH, the system's prefixes and PATHS. They are where distributions
    # keep scripts, and where npm installs globally and locally. The first two names are those of version 4.
    find_file(ORCHARD_CHART_JS NAMES chart.umd.min.js chart.umd.js chart.min.js
        PATHS ${CMAKE_SOURCE_DIR} ENV NPM_CONFIG_PREFIX
        PATH_SUFFIXES share/javascript/chart.js share/nodejs/chart.js/dist share/web-assets/chart.js share/chart.js
                      lib/node_modules/chart.js/dist node_modules/chart.js/dist
        DOC "The UMD build of Chart.js 3 or 4")
    orchard_needs(COMMAND
        CLI11_FOUND "CLI11 2.1 or later (libcli11-dev)" Boost_FOUND "the headers of Boost 1.74 or later (libboost-dev)"
        ORCHARD_EDIT_LIBRARY "libedit (libedit-dev)"
        ORCHARD_CHART_JS "Chart.js 3 or 4 (libjs-chart.js, or `npm install chart.js`, or set ORCHARD_CHART_JS to the \
path of its chart.umd.js or chart.min.js)")
endif()

string(TOUPPER "${ORCHARD_POSTGRES}" postgres_choice)
if(ORCHARD_POSTGRES AND build_BROKER)
    # Version 14 brought pipelines.
    find_package(PostgreSQL 14 QUIET)
    orchard_needs(POSTGRES PostgreSQL_FOUND "libpq 14 or later (libpq-dev)")
elseif(ORCHARD_POSTGRES AND NOT postgres_choice STREQUAL "AUTO")
    orchard_needs(POSTGRES build_BROKER "ORCHARD_BROKER")
endif()

if(ORCHARD_AMQP)
    # Only Proton's protocol engine is used. Debian ships it as a library of its own, but without the unversioned link.
    find_path(ORCHARD_PROTON_INCLUDE_DIR proton/connection_driver.h)
    find_library(ORCHARD_PROTON_LIBRARY NAMES qpid-proton-core libqpid-proton-core.so.10 qpid-proton)
    # After 0.40, Proton gives a transaction's states types of their own, and no longer carries them as plain data.
    # The header tells, since a snapshot's version number does not.
    set(proton_fits TRUE)
    if(ORCHARD_PROTON_INCLUDE_DIR)
        file(STRINGS ${ORCHARD_PROTON_INCLUDE_DIR}/proton/disposition.h typed_states REGEX "pn_transactional_disposition")
        if(typed_states)
            set(proton_fits FALSE)
        endif()
    endif()
    orchard_needs(AMQP ORCHARD_PROTON_INCLUDE_DIR "Qpid Proton's headers (libqpid-proton11-dev)"
                       ORCHARD_PROTON_LIBRARY "Qpid Proton's library"
                       proton_fits "Qpid Proton 0.40 or older (the one in ${ORCHARD_PROTON_INCLUDE_DIR} has typed \
transaction states, which Orchard does not support)")
endif()
