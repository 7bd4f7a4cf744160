#pragma once

#include <type_traits>

namespace orchard::api {

/// The key's value in a map, or null.
auto* findIn(auto& map, const auto& key) {
    const auto found = map.find(key);
    return found != map.end() ? &found->second : nullptr;
}

/// A copy of the key's value in a map, or else an empty value.
auto valueIn(const auto& map, const auto& key) {
    const auto* found = findIn(map, key);
    return found != nullptr ? *found : std::remove_cvref_t<decltype(*found)>();
}

} // namespace orchard::api
