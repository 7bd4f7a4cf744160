#include "core/queues/batch_limiter.hpp"

namespace orchard::core {
namespace {

/// How long a consumer may take to end a short batch: at first, and after each time that it has not.
constexpr std::array<Millis, 3> patience{2'000, 8'000, 0};

} // namespace

void BatchLimiter::noteGiven(const Entry& entry) {
    followWork();
    withheldSince_.reset();
    if (inWork_ == 0 && lent_.empty()) {
        limit_ = noLimit;
    }
    tighten(entry);
}

void BatchLimiter::noteJoining() {
    followWork();
    ++inWork_;
}

void BatchLimiter::noteLeaving() {
    followWork();
    inWork_ -= inWork_ > 0 ? 1 : 0;
    if (inWork_ == 0) { // As at the end of a unit of work.
        lifts_ = std::exchange(isLifted_, false) ? lifts_ : 0;
        withheldSince_.reset();
    }
}

bool BatchLimiter::admitsLimited(const Entry& next) {
    followWork();
    const std::size_t limit = limitOf(next) != 0 ? std::min(limit_, limitOf(next)) : limit_;
    if (inWork_ + lent_.size() < limit) {
        return true;
    }
    if (!lent_.empty()) {
        return false; // The application is not waiting yet.
    }
    if (!isLifted_) {
        withheldSince_ = std::min(withheldSince_.value_or(clock_.now), clock_.now);
        const Millis until = *withheldSince_ + patience[std::min(lifts_, patience.size() - 1)];
        if (clock_.now < until) {
            retry_.set(until);
            return false;
        }
        isLifted_ = true;
        ++lifts_;
    }
    return true;
}

void BatchLimiter::followWork() {
    if (std::exchange(workId_, work_.id()) == work_.id()) {
        return;
    }
    if (limit_ != noLimit && inWork_ > 0 && !isLifted_ && withheldSince_) {
        lifts_ = 0;
    }
    inWork_ = 0;
    isLifted_ = false;
    withheldSince_.reset();
    if (std::exchange(limit_, noLimit) != noLimit) {
        for (const Queue::Held& held : lent_) {
            tighten(held.mapped());
        }
    }
}

void BatchLimiter::tighten(const Entry& entry) {
    if (limitOf(entry) != 0) {
        limit_ = std::min(limit_, limitOf(entry));
    }
}

} // namespace orchard::core
