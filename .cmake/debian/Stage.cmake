# cpack runs this on the installed tree, to add what only the .deb has.

set(root ${CPACK_TEMPORARY_DIRECTORY})
set(doc ${root}/usr/share/doc/orchard)

file(COPY ${CMAKE_CURRENT_LIST_DIR}/orchard.service DESTINATION ${root}/usr/lib/systemd/system)
file(COPY ${CMAKE_CURRENT_LIST_DIR}/default/orchard DESTINATION ${root}/etc/default)
file(MAKE_DIRECTORY ${root}/etc/orchard)
execute_process(COMMAND gzip -9n ${root}/usr/share/man/man1/orchard.1 COMMAND_ERROR_IS_FATAL ANY)

# Systems that drop documentation keep the file called copyright, so the notices go there.
file(WRITE ${doc}/copyright "\
Orchard's programs contain code from other projects: nlohmann/json, fmt, CLI11, Chart.js with @kurkle/color
(copyright Jukka Kurkela, under the same MIT licence as Chart.js), and Boost.Beast with the Boost headers that it
uses (under the Boost Software License 1.0). They link to Qt Core and Qt Network, under the LGPL 3, as shared libraries.
The notices of the Debian packages of the first four follow.
")
foreach(package IN LISTS CPACK_ORCHARD_NOTICES)
    if(NOT EXISTS ${doc}/notices/${package})
        message(FATAL_ERROR "The package needs the licence notice /usr/share/doc/${package}/copyright.")
    endif()
    file(READ ${doc}/notices/${package} notice)
    file(APPEND ${doc}/copyright "\n==== ${package} ====\n\n${notice}")
endforeach()
file(REMOVE_RECURSE ${doc}/notices)

# Whatever the builder's umask.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
