#pragma once

#include "support/process.hpp"

#include <net/socket.hpp>

namespace orchard::test {

/// A child that leads a session of its own, and this side of its standard streams.
struct Spawned {
    int pid = -1;
    net::Descriptor in;
    net::Descriptor out;
    net::Descriptor err;
};

/// The child gets its orphan signal when the calling thread ends. One that cannot be run exits with 127.
Spawned spawn(const Command& command);

} // namespace orchard::test
