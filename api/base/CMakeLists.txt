# Helpers for text and threads. They know nothing of JMS, so the codec and the queue manager use them too.
orchard_module(orchard_base PUBLIC Threads::Threads)
target_include_directories(orchard_base PRIVATE ../include)
