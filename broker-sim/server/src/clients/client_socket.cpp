#include "clients/client_socket.hpp"

#include "clients/conversation.hpp"
#include "engine.hpp"
#include "monitor/events.hpp"

namespace orchard::server {

ClientSocket::ClientSocket(Engine& engine, std::uint64_t number, net::Descriptor socket)
    : engine_(engine), number_(number),
      applicant_{.address = net::peerAddress(socket.get()), .isOwner = net::isOwnUsersSocket(socket.get())},
      trace_(engine.options().trace
                 ? std::make_unique<wire::Trace>(std::bind_front(engine.options().log, core::Severity::Info), number)
                 : nullptr),
      socket_(engine.loop(), *this, trace_.get()),
      protocol_(*this, applicant_, engine.loop().now(), trace_.get(), engine.options().standard),
      seat_(engine.buffers()), longInput_(engine, protocol_, [this] { scheduleFlush(); }),
      longOutput_(engine,
                  [this] {
                      scheduleFlush();
                      wakeConsumers();
                  }),
      timer_(engine.loop().alarms(), [this] { keepTime(); }) {
    socket_.attach(net::Stream(std::move(socket)));
    keepTime();
}

ClientSocket::~ClientSocket() {
    for (const auto& [number, conversation] : conversations_) {
        conversation->disconnect(protocol_.ending().value_or(core::Ending::Stopped));
    }
}

void ClientSocket::noteProtection() {
    if (const std::optional<net::TlsFacts> tls = socket_.stream()->tlsFacts()) {
        applicant_.protection = {tls->version, tls->suite, tls->subject, tls->issuer};
    }
}

std::variant<ChannelSettings, wire::Status> ClientSocket::admit() {
    noteProtection();
    auto verdict = engine_.clientChannels().admit(applicant_, instance_.has_value());
    if (const auto* refusal = std::get_if<wire::Status>(&verdict)) {
        engine_.env().warn("refused the client at {}: {}", applicant_.address.toString(), refusal->text);
        raiseProtectionRefused(engine_.manager().events(), applicant_, *refusal);
    } else if (!instance_) {
        instance_.emplace(engine_.clientChannels(), applicant_);
    }
    return verdict;
}

void ClientSocket::handOver(const wire::InitialData& offer) {
    noteProtection();
    engine_.partners().adopt(*socket_.detach(), applicant_, offer);
}

void ClientSocket::openConversation(std::uint32_t number) {
    conversations_.emplace(number, std::make_unique<Conversation>(*this, number));
}

void ClientSocket::closeConversation(std::uint32_t number) {
    conversations_.erase(number);
    scheduleFlush(); // It may have had a body on loan.
}

void ClientSocket::handle(const wire::Segment& segment) {
    if (segment.isTail) {
        return longInput_.complete(segment);
    }
    received_.calls += wire::isCall(segment.header.type) ? 1 : 0;
    ++received_.segmentsReceived;
    received_.bytesReceived += wire::headerSize(segment.header.kind) + segment.body.size();
    Conversation& conversation = *conversations_.at(segment.header.conversation);
    const core::Journal::OnBehalfOf client(engine_.journal(), &conversation.footprint());
    conversation.handle(segment);
}

void ClientSocket::onEnd(const std::string& fault) {
    timer_.cancel();
    scheduleFlush();
    if (fault.empty()) {
        return;
    }
    const std::string client = applicant_.address.toString();
    if (protocol_.ending() != core::Ending::Lost) {
        engine_.env().warn("closed the connection from {}: {}", client, fault);
    } else if (std::ranges::any_of(conversations_, [](const auto& item) { return item.second->isConnected(); })) {
        engine_.env().info("lost the client at {}: {}", client, fault);
    }
}

void ClientSocket::noteConnected() {
    protocol_.noteConnected();
    keepTime();
}

void ClientSocket::keepTime() {
    const std::optional<core::Millis> next = protocol_.keepTime(engine_.loop().now(), isPaused());
    next ? timer_.set(*next) : timer_.cancel();
}

core::Millis ClientSocket::heardAt() const {
    return isPaused() ? engine_.env().now() : heardAt_;
}

core::SocketTraffic ClientSocket::traffic() const {
    core::SocketTraffic all = received_;
    all.writes = socket_.writes();
    all.bytesSent = socket_.bytesWritten();
    all.mostConversations = protocol_.terms().conversations;
    return all;
}

bool ClientSocket::isReading() const {
    // Deliveries alone stay below this; only a client that calls and never reads gets there.
    const std::size_t mostUnsent = (16 << 20) + 2 * protocol_.terms().maxMessage;
    return !isPaused() && !protocol_.ending() && socket_.unsent() + longOutput_.memory() < mostUnsent;
}

bool ClientSocket::isDiskBehind() const {
    return longInput_.isDiskBehind() ||
           std::ranges::any_of(conversations_, [](const auto& item) { return item.second->isDiskBehind(); });
}

void ClientSocket::resume() {
    --suspensions_;
    scheduleFlush();
}

void ClientSocket::throttle() {
    isThrottled_ = true;
    engine_.awaitSync(*this);
}

bool ClientSocket::detectTls() {
    net::Stream& stream = *socket_.stream();
    if (const std::optional<bool> usesTls = isTlsDetected_ ? std::nullopt : stream.opensWithTls()) {
        isTlsDetected_ = true;
        try {
            if (*usesTls) {
                stream.acceptTls(engine_.admission().certificates().context());
            }
        } catch (const net::TlsError&) {
            stream.declineTls();
            throw;
        }
    }
    return isTlsDetected_;
}

void ClientSocket::onReady(bool readable, bool writable) {
    if (readable && isReading() && !hasUnhandledInput_) {
        try {
            net::Stream& stream = *socket_.stream();
            const std::size_t count = detectTls() ? stream.read(protocol_.input().space(stream.smallestRead())) : 0;
            heardAt_ = engine_.env().now();
            protocol_.received(count, engine_.loop().now());
            handleInput();
        } catch (const net::TlsError& error) {
            engine_.env().warn("closed the connection from {}: {}", applicant_.address.toString(), error.what());
            raiseHandshakeFailed(engine_.manager().events(), applicant_, error.what());
            protocol_.end(core::Ending::Lost);
        } catch (const net::NetworkError& error) {
            protocol_.end(core::Ending::Lost, error.what());
        }
    }
    if (writable || hasUnhandledInput_ || !isReading()) {
        scheduleFlush();
    }
}

void ClientSocket::handleInput() {
    while (isReading() && protocol_.handleNext()) {
        longInput_.endTurnIfDone();
    }
    if (isReading()) {
        protocol_.input().setLargestBuffer(seat_.share() / 2);
        if (longInput_.needsRoom()) {
            isDiskBehind() ? throttle() : longInput_.makeRoom();
        }
    }
    // A socket that was refused its turn also comes here again, to ask once more before it reads on.
    hasUnhandledInput_ = !isReading();
}

std::string& ClientSocket::output() {
    scheduleFlush();
    return longOutput_.empty() ? socket_.output() : longOutput_.behind();
}

void ClientSocket::send(LongSegment segment) {
    scheduleFlush();
    longOutput_.add(std::move(segment));
    // At once, because a body that was read ahead may be dropped before the turn ends.
    write();
}

bool ClientSocket::isCongested() {
    hasWaitingConsumers_ = hasWaitingConsumers_ || hasMuchUnsent();
    return hasMuchUnsent();
}

bool ClientSocket::mayDeliver(core::Consumer& consumer, core::Consumer::Position position, std::size_t size) {
    const core::MessageRef& message = position->second.message;
    if (isLong(message->size) && !longOutput_.prepare(message) && isLong(size)) {
        hasWaitingConsumers_ = true;
        return false;
    }
    return consumer.seeker().pageIn(position);
}

void ClientSocket::wakeConsumers() {
    for (const auto& [number, conversation] : conversations_) {
        conversation->wakeConsumers();
    }
}

void ClientSocket::write() try {
    do {
        socket_.write(seat_.share());
        isFull_ = socket_.unsent() > 0;
    } while (!isFull_ && longOutput_.refill(socket_.output(), seat_.share()));
} catch (const core::DamagedBody& damage) {
    protocol_.end(core::Ending::Lost, damage.what()); // A segment that has begun cannot be taken back.
}

void ClientSocket::sendIfPlenty() {
    constexpr std::size_t plenty = 128 << 10;
    if (socket_.unsent() >= plenty && !isFull_) {
        write();
    }
}

void ClientSocket::scheduleFlush() {
    if (!std::exchange(isFlushScheduled_, true)) {
        engine_.scheduleFlush(*this);
    }
}

void ClientSocket::flush() {
    for (write(); hasUnhandledInput_ && isReading(); write()) {
        handleInput();
    }
    isFlushScheduled_ = false;
    if (protocol_.ending()) {
        return;
    }
    // It has been sent, or another consumer has taken its message.
    if (longOutput_.hasSpareBody() &&
        std::ranges::none_of(conversations_, [](const auto& item) { return item.second->holdsLongSegment(); })) {
        longOutput_.returnBody();
    }
    if (hasWaitingConsumers_ && !hasMuchUnsent()) {
        hasWaitingConsumers_ = false;
        wakeConsumers();
    }
    socket_.watch(isReading());
}

void ClientSocket::onSynced() {
    for (const auto& [number, conversation] : conversations_) {
        conversation->onSynced();
    }
    if (isThrottled_ && isDiskBehind()) {
        engine_.awaitSync(*this);
    } else if (std::exchange(isThrottled_, false)) {
        scheduleFlush();
    }
}

} // namespace orchard::server
