#pragma once

#include "clients/body_loan.hpp"
#include "clients/long_segment.hpp"

#include <list>

namespace orchard::server {

/// A socket's output from its first unfinished long segment on. It is made into bytes as fast as the client reads.
class LongOutput {
public:
    /// `onChange` is called when prepare() or refill() is worth repeating.
    LongOutput(Engine& engine, const std::function<void()>& onChange);

    bool empty() const { return waiting_.empty(); }
    std::size_t memory() const { return empty() ? 0 : memory_ + waiting_.back().behind.size(); }
    void add(LongSegment segment);
    /// Where later output is appended. Only while it is not empty.
    std::string& behind() { return waiting_.back().behind; }

    /// Whether a large message that is about to be sent is in memory, or may be read into it.
    bool prepare(const core::MessageRef& message);
    /// Appends about `most` bytes to `out`. False if it has none now. Throws core::DamagedBody.
    bool refill(std::string& out, std::size_t most);

    /// Whether it has a body on loan that none of its segments needs.
    bool hasSpareBody() const { return empty() && loan_.isOut() && !loan_.isReading(); }
    void returnBody() { loan_.end(); }

private:
    struct Waiting {
        LongSegment segment;
        std::string behind;
    };

    core::MessagePool& messages_;
    BodyLoan loan_;
    std::list<Waiting> waiting_;
    /// Without what is behind the last segment, which may still grow.
    std::size_t memory_ = 0;
};

} // namespace orchard::server
