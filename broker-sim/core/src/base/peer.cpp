#include "core/base/peer.hpp"

#include <fmt/core.h>

namespace orchard::core {

std::string Peer::describe() const {
    return fmt::format("'{}' (user {}, process {}, at {})", application, principal.user, processId, address);
}

} // namespace orchard::core
