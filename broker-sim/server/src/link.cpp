#include "link.hpp"

#include "conversation.hpp"
#include "engine.hpp"
#include "monitor/entrance_events.hpp"

namespace orchard::server {
namespace {

constexpr core::Millis handshakeTime = 10'000;
constexpr std::size_t longestCallOfStranger = 64 << 10;
/// An idle link with one conversation.
constexpr std::size_t linkCost = 8 << 10;

} // namespace

Link::Link(Engine& engine, std::uint64_t number, net::Descriptor socket)
    : engine_(engine), number_(number), stream_(std::move(socket)),
      applicant_{.address = net::peerAddress(stream_.descriptor()),
                 .isOwner = net::isOwnUsersSocket(stream_.descriptor())},
      reader_(longestCallOfStranger),
      trace_(engine.options().trace ? std::make_unique<Trace>(engine.options().log, number) : nullptr),
      clock_(engine.loop().alarms(), [this] { keepTime(); }), lastHeard_(engine.loop().now()),
      memory_(engine.manager().context().memory, linkCost),
      inputTurn_(engine.transit(), TransitBudget::In, [this] { resume(); }),
      outputTurn_(engine.transit(), TransitBudget::Out, [this] { stirConsumers(); }) {
    engine_.loop().watch(stream_.descriptor(), *this);
    clock_.set(lastHeard_ + handshakeTime);
}

Link::~Link() {
    for (const auto& [number, conversation] : conversations_) {
        conversation->disconnect(ending_.value_or(core::Ending::Stopped));
    }
    if (!terms_.channel.empty()) {
        engine_.countInstance(terms_.channel, applicant_.address.host, -1);
    }
    engine_.loop().forget(stream_.descriptor());
}

void Link::attend() {
    if (!attended_) {
        attended_ = true;
        engine_.attend(*this);
    }
}

std::string& Link::output() {
    attend();
    return output_;
}

bool Link::isReading() const {
    // Deliveries alone stay below this; only a client that calls and never reads gets there.
    const std::size_t mostUnsent = (16 << 20) + 2 * terms_.maxMessage;
    return suspensions_ == 0 && !throttled_ && !ending_ && unsent() < mostUnsent;
}

void Link::resume() {
    --suspensions_;
    attend();
}

void Link::throttle() {
    throttled_ = true;
    engine_.awaitSync(*this);
}

void Link::noteConnected() {
    constexpr std::size_t roomForStructures = 64 << 10;
    reader_.setMaxCall(terms_.maxMessage + roomForStructures);
    if (!std::exchange(connected_, true)) {
        clock_.cancel();
        keepTime();
    }
}

void Link::noteRefused() {
    constexpr int mostTries = 3;
    if (++refusals_ >= mostTries && !connected_) {
        close({wire::StatusCode::Security, "too many logins were refused"});
    }
}

void Link::end(core::Ending ending) {
    if (!ending_) {
        ending_ = ending;
        clock_.cancel();
        attend();
        for (const auto& [number, conversation] : conversations_) {
            conversation->silence();
        }
    }
}

void Link::close(const wire::Status& status) {
    if (ending_) {
        return;
    }
    const bool negotiated = !terms_.channel.empty();
    wire::SegmentWriter writer(output(), terms_.framing,
                               {.type = wire::SegmentType::Status,
                                .flags = wire::flag::error | wire::flag::closeChannel,
                                .kind = negotiated ? controlKind() : wire::HeaderKind::Plain});
    write(writer, terms_.isOrchard ? status : wire::Status{status.code});
    writer.finish();
    end(core::Ending::Stopped);
}

void Link::lose(const std::string& why) {
    const bool wasInUse =
        std::ranges::any_of(conversations_, [](const auto& item) { return item.second->isConnected(); });
    if (wasInUse && !ending_) {
        engine_.log(core::Severity::Info, "lost the client at " + applicant_.address.toString() + ": " + why);
    }
    end(core::Ending::Lost);
}

bool Link::settleTransport() {
    if (const std::optional<bool> usesTls = transportKnown_ ? std::nullopt : stream_.opensWithTls()) {
        transportKnown_ = true;
        try {
            if (*usesTls) {
                stream_.acceptTls(engine_.admission().certificates().context());
            }
        } catch (const net::TlsError&) {
            stream_.declineTls();
            throw;
        }
    }
    return transportKnown_;
}

void Link::onReady(bool readable, bool writable) {
    if (readable && isReading() && !interrupted_) {
        try {
            reader_.filled(settleTransport() ? stream_.read(reader_.space(stream_.smallestRead())) : 0);
            lastHeard_ = engine_.loop().now();
            handleWaiting();
        } catch (const net::TlsError& error) {
            engine_.log(core::Severity::Warning,
                        "closed the connection from " + applicant_.address.toString() + ": " + error.what());
            raiseHandshakeFailed(engine_.manager().context(), applicant_, error.what());
            end(core::Ending::Lost);
        } catch (const net::NetworkError& error) {
            lose(error.what());
        }
    }
    if (writable || interrupted_ || !isReading()) {
        attend();
    }
}

void Link::handleWaiting() {
    try {
        for (interrupted_ = true; isReading();) {
            const std::optional<wire::Segment> segment = reader_.next();
            if (!segment) {
                interrupted_ = false;
                reader_.setLargestBuffer(engine_.socketShare() / 2);
                awaitInputTurn();
                break;
            }
            if (trace_) {
                trace_->received(*segment);
            }
            handle(*segment);
            endInputTurn();
        }
    } catch (const wire::WireError& error) {
        engine_.log(core::Severity::Warning,
                    "closed the connection from " + applicant_.address.toString() + ": " + error.what());
        close({wire::StatusCode::ProtocolError, error.what()});
    }
}

void Link::send() {
    try {
        while (unsent() > 0 && !deaf_) {
            const std::string_view bytes = std::string_view(output_).substr(sent_);
            const std::size_t count = stream_.write(bytes);
            if (count == 0) {
                break;
            }
            if (trace_) {
                trace_->sent(bytes.substr(0, count));
            }
            sent_ += count;
        }
    } catch (const net::NetworkError&) {
        deaf_ = true;
    }
    if (deaf_ || unsent() == 0) {
        output_.clear();
        sent_ = 0;
        if (output_.capacity() > 4 * engine_.socketShare()) {
            output_.shrink_to_fit();
        }
    } else if (sent_ > unsent()) {
        output_.erase(0, std::exchange(sent_, 0));
    }
    isBlocked_ = unsent() > 0;
}

void Link::sendIfPlenty() {
    constexpr std::size_t plenty = 128 << 10;
    if (unsent() >= plenty && !isBlocked_) {
        send();
    }
}

void Link::flush() {
    send();
    while (interrupted_ && isReading()) {
        handleWaiting();
        send();
    }
    attended_ = false;
    if (ending_) {
        return;
    }
    if (outputTurn_.isHeld() && bufferedOutput() <= engine_.socketShare()) {
        outputTurn_.end();
    }
    if (starvedConsumers_ && unsent() <= engine_.socketShare()) {
        starvedConsumers_ = false;
        stirConsumers();
    }
    if (watchesInput_ != isReading() || watchesOutput_ != (unsent() > 0)) {
        watchesInput_ = isReading();
        watchesOutput_ = unsent() > 0;
        engine_.loop().change(stream_.descriptor(), *this, watchesInput_, watchesOutput_);
    }
}

void Link::onSynced() {
    for (const auto& [number, conversation] : conversations_) {
        conversation->onSynced();
    }
    if (throttled_ && engine_.isDiskBehind()) {
        engine_.awaitSync(*this);
    } else if (std::exchange(throttled_, false)) {
        attend();
    }
}

void Link::keepTime() {
    const core::Millis now = engine_.loop().now();
    const core::Millis interval = core::Millis{terms_.heartbeatSeconds} * 1000;
    if (!connected_) {
        if (suspensions_ > 0) {
            clock_.set(now + handshakeTime);
        } else {
            close({wire::StatusCode::Timeout, "no connection was made within 10 seconds"});
        }
        return;
    }
    if (interval == 0) {
        return;
    }
    if (suspensions_ > 0 || throttled_) { // the silence is ours
        lastHeard_ = std::max(lastHeard_, now - interval);
    }
    if (now - lastHeard_ >= 2 * interval) {
        lose("it was silent for " + std::to_string(2 * terms_.heartbeatSeconds) + " seconds");
    } else if (now - lastHeard_ >= interval) {
        sendHeartbeat(wire::flag::confirmRequest);
        // A late turn must not use up the client's time to answer.
        lastHeard_ = now - interval;
        clock_.set(now + interval);
    } else {
        clock_.set(lastHeard_ + interval);
    }
}

} // namespace orchard::server
