#include "multicast/roster.hpp"

#include <utility>

namespace orchard::multicast {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t mostMembers = 4096;
constexpr int mostUnansweredPolls = 16;
constexpr Duration longestSilence = 1s;
constexpr int mostFruitlessPolls = 48;
/// Longer than a subscriber holds a stream back for its application.
constexpr Duration longestStandstill = 3s;

void raise(std::uint64_t& own, std::uint64_t reported, std::uint64_t& total) {
    total += reported - std::min(own, reported);
    own = std::max(own, reported);
}

} // namespace

bool Roster::PollTimeout::runsOut(int mostPolls, Duration longest, Time now) {
    if (polls++ == 0) {
        since = now;
    }
    return polls > mostPolls && now - since >= longest;
}

Roster::Member* Roster::admit(std::uint64_t listener) {
    if (members_.size() >= mostMembers && !members_.contains(listener)) {
        std::erase_if(members_, [](const auto& each) { return !each.second.isAwaited; });
        if (members_.size() >= mostMembers) {
            return nullptr;
        }
    }
    return &members_[listener];
}

void Roster::expect(std::uint64_t listener, std::uint64_t sequence) {
    if (Member* member = members_.contains(listener) ? nullptr : admit(listener)) {
        member->position = member->released = sequence;
        sumUp();
    }
}

void Roster::dismiss(std::uint64_t listener) {
    if (const auto found = members_.find(listener); found != members_.end()) {
        found->second.isAwaited = false;
        sumUp();
    }
}

void Roster::hear(const Status& status, std::uint64_t next) {
    Member* member = admit(status.listener);
    if (member == nullptr) {
        return;
    }
    member->forAnswer = {};
    if (!std::exchange(member->isHeard, true)) {
        member->position = member->released = 0;
    }
    const std::uint64_t released = std::min(status.released, next);
    if (released > member->released) {
        member->released = released;
        member->forProgress = {};
        member->isAwaited = true;
    }
    member->position = std::max(member->position, std::min(status.position, next));
    member->isAwaited = member->isAwaited && !status.isDetached;
    raise(member->arrived, status.arrived, arrived_);
    raise(member->lost, status.lost, lost_);
    sumUp();
}

void Roster::notePoll(std::uint64_t next, Time now) {
    for (auto& [listener, member] : members_) {
        if (member.isAwaited &&
            (member.forAnswer.runsOut(mostUnansweredPolls, longestSilence, now) ||
             (member.released < next && member.forProgress.runsOut(mostFruitlessPolls, longestStandstill, now)))) {
            member.isAwaited = false;
        }
    }
    sumUp();
}

void Roster::sumUp() {
    leastReleased_ = leastPosition_ = UINT64_MAX;
    hasUnheard_ = false;
    for (const auto& [listener, member] : members_) {
        if (member.isAwaited) {
            leastReleased_ = std::min(leastReleased_, member.released);
            leastPosition_ = std::min(leastPosition_, member.position);
            hasUnheard_ = hasUnheard_ || !member.isHeard;
        }
    }
}

} // namespace orchard::multicast
