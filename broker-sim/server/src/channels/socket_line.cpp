#include "channels/socket_line.hpp"

namespace orchard::server {
namespace {

/// Closing with unread input resets the connection, which could destroy the last words. So a line that is closed
/// reads on, until the other end closes too or this time is up.
constexpr core::Millis lingerTime = 1000;
constexpr std::size_t largestIdleBuffer = 8 << 20;

} // namespace

SocketLine::SocketLine(EventLoop& loop) : loop_(loop), lingering_(loop.alarms(), [this] { isOver_ = true; }) {}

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
        if (output_.capacity() > largestIdleBuffer) {
            output_.shrink_to_fit();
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
