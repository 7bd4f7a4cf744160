if(TARGET standalone_asio)
    orchard_suite(asio Orchard::broker orchard_test_support standalone_asio)
    # Qt's `emit` would hide a cancellation signal's.
    target_compile_definitions(asio.tokens PRIVATE QT_NO_EMIT)
endif()
