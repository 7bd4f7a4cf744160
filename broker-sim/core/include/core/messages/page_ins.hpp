#pragma once

#include "core/storage/store.hpp"

#include <api/lookup.hpp>

#include <deque>
#include <unordered_map>

namespace orchard::core {

/// A body to be read from the store. Its bytes stay null if that fails.
struct BodyRead {
    BodyId id = 0;
    std::size_t size = 0;
    SharedBytes bytes;
};

/// The paged-out bodies that consumers are about to need. Whoever drives the core reads them in the background, and
/// they are kept until newer ones take their room.
class PageIns {
public:
    explicit PageIns(std::size_t limit) : limit_(limit) {}

    /// The most bytes that are read at once, and that are kept. One longer body may exceed it.
    std::size_t limit() const { return limit_; }
    void request(BodyId id, std::size_t size);
    /// Null unless the read has ended.
    const SharedBytes* find(BodyId id) const { return api::valueIn(byId_, id); }

    /// The next requests, oldest first. They come back through finish().
    std::vector<BodyRead> take();
    void finish(std::vector<BodyRead> reads);
    /// Call it once consumers have had their turn.
    void trim();

private:
    std::size_t limit_;
    std::deque<BodyRead> requested_;
    std::deque<BodyRead> kept_;
    std::size_t keptBytes_ = 0;
    /// Points into `kept_`. Null for a body that is still to be read.
    std::unordered_map<BodyId, const SharedBytes*> byId_;
};

} // namespace orchard::core
