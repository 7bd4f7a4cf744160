#include "sockets/buffered_socket.hpp"

namespace orchard::server {

void BufferedSocket::attach(net::Stream stream) {
    stream_ = std::move(stream);
    loop_.watch(stream_->descriptor(), watcher_);
}

std::optional<net::Stream> BufferedSocket::detach() {
    if (stream_) {
        loop_.forget(stream_->descriptor());
    }
    return std::exchange(stream_, std::nullopt);
}

void BufferedSocket::write(std::size_t share) {
    try {
        for (std::size_t count = 1; count > 0 && unsent() > 0 && stream_ && !hasWriteFailed_; sent_ += count) {
            const std::string_view bytes = std::string_view(output_).substr(sent_);
            count = stream_->write(bytes);
            if (trace_ != nullptr) {
                trace_->sent(bytes.substr(0, count));
            }
        }
    } catch (const net::NetworkError&) {
        hasWriteFailed_ = true;
    }
    if (hasWriteFailed_ || unsent() == 0) {
        output_.clear();
        sent_ = 0;
        if (output_.capacity() > 4 * share) {
            output_.shrink_to_fit();
        }
    } else if (sent_ > unsent()) {
        output_.erase(0, std::exchange(sent_, 0));
    }
}

void BufferedSocket::watch(bool reading) {
    if (watchesInput_ != reading || watchesOutput_ != (unsent() > 0)) {
        watchesInput_ = reading;
        watchesOutput_ = unsent() > 0;
        loop_.change(stream_->descriptor(), watcher_, watchesInput_, watchesOutput_);
    }
}

} // namespace orchard::server
