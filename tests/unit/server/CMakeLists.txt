orchard_suite(server orchard_server)
foreach(test ledgers long_segment protocol)
    orchard_look_inside(server.${test} orchard_server)
endforeach()
