# The C++ end of the tests across languages. Maven runs it, from the folder that ORCHARD_BIN names.
add_executable(interop-peer peer.cpp obey.cpp interpret.cpp)
target_link_libraries(interop-peer PRIVATE orchard_jms)
target_compile_options(interop-peer PRIVATE -O0)
orchard_warnings(interop-peer)
