#pragma once

#include "multicast/batch.hpp"

#include <match/topic_pattern.hpp>

namespace orchard::multicast {

/// Which of a multicast group's messages a subscription takes, apart from its selector. A copy serves one thread.
class Interest {
public:
    /// `excludedOrigin` is empty without noLocal.
    Interest(match::TopicPattern pattern, std::string excludedOrigin)
        : pattern_(std::move(pattern)), excludedOrigin_(std::move(excludedOrigin)) {}

    /// Steps to the next message that it takes, in a batch that came under the key of the zone at `top`.
    /// Throws wire::WireError.
    bool seek(Unpacker& batch, std::string_view top) {
        while (batch.next()) {
            if (batch.topic() != lastTopic_) {
                lastTopic_ = batch.topic();
                lastMatched_ = pattern_.matches(lastTopic_);
            }
            if (lastMatched_ && match::isWithin(lastTopic_, top) &&
                (excludedOrigin_.empty() || batch.origin() != excludedOrigin_)) {
                return true;
            }
        }
        return false;
    }

private:
    match::TopicPattern pattern_;
    std::string excludedOrigin_;
    std::string lastTopic_;
    bool lastMatched_ = false;
};

} // namespace orchard::multicast
