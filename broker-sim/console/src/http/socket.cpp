#include "http/socket.hpp"

#include "http/tls.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

namespace orchard::console::http {

using namespace std::chrono;

/// Bounds Qt's buffers in both directions.
constexpr std::size_t bufferSize = 64 << 10;

Socket::Socket(int descriptor, std::atomic<net::Deadline>& waitingSince)
    : descriptor_(descriptor), waitingSince_(waitingSince) {
    if (!socket_.setSocketDescriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0))) {
        throw net::NetworkError(socket_.errorString().toStdString());
    }
    socket_.setSocketOption(QAbstractSocket::LowDelayOption, 1);
    socket_.setReadBufferSize(bufferSize);
}

void Socket::setTimeout(seconds timeout) {
    start_ = steady_clock::now();
    deadline_ = start_ + timeout;
}

void Socket::waitFor(const std::function<bool(int)>& wait) {
    const auto left = ceil<milliseconds>(deadline_ - steady_clock::now()).count();
    waitingSince_ = start_;
    const bool isReady = left > 0 && isConnected() && wait(static_cast<int>(left));
    waitingSince_ = net::Deadline::max();
    if (!isReady) {
        throw net::NetworkError("the connection has ended or timed out");
    }
}

char Socket::peek() {
    char next = 0;
    while (socket_.bytesAvailable() == 0 || socket_.peek(&next, 1) != 1) {
        waitFor([this](int left) { return socket_.waitForReadyRead(left) || socket_.bytesAvailable() > 0; });
    }
    return next;
}

std::string Socket::readLine(std::size_t most) {
    peek();
    return socket_.readLine(static_cast<qint64>(most) + 1).toStdString(); // Qt's limit counts a closing zero.
}

std::string Socket::readExactly(std::size_t count) {
    std::string bytes;
    while (bytes.size() < count) {
        peek();
        bytes += socket_.read(static_cast<qint64>(std::min(count - bytes.size(), bufferSize))).toStdString();
    }
    return bytes;
}

void Socket::write(std::string_view bytes) {
    // waitForBytesWritten() would also read, and so drop the response to a client that has closed only its output.
    pollfd writable{descriptor_, POLLOUT, 0};
    for (std::size_t at = 0; at < bytes.size() && isConnected(); at += bufferSize) {
        socket_.write(bytes.data() + at, static_cast<qint64>(std::min(bytes.size() - at, bufferSize)));
        for (socket_.flush(); socket_.bytesToWrite() + socket_.encryptedBytesToWrite() > 0; socket_.flush()) {
            waitFor([&writable](int left) { return ::poll(&writable, 1, left) > 0; });
        }
    }
}

void Socket::linger() {
    ::shutdown(descriptor_, SHUT_WR);
    for (setTimeout(2s);;) { // The timeout or the peer's close ends this, by an exception.
        readExactly(bufferSize);
    }
}

net::TlsFacts Socket::acceptTls(const net::TlsContext& context) {
    socket_.setSslConfiguration(serverConfiguration(context));
    socket_.startServerEncryption();
    waitFor([this](int left) { return socket_.waitForEncrypted(left); });
    return verifiedFacts(socket_, context);
}

} // namespace orchard::console::http
