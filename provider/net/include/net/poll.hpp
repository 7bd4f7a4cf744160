#pragma once

#include "net/socket.hpp"

#include <poll.h>

namespace orchard::net {

/// May return early. Deadline::max() sets no limit.
void pollUntil(std::span<pollfd> wanted, Deadline deadline);

} // namespace orchard::net
