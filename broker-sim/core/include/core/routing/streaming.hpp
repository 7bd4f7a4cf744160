#pragma once

#include "core/routing/direct_puts.hpp"

namespace orchard::core {

/// Gives a queue's STREAMQ a duplicate of each message that is put there, in the same unit of work.
class Streaming {
public:
    Streaming(QueueServices& services, Router& router, DirectPuts& directPuts);

private:
    /// Throws Refusal if the duplicate fails and the queue has STRMQOS(MUSTDUP).
    void duplicate(UnitOfWork& work, const Queue& queue, const Entry& entry, const Put& put);

    Environment& env_;
    MessagePool& messages_;
    DirectPuts& directPuts_;
    std::uint64_t missed_ = 0;
    Connection following_;
};

} // namespace orchard::core
