#pragma once

#include <fuzzer/FuzzedDataProvider.h>

#include <span>

/// A few changed bytes in a well-formed structure reach further than bytes that are all random.
namespace orchard::fuzz {

using Patches = std::vector<std::pair<std::uint16_t, char>>;

inline Patches choosePatches(FuzzedDataProvider& choices) {
    Patches patches;
    while (patches.size() < 16 && choices.ConsumeIntegral<std::uint8_t>() >= 0xC0) {
        const auto offset = choices.ConsumeIntegral<std::uint16_t>();
        patches.emplace_back(offset, choices.ConsumeIntegral<char>());
    }
    return patches;
}

inline void patch(const Patches& patches, std::span<char> bytes) {
    for (const auto& [offset, value] : patches) {
        if (!bytes.empty()) {
            bytes[offset % bytes.size()] = value;
        }
    }
}

} // namespace orchard::fuzz
