#include "system.hpp"
#include "tls_session.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <vector>

#include <sys/socket.h>

namespace orchard::net {
namespace {

/// The count that recv() or send() gave, with 0 for "not now".
std::size_t transferred(ssize_t count) {
    if (count < 0 && errno != EAGAIN && errno != EINTR) {
        throw NetworkError(textOf(errno));
    }
    return static_cast<std::size_t>(std::max<ssize_t>(count, 0));
}

std::size_t receive(int socket, std::span<char> into, int flags) {
    const ssize_t count = ::recv(socket, into.data(), into.size(), flags);
    if (count == 0) {
        throw NetworkError(closedByPeer);
    }
    return transferred(count);
}

} // namespace

Stream::Stream(Descriptor socket) : socket_(std::move(socket)) {}
Stream::Stream(Stream&&) noexcept = default;
Stream& Stream::operator=(Stream&&) noexcept = default;
Stream::~Stream() = default;

std::size_t Stream::smallestRead() const {
    return tls_ ? TlsSession::recordSize : 1;
}

std::size_t Stream::read(std::span<char> into) {
    return tls_ ? tls_->read(into) : receive(socket_.get(), into, 0);
}

std::size_t Stream::write(std::string_view bytes) {
    return tls_ ? tls_->write(bytes) : transferred(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
}

std::size_t Stream::write(std::span<const std::string_view> pieces) {
    std::vector<iovec> places;
    places.reserve(pieces.size());
    for (const std::string_view piece : pieces) {
        places.push_back({const_cast<char*>(piece.data()), piece.size()});
    }
    const msghdr message{.msg_iov = places.data(), .msg_iovlen = places.size()};
    return transferred(::sendmsg(socket_.get(), &message, MSG_NOSIGNAL));
}

void Stream::connectTls(const TlsContext& context, const std::string& host, Deadline deadline,
                        const std::string& serverName) {
    tls_ = std::make_unique<TlsSession>(context, socket_.get());
    tls_->connect(host, serverName, deadline);
}

std::optional<bool> Stream::opensWithTls() const {
    constexpr char handshakeRecord = 0x16;
    char first = 0;
    return receive(socket_.get(), {&first, 1}, MSG_PEEK) == 0 ? std::nullopt : std::optional(first == handshakeRecord);
}

void Stream::acceptTls(const TlsContext& context) {
    tls_ = std::make_unique<TlsSession>(context, socket_.get());
    tls_->accept();
}

void Stream::declineTls() {
    constexpr std::array<char, 7> handshakeFailureAlert{0x15, 3, 3, 0, 2, 2, 40};
    write({handshakeFailureAlert.data(), handshakeFailureAlert.size()});
}

std::optional<TlsFacts> Stream::tlsFacts() const {
    return tls_ ? std::optional(tls_->facts()) : std::nullopt;
}

} // namespace orchard::net
