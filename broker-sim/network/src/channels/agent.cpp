#include "channels/agent.hpp"

namespace orchard::network {
namespace {

constexpr core::Millis openingSeconds = 30;

} // namespace

Agent::Agent(core::QueueManager& manager, Carrier& carrier, Line& line)
    : manager_(manager), carrier_(carrier), line_(&line), clock_(carrier.alarms(), [this] { keepTime(); }),
      startedAt_(manager.context().wallNow()) {
    line.setListener(*this);
    clock_.set(carrier.now() + openingSeconds * 1000);
}

Agent::~Agent() {
    if (line_ != nullptr) {
        line_->close();
    }
}

void Agent::send(std::string bytes, core::BatchNumber after) {
    waitingBytes_ += bytes.size();
    waiting_.emplace_back(after, std::move(bytes));
    release();
}

void Agent::onSynced() {
    release();
}

void Agent::release() {
    for (; line_ != nullptr && !waiting_.empty() && journal().isSynced(waiting_.front().first); waiting_.pop_front()) {
        line_->send(waiting_.front().second);
        waitingBytes_ -= waiting_.front().second.size();
        lastSent_ = carrier_.now();
    }
    if (ended_ && line_ != nullptr && waiting_.empty()) {
        std::exchange(line_, nullptr)->close();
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
        if (line_ != nullptr) {
            line_->setReading(false);
        }
        onEnd(cause);
        release();
    }
}

void Agent::onLoss(const std::string& cause) {
    line_ = nullptr;
    end(cause);
}

void Agent::onBytes() {
    lastHeard_ = carrier_.now();
    try {
        while (!ended_ && !paused_) {
            const std::optional<wire::Segment> segment = line_->next();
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
        const std::string code = "status code " + std::to_string(static_cast<std::int32_t>(status.code));
        onFarewell(report);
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
        line_->setReading(false);
    }
}

void Agent::resume() {
    paused_ = false;
    if (!ended_) {
        line_->setReading(true);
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
        close({wire::StatusCode::Timeout, "no answer came within " + std::to_string(openingSeconds) + " seconds"});
    } else if (!paused_ && now - lastHeard_ >= 2 * interval_) {
        close({wire::StatusCode::Timeout,
               "nothing was heard for " + std::to_string(2 * interval_ / 1000) + " seconds, twice HBINT"});
    } else {
        // It passes what waits for the disk: a slow disk is no reason to be given up.
        if (now - lastSent_ >= interval_ / 4) {
            line_->send(heartbeatSegment());
        }
        clock_.set(now + interval_ / 2);
    }
}

} // namespace orchard::network
