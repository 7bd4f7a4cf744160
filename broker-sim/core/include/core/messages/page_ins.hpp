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

/// Any other read. `read` runs on the store's thread, so it must not touch the core. `done` then runs on the core's.
struct StoreRead {
    std::function<void(Store&)> read;
    std::function<void()> done;
};

/// The reads that go to the store's thread together.
struct Reads {
    std::vector<BodyRead> bodies;
    std::vector<StoreRead> others;

    bool empty() const { return bodies.empty() && others.empty(); }
    void carryOut(Store& store);
};

/// What the core is about to need from the store. Whoever drives the core reads it in the background. Bodies are then
/// kept until newer ones take their room.
class PageIns {
public:
    explicit PageIns(std::size_t limit) : limit_(limit) {}

    /// The most bytes that are read at once, and that are kept. One longer body may exceed it.
    std::size_t limit() const { return limit_; }
    void request(BodyId id, std::size_t size);
    void request(StoreRead read) { others_.push_back(std::move(read)); }
    /// Null unless the read has ended.
    const SharedBytes* find(BodyId id) const { return api::valueIn(byId_, id); }

    /// The next requests, oldest first. They come back through finish().
    Reads take();
    void finish(Reads reads);
    /// Call it once consumers have had their turn.
    void trim();

private:
    std::size_t limit_;
    std::deque<BodyRead> requested_;
    std::deque<StoreRead> others_;
    std::deque<BodyRead> kept_;
    std::size_t keptBytes_ = 0;
    /// Points into `kept_`. Null for a body that is still to be read.
    std::unordered_map<BodyId, const SharedBytes*> byId_;
};

} // namespace orchard::core
