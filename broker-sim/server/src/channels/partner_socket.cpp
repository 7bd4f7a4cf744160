#include "channels/partner_socket.hpp"

#include "engine.hpp"

namespace orchard::server {

PartnerSocket::PartnerSocket(Engine& engine)
    : engine_(engine), socket_(engine.loop(), *this), lingering_(engine.loop().alarms(), [this] { isOver_ = true; }),
      buffers_(engine.buffers(), [this] { offerRoom(); }, [this] { offerRoom(); }) {}

void PartnerSocket::lose(const std::string& cause) {
    isOver_ = true;
    if (Listener* listener = std::exchange(listener_, nullptr)) {
        listener->onLoss(cause);
    }
}

void PartnerSocket::send(std::string_view bytes) {
    socket_.output().append(bytes);
    if (bytes.size() >= announced_) {
        announced_ = 0;
    }
}

bool PartnerSocket::maySend(std::size_t waiting, std::size_t size) {
    const std::size_t share = buffers_.share();
    const std::size_t ahead = socket_.unsent() + waiting;
    if (ahead > 4 * share) {
        return false;
    }
    // A message keeps its turn while its body is read from the store.
    if (size <= share || (announced_ > 0 && waiting < announced_)) {
        return true;
    }
    const bool isGranted = buffers_.requestOutput(ahead + size);
    announced_ = isGranted ? size : announced_;
    return isGranted;
}

bool PartnerSocket::mayReceive(std::size_t size) {
    return !buffers_.needsInputTurn(size) || (!engine_.isDiskBehind() && buffers_.requestInput(size));
}

void PartnerSocket::offerRoom() {
    if (listener_ != nullptr) {
        listener_->onRoom();
    }
}

/// Closing with unread input resets the connection, which could destroy output that is still on its way. So the socket
/// reads on, until the other end closes too or the time is up.
void PartnerSocket::close() {
    constexpr core::Millis lingerTime = 1000;
    listener_ = nullptr;
    isReading_ = true;
    isOver_ = isOver_ || !socket_.stream();
    lingering_.set(engine_.loop().now() + lingerTime);
}

void PartnerSocket::onReady(bool readable, bool /*writable*/) {
    if (!readable || !isReading_ || isOver_) {
        return;
    }
    try {
        reader_.setLargestBuffer(buffers_.share() / 2);
        const std::size_t count = socket_.stream()->read(reader_.space(socket_.stream()->smallestRead()));
        reader_.filled(listener_ != nullptr ? count : 0);
    } catch (const net::NetworkError& error) {
        lose(error.what());
    }
    if (listener_ != nullptr) {
        listener_->onBytes();
    }
}

void PartnerSocket::flush() {
    if (!socket_.stream() || isOver_) {
        return;
    }
    socket_.write(buffers_.share());
    if (socket_.unsent() == 0 && announced_ == 0) {
        buffers_.endOutput();
    }
    socket_.watch(isReading_);
}

} // namespace orchard::server
