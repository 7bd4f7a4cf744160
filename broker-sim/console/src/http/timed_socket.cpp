#include "http/timed_socket.hpp"

#include <array>

#include <poll.h>
#include <sys/socket.h>

namespace orchard::console::http {

using namespace std::chrono;

void TimedSocket::allow(seconds time) {
    allowedAt_ = steady_clock::now();
    deadline_ = allowedAt_ + time;
}

void TimedSocket::await(short event) {
    const auto left = ceil<milliseconds>(deadline_ - steady_clock::now()).count();
    std::array<pollfd, 2> watched{{{stream_.descriptor(), event, 0}, {alarm_, POLLIN, 0}}};
    waitingSince_ = allowedAt_;
    const int ready = left > 0 ? ::poll(watched.data(), watched.size(), static_cast<int>(left)) : 0;
    waitingSince_ = net::Deadline::max();
    if (ready == 0 || watched[1].revents != 0) {
        throw net::NetworkError("time is up");
    }
}

bool TimedSocket::opensWithTls() {
    for (;; await(POLLIN)) {
        if (const std::optional<bool> answer = stream_.opensWithTls()) {
            return *answer;
        }
    }
}

std::string_view TimedSocket::peek() {
    constexpr std::size_t usualRead = 16 << 10;
    buffer_.resize(std::max(stream_.smallestRead(), usualRead));
    while (unread_.empty()) {
        unread_ = {buffer_.data(), stream_.read(buffer_)};
        if (unread_.empty()) {
            await(POLLIN);
        }
    }
    return unread_;
}

void TimedSocket::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const std::size_t written = stream_.write(bytes);
        bytes.remove_prefix(written);
        if (written == 0) {
            await(POLLOUT);
        }
    }
}

void TimedSocket::linger() {
    ::shutdown(stream_.descriptor(), SHUT_WR);
    allow(2s);
    while (steady_clock::now() < deadline_) {
        skip(peek().size());
    }
}

std::optional<net::Deadline> TimedSocket::waitingSince() const {
    const net::Deadline since = waitingSince_;
    return since != net::Deadline::max() ? std::optional(since) : std::nullopt;
}

void TimedSocket::interrupt() {
    ::shutdown(stream_.descriptor(), SHUT_RDWR);
}

} // namespace orchard::console::http
