#include "channels/agent.hpp"

namespace orchard::network {
namespace {

constexpr core::Millis openingSeconds = 30;

} // namespace

Agent::Agent(core::QueueManager& manager, Carrier& carrier, Connection& connection)
    : manager_(manager), carrier_(carrier), connection_(&connection), clock_(carrier.alarms(), [this] { keepTime(); }),
      startedAt_(manager.env().wallNow()) {
    connection.setListener(*this);
    clock_.set(carrier.now() + openingSeconds * 1000);
}

Agent::~Agent() {
    if (connection_ != nullptr) {
        connection_->close();
    }
}

void Agent::send(std::string bytes, core::BatchNumber after) {
    waitingBytes_ += bytes.size();
    waiting_.emplace_back(after, std::move(bytes));
    release();
}

void Agent::release() {
    for (; connection_ != nullptr && !waiting_.empty() && journal().isSynced(waiting_.front().first);
         waiting_.pop_front()) {
        connection_->send(waiting_.front().second);
        waitingBytes_ -= waiting_.front().second.size();
        lastSent_ = carrier_.now();
    }
    if (ended_ && connection_ != nullptr && waiting_.empty()) {
        std::exchange(connection_, nullptr)->close();
    }
}

void Agent::closeWith(const Report& report, core::BatchNumber after) {
    if (!ended_) {
        const bool isFault = report.status.code != wire::StatusCode::None;
        send(segmentOf(report, wire::flag::closeChannel | (isFault ? wire::flag::error : 0)), after);
        end(report.status.text);
    }
}

void Agent::end(const std::string& cause) {
    if (!std::exchange(ended_, true)) {
        clock_.cancel();
        if (connection_ != nullptr) {
            connection_->setReading(false);
        }
        onEnd(cause);
        release();
    }
}

void Agent::onLoss(const std::string& cause) {
    connection_ = nullptr;
    end(cause);
}

void Agent::onBytes() {
    lastHeard_ = carrier_.now();
    try {
        while (!ended_ && !paused_) {
            const std::optional<wire::Segment> segment = connection_->next();
            if (!segment) {
                break;
            }
            take(*segment);
        }
    } catch (const wire::WireError& error) {
        close({wire::StatusCode::ProtocolError, error.what()});
    }
    afterSegments();
}

void Agent::take(const wire::Segment& segment) {
    const wire::SegmentHeader& header = segment.header;
    if (header.type == wire::SegmentType::Status && (header.flags & wire::flag::closeChannel) != 0) {
        const Report report = readReport(segment);
        const wire::Status& status = report.status;
        const std::string code = fmt::format("status code {}", static_cast<std::int32_t>(status.code));
        onPartnerClose(report);
        waiting_.clear();
        waitingBytes_ = 0;
        end(status.code == wire::StatusCode::None
                ? ""
                : "the partner reports: " + (status.text.empty() ? code : status.text));
    } else if (header.type != wire::SegmentType::Heartbeat) {
        onSegment(segment);
    }
}

void Agent::pause() {
    paused_ = true;
    if (!ended_) {
        connection_->setReading(false);
    }
}

void Agent::resume() {
    paused_ = false;
    if (!ended_) {
        connection_->setReading(true);
        onBytes();
    }
}

void Agent::startHeartbeats(std::int32_t seconds) {
    interval_ = core::Millis{seconds} * 1000;
    clock_.cancel();
    if (interval_ > 0) {
        clock_.set(carrier_.now() + interval_ / 2);
    }
}

void Agent::keepTime() {
    const core::Millis now = carrier_.now();
    if (interval_ == 0) {
        connection_->noteSilence();
        close({wire::StatusCode::Timeout, fmt::format("no answer came within {} seconds", openingSeconds)});
    } else if (!paused_ && now - lastHeard_ >= 2 * interval_) {
        connection_->noteSilence();
        close({wire::StatusCode::Timeout,
               fmt::format("nothing was heard for {} seconds, twice HBINT", 2 * interval_ / 1000)});
    } else {
        // A heartbeat overtakes output that waits for the disk, so that a slow disk does not end the channel.
        if (now - lastSent_ >= interval_ / 4) {
            connection_->send(heartbeatSegment());
        }
        clock_.set(now + interval_ / 2);
    }
}

} // namespace orchard::network
