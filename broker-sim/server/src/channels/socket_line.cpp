#include "channels/socket_line.hpp"

#include "engine.hpp"

namespace orchard::server {
namespace {

/// Closing with unread input resets the connection, which could destroy the last words. So a line that is closed
/// reads on, until the other end closes too or this time is up.
constexpr core::Millis lingerTime = 1000;
/// An idle line with its agent.
constexpr std::size_t lineCost = 8 << 10;

} // namespace

SocketLine::SocketLine(Engine& engine)
    : engine_(engine), loop_(engine.loop()), lingering_(loop_.alarms(), [this] { isOver_ = true; }),
      memory_(engine.manager().context().memory, lineCost),
      inputTurn_(engine.transit(), TransitBudget::In, [this] { offerRoom(); }),
      outputTurn_(engine.transit(), TransitBudget::Out, [this] { offerRoom(); }) {}

SocketLine::~SocketLine() {
    if (stream_) {
        loop_.forget(stream_->descriptor());
    }
}

void SocketLine::attach(net::Stream stream) {
    stream_ = std::move(stream);
    loop_.watch(stream_->descriptor(), *this);
}

void SocketLine::lose(const std::string& cause) {
    isOver_ = true;
    if (Listener* listener = std::exchange(listener_, nullptr)) {
        listener->onLoss(cause);
    }
}

void SocketLine::send(std::string_view bytes) {
    output_.append(bytes);
    if (bytes.size() >= announced_) {
        announced_ = 0;
    }
}

bool SocketLine::maySend(std::size_t waiting, std::size_t size) {
    const std::size_t share = engine_.socketShare();
    const std::size_t ahead = output_.size() - sent_ + waiting;
    if (ahead > 4 * share) {
        return false;
    }
    if (size <= share) {
        return true;
    }
    const bool isGranted = outputTurn_.request(ahead + size);
    announced_ = isGranted ? size : announced_;
    return isGranted;
}

bool SocketLine::mayReceive(std::size_t size) {
    return size <= engine_.socketShare() || (!engine_.isDiskBehind() && inputTurn_.request(size));
}

void SocketLine::offerRoom() {
    if (listener_ != nullptr) {
        listener_->onRoom();
    }
}

void SocketLine::close() {
    listener_ = nullptr;
    isReading_ = true;
    isOver_ = isOver_ || !stream_;
    lingering_.set(loop_.now() + lingerTime);
}

void SocketLine::onReady(bool readable, bool /*writable*/) {
    if (!readable || !isReading_ || isOver_) {
        return;
    }
    try {
        reader_.setLargestBuffer(engine_.socketShare() / 2);
        const std::size_t count = stream_->read(reader_.space(stream_->smallestRead()));
        reader_.filled(listener_ != nullptr ? count : 0);
    } catch (const net::NetworkError& error) {
        lose(error.what());
    }
    if (listener_ != nullptr) {
        listener_->onBytes();
    }
}

void SocketLine::write() {
    try {
        for (std::size_t count = 1; sent_ < output_.size() && count > 0 && !isDeaf_; sent_ += count) {
            count = stream_->write(std::string_view(output_).substr(sent_));
        }
    } catch (const net::NetworkError&) {
        isDeaf_ = true;
    }
    if (isDeaf_ || sent_ == output_.size()) {
        output_.clear();
        sent_ = 0;
        if (output_.capacity() > 4 * engine_.socketShare()) {
            output_.shrink_to_fit();
        }
        if (announced_ == 0) {
            outputTurn_.end();
        }
    } else if (2 * sent_ > output_.size()) {
        output_.erase(0, std::exchange(sent_, 0));
    }
}

void SocketLine::flush() {
    if (!stream_ || isOver_) {
        return;
    }
    write();
    if (watchesInput_ != isReading_ || watchesOutput_ == output_.empty()) {
        watchesInput_ = isReading_;
        watchesOutput_ = !output_.empty();
        loop_.change(stream_->descriptor(), *this, watchesInput_, watchesOutput_);
    }
}

} // namespace orchard::server
