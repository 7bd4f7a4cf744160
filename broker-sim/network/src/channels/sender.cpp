#include "channels/sender.hpp"

#include "channels/channel_events.hpp"
#include "channels/channels.hpp"
#include "channels/sending_agent.hpp"
#include "core/objects/attributes.hpp"

namespace orchard::network {
namespace {

namespace qualifier = wire::pcf::qualifier;

constexpr core::Millis shortestWait = 100;

} // namespace

Sender::Sender(Channels& channels, core::Definition definition)
    : channels_(channels), definition_(std::move(definition)),
      outbox_(channels.manager(), definition_.name, [this] { onMessages(); }),
      next_(channels.carrier().alarms(), [this] { connect(); }) {}

Sender::~Sender() {
    disconnect(fmt::format("channel {} has ended", name()));
}

void Sender::log(core::Severity severity, const std::string& text) const {
    channels_.manager().env().log(severity, fmt::format("channel {} {}", name(), text));
}

void Sender::redefine(core::Definition definition) {
    if (definition.attributes != definition_.attributes) {
        definition_ = std::move(definition);
        if (isDue_) {
            wake();
        }
    }
}

void Sender::setMode(Mode mode) {
    if (std::exchange(outbox_.state.mode, mode) != mode) {
        outbox_.save();
        channels_.noteChange();
    }
}

void Sender::start() {
    if (agent_ == nullptr) {
        outbox_.open(definition_.text(Attr::XMITQ));
    }
    enable();
}

void Sender::enable() {
    setMode(Mode::Started);
    isEnding_ = false;
    quickWait_ = retries_ = 0;
    wake();
}

void Sender::stop(bool force, bool inactive) {
    setMode(inactive ? Mode::Started : Mode::Stopped);
    next_.cancel();
    isDue_ = isWanted_ = false;
    cause_.clear();
    if (agent_ != nullptr && !force) {
        isEnding_ = true;
        agent_->finish();
    } else {
        disconnect(fmt::format("channel {} was stopped", name()));
    }
    if (agent_ == nullptr && !inactive) {
        outbox_.close();
    } else if (agent_ == nullptr && (outbox_.reader() == nullptr || !isDrained())) {
        wake();
    }
}

void Sender::disconnect(const std::string& why) {
    if (agent_ != nullptr) {
        isEnding_ = true;
        agent_->close({wire::StatusCode::ClosedByUser, why});
    }
}

void Sender::wake() {
    if (outbox_.state.mode != Mode::Started) {
        return;
    }
    if (agent_ == nullptr) {
        isDue_ = true;
        next_.set(channels_.carrier().now());
    } else if (agent_->isFinishing()) {
        isWanted_ = true;
    }
}

void Sender::connectIfIdle() {
    if (!isDue_) {
        wake();
    }
}

void Sender::onPartnerSeen() {
    // Otherwise two channels that fail after connecting would trigger each other's retries without a pause.
    hasReached_ ? connectIfIdle() : wake();
}

void Sender::requireNothingInDoubt() const {
    if (outbox_.inDoubt() > 0) {
        throw core::Refusal(core::Reason::ChannelInDoubt,
                            "channel {} has messages in doubt; stop it, and settle them first with RESOLVE CHANNEL",
                            name());
    }
}

void Sender::reset(std::int32_t number) {
    requireNothingInDoubt();
    disconnect(fmt::format("channel {} was reset", name()));
    outbox_.state.confirmed = number - 1;
    outbox_.state.resets = true;
    outbox_.save();
    wake();
}

void Sender::resolve(std::size_t arrived) {
    if (agent_ != nullptr && agent_->isRunning()) {
        throw core::Refusal(core::Reason::ObjectInUse, "channel {} is running, and settles its own batches", name());
    }
    disconnect(fmt::format("channel {} was resolved", name()));
    log(core::Severity::Warning, fmt::format("was resolved by command: {} of {} messages in doubt count as arrived",
                                             arrived, outbox_.inDoubt()));
    outbox_.resolve(arrived);
    outbox_.state.mode == Mode::Started ? wake() : outbox_.close();
}

void Sender::connect() {
    isDue_ = hasReached_ = false;
    if (const std::string why = core::whyUnusable(definition_); !why.empty()) {
        retryLater(why);
        return;
    }
    try {
        outbox_.open(definition_.text(Attr::XMITQ));
    } catch (const core::Refusal& refusal) {
        retryLater(refusal.what());
        return;
    }
    agent_ = &channels_.add(std::make_unique<SendingAgent>(channels_.manager(), channels_.carrier(), *this));
}

void Sender::onMessages() {
    if (agent_ != nullptr) {
        agent_->pump();
    } else {
        connectIfIdle();
    }
}

void Sender::onRunning() {
    hasReached_ = true;
    connection_ = channels_.manager().env().newNumber();
    channels_.noteChange();
    raiseChannelStarted(channels_.manager().events(), definition_);
    if (cause_.empty()) {
        log(core::Severity::Info, "is running, to " + partner());
    }
}

void Sender::onProgress() {
    quickWait_ = retries_ = 0;
    if (!cause_.empty()) {
        cause_.clear();
        log(core::Severity::Info, "is running again, to " + partner());
    }
}

void Sender::onEnd(const std::string& cause) {
    agent_ = nullptr;
    channels_.noteChange();
    const bool wasAsked = std::exchange(isEnding_, false);
    const bool isWanted = std::exchange(isWanted_, false);
    if (hasReached_) {
        const std::int32_t how = outbox_.state.mode != Mode::Started ? qualifier::stoppedDisabled
                                 : cause.empty() || wasAsked         ? qualifier::stoppedOk
                                                                     : qualifier::stoppedRetry;
        raiseChannelStopped(channels_.manager().events(), definition_, how, cause);
    }
    if (outbox_.state.mode != Mode::Started) {
        outbox_.close();
    } else if (!cause.empty() && !wasAsked) {
        retryLater(cause);
    } else if (isWanted || !isDrained()) {
        wake();
    }
}

void Sender::retryLater(const std::string& cause) {
    if (std::exchange(cause_, cause) != cause) {
        log(core::Severity::Error, "cannot run: " + cause);
        if (!hasReached_) {
            raiseChannelStopped(channels_.manager().events(), definition_, qualifier::stoppedRetry, cause);
        }
    }
    // Most breaks are short, so the waits grow up to SHORTTMR; only from then on are the tries counted.
    const std::int64_t shortTries = definition_.number(Attr::SHORTRTY);
    const core::Millis shortWait = std::max(definition_.number(Attr::SHORTTMR) * 1000, shortestWait);
    quickWait_ = std::clamp(2 * quickWait_, shortestWait, shortWait);
    core::Millis wait = quickWait_;
    if ((wait == shortWait || shortTries == 0) && ++retries_ > shortTries) {
        if (retries_ > shortTries + definition_.number(Attr::LONGRTY)) {
            log(core::Severity::Error, "is stopped, having used up SHORTRTY and LONGRTY");
            raiseChannelStopped(channels_.manager().events(), definition_, qualifier::stoppedError, cause);
            setMode(Mode::Stopped);
            next_.cancel();
            outbox_.close();
            return;
        }
        wait = std::max(definition_.number(Attr::LONGTMR) * 1000, shortestWait);
    }
    isDue_ = true;
    next_.set(channels_.carrier().now() + wait);
}

std::uint64_t Sender::connection() const {
    const bool takesControl =
        agent_ != nullptr && agent_->isRunning() && !agent_->isFinishing() && agent_->isWithOrchard();
    return takesControl ? connection_ : 0;
}

void Sender::sendControl(std::string_view queue, std::string_view data) {
    agent_->sendControl(queue, data);
}

bool Sender::isDrained() const {
    const std::shared_ptr<core::Queue> queue = channels_.manager().queues().find(definition_.text(Attr::XMITQ));
    return (!queue || queue->status().depth == 0) && outbox_.inDoubt() == 0 &&
           (agent_ == nullptr || !agent_->hasBatchesOut());
}

std::string_view Sender::statusName() const {
    if (agent_ != nullptr && agent_->isFinishing()) {
        return "STOPPING";
    }
    if (agent_ != nullptr && agent_->isRunning()) {
        return "RUNNING";
    }
    if (agent_ != nullptr || isDue_) {
        return cause_.empty() ? "BINDING" : "RETRYING";
    }
    return outbox_.state.mode == Mode::Stopped ? "STOPPED" : "INACTIVE";
}

ChannelStatus Sender::status() const {
    const std::shared_ptr<core::Queue> queue = channels_.manager().queues().find(definition_.text(Attr::XMITQ));
    const std::int64_t shortTries = definition_.number(Attr::SHORTRTY);
    const std::int64_t longTries = definition_.number(Attr::LONGRTY);
    const bool isRunning = agent_ != nullptr && agent_->isRunning();
    ChannelStatus status{
        {{"CHANNEL", name()},
         {"CHLTYPE", std::string(definition_.text(Attr::CHLTYPE))},
         {"CONNAME", std::string(definition_.text(Attr::CONNAME))},
         {"STATUS", std::string(statusName())},
         {"RQMNAME", expectedPartner_.empty() ? partner() : expectedPartner_},
         {"XMITQ", std::string(definition_.text(Attr::XMITQ))},
         {"XQMSGSA", std::to_string(queue ? queue->status().depth : 0)},
         {"LSTSEQNO", std::to_string(outbox_.state.confirmed)},
         {"CURSEQNO", std::to_string(outbox_.lastNumber())},
         {"CURMSGS", std::to_string(outbox_.inDoubt())},
         {"INDOUBT", outbox_.inDoubt() > 0 ? "YES" : "NO"},
         {"SHORTRTS", std::to_string(std::max<std::int64_t>(shortTries - retries_, 0))},
         {"LONGRTS", std::to_string(std::clamp<std::int64_t>(shortTries + longTries - retries_, 0, longTries))},
         {"MSGS", std::to_string(isRunning ? agent_->messages() : 0)},
         {"BYTSSENT", std::to_string(isRunning ? agent_->bytes() : 0)},
         {"BATCHES", std::to_string(isRunning ? agent_->batches() : 0)}},
        isRunning ? agent_->startedAt() : 0};
    if (!cause_.empty()) {
        status.facts["CAUSE"] = cause_;
    }
    return status;
}

} // namespace orchard::network
