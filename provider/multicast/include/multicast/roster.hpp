#pragma once

#include "multicast/datagram.hpp"

#include <map>

namespace orchard::multicast {

/// A stream's subscribers as its publisher knows them, and which of them it waits for. One that stops answering or
/// advancing is left behind, until it advances again.
class Roster {
public:
    /// Waits for the listener from this datagram on, unless it is known.
    void expect(std::uint64_t listener, std::uint64_t sequence);
    void dismiss(std::uint64_t listener);
    /// `next` is the number of the stream's next datagram.
    void hear(const Status& status, std::uint64_t next);
    /// All have been asked for their status.
    void notePoll(std::uint64_t next, Time now);

    // These cover the subscribers that are waited for. With none, the numbers are UINT64_MAX.

    std::uint64_t leastReleased() const { return leastReleased_; }
    std::uint64_t leastPosition() const { return leastPosition_; }
    bool hasUnheard() const { return hasUnheard_; }

    /// Counts of messages, summed over all subscribers, past and present.
    std::uint64_t arrived() const { return arrived_; }
    std::uint64_t lost() const { return lost_; }

private:
    /// Both polls and time must run out, so that neither a quiet stream nor a fast one gives up early.
    struct PollTimeout {
        int polls = 0;
        Time since{};

        bool runsOut(int mostPolls, Duration longest, Time now);
    };
    struct Member {
        std::uint64_t position = 0;
        std::uint64_t released = 0;
        std::uint64_t arrived = 0;
        std::uint64_t lost = 0;
        bool isHeard = false;
        bool isAwaited = true;
        PollTimeout forAnswer;
        PollTimeout forProgress;
    };

    /// Null if there is no room.
    Member* admit(std::uint64_t listener);
    void sumUp();

    std::map<std::uint64_t, Member> members_;
    std::uint64_t leastReleased_ = UINT64_MAX;
    std::uint64_t leastPosition_ = UINT64_MAX;
    bool hasUnheard_ = false;
    std::uint64_t arrived_ = 0;
    std::uint64_t lost_ = 0;
};

} // namespace orchard::multicast
