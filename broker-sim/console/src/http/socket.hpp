#pragma once

#include <net/tls.hpp>

#include <QSslSocket>

#include <atomic>
#include <functional>

namespace orchard::console::http {

/// The blocking socket of one connection, used only by that connection's thread. No call waits past the timeout.
/// Methods throw net::NetworkError.
class Socket {
public:
    /// Works on a duplicate of the descriptor, so that its owner can safely shut it down from another thread.
    /// While a call waits for the peer, `waitingSince` holds the start of the timeout, and otherwise Deadline::max().
    Socket(int descriptor, std::atomic<net::Deadline>& waitingSince);

    /// Sets one deadline for all the calls that follow.
    void setTimeout(std::chrono::seconds timeout);
    /// Waits for the next byte, and leaves it unread.
    char peek();
    /// At least one byte and at most `most`. It stops after a line feed.
    std::string readLine(std::size_t most);
    std::string readExactly(std::size_t count);
    void write(std::string_view bytes);
    /// Ends the output and discards input for a moment, since a reset could overtake the last response.
    [[noreturn]] void linger();

    /// Makes the server's handshake. Throws net::TlsError, after the handshake, for a certificate that is not trusted.
    net::TlsFacts acceptTls(const net::TlsContext& context);

private:
    bool isConnected() const { return socket_.state() == QAbstractSocket::ConnectedState; }
    void waitFor(const std::function<bool(int milliseconds)>& wait);

    QSslSocket socket_;
    int descriptor_;
    std::atomic<net::Deadline>& waitingSince_;
    net::Deadline start_;
    net::Deadline deadline_;
};

} // namespace orchard::console::http
