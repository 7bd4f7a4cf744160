#pragma once

#include <string>
#include <system_error>

namespace orchard::net {

inline std::string textOf(int error) {
    return std::generic_category().message(error);
}

constexpr const char* closedByPeer = "the other end closed the connection";

} // namespace orchard::net
