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

bool BufferedSocket::canGather(std::size_t length) const {
    constexpr std::size_t cheaperToCopy = 1024, mostGathered = 64;
    return length > cheaperToCopy && gathered_.size() < mostGathered && stream_ && stream_->gathers() &&
           trace_ == nullptr && !hasWriteFailed_;
}

void BufferedSocket::gather(std::string_view bytes, std::shared_ptr<const void> owner) {
    gathered_.push_back({output_.size(), bytes, std::move(owner)});
    gatheredBytes_ += bytes.size();
}

void BufferedSocket::writeGathered() {
    const std::vector<Gathered> gathered = std::exchange(gathered_, {});
    gatheredBytes_ = 0;
    std::vector<std::string_view> pieces;
    pieces.reserve(2 * gathered.size() + 1);
    for (const Gathered& each : gathered) {
        pieces.push_back(std::string_view(output_).substr(sent_, each.at - sent_));
        pieces.push_back(each.bytes);
        sent_ = each.at;
    }
    pieces.push_back(std::string_view(output_).substr(sent_));
    std::size_t taken = stream_ ? stream_->write(pieces) : 0;
    std::string rest;
    for (const std::string_view piece : pieces) {
        const std::size_t skipped = std::min(taken, piece.size());
        rest += piece.substr(skipped);
        taken -= skipped;
    }
    output_.assign(rest);
    sent_ = 0;
}

void BufferedSocket::write(std::size_t share) {
    if (unsent() > 0 && !loop_.maySend()) {
        hasWriteFailed_ = true;
        gathered_.clear();
        gatheredBytes_ = 0;
    }
    const std::size_t before = unsent();
    try {
        if (!gathered_.empty()) {
            writeGathered();
        }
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
    writes_ += unsent() < before ? 1 : 0;
    bytesWritten_ += before - unsent();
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
