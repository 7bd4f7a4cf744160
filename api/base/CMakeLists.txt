# Helpers for text and threads. They know nothing of JMS, so the codec and the queue manager use them too.
find_package(FastFloat REQUIRED)
orchard_module(orchard_base PUBLIC Threads::Threads PRIVATE ICU::uc FastFloat::fast_float)
target_compile_definitions(orchard_base PRIVATE ORCHARD_VERSION="${PROJECT_VERSION}")
