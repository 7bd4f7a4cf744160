#pragma once

#include <span>
#include <string_view>

namespace orchard::console {

/// A file of web/, or the chart library, as it was at build time.
struct Asset {
    std::string_view path;
    std::string_view digest;
    std::string_view bytes;
};

std::span<const Asset> assets();

} // namespace orchard::console
