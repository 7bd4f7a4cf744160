#include <api/pending_close.hpp>

#include <algorithm>

namespace orchard::api {
namespace {

thread_local const PendingClose::Scope* innermostScope = nullptr;

} // namespace

PendingClose::Scope::Scope(const PendingClose& close) : close_{close}, outer_{std::exchange(innermostScope, this)} {}

PendingClose::Scope::~Scope() {
    innermostScope = outer_;
}

void PendingClose::begin() {
    if (const auto closers = closers_.lock(); ++*closers == 1) {
        since_ = Clock::now();
    }
}

void PendingClose::end() {
    if (const auto closers = closers_.lock(); --*closers == 0) {
        since_ = never;
    }
}

Deadline PendingClose::awaitsCallerSince() {
    Deadline since = never;
    for (const Scope* scope = innermostScope; scope != nullptr; scope = scope->outer_) {
        since = std::min(since, scope->close_.since_.load());
    }
    return since;
}

Deadline PendingClose::nextLook() {
    // Less than the shortest CONNECTTIMEOUT, so that looking late never lengthens a close.
    constexpr std::chrono::milliseconds interval{500};
    return innermostScope != nullptr ? Clock::now() + interval : never;
}

} // namespace orchard::api
