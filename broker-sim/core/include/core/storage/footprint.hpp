#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace orchard::core {

/// What one client's messages take of the cache and of the batches that are not yet synced. It shows who keeps the disk
/// busy. Each cached body keeps the footprint of its sender, so it must be made with std::make_shared.
class Footprint : public std::enable_shared_from_this<Footprint> {
public:
    std::size_t cachedBytes = 0;

    void noteJournaled(std::uint64_t batch, std::size_t bytes) {
        auto& [number, total] = batches_[batch % batches_.size()];
        total = (std::exchange(number, batch) == batch ? total : 0) + bytes;
    }
    std::size_t journaledAfter(std::uint64_t batch) const {
        std::size_t bytes = 0;
        for (const auto& [number, total] : batches_) {
            bytes += number > batch ? total : 0;
        }
        return bytes;
    }

private:
    /// One batch is on its way while the next is open.
    std::array<std::pair<std::uint64_t, std::size_t>, 2> batches_{};
};

} // namespace orchard::core
