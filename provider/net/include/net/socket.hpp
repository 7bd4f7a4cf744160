#pragma once

#include "net/address.hpp"

#include <api/descriptor.hpp>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <utility>

#include <poll.h>

/// Sockets for the client and the queue manager. All are non-blocking and closed on exec, and none raises SIGPIPE.
namespace orchard::net {

class NetworkError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

using api::Descriptor;
using Deadline = std::chrono::steady_clock::time_point;

class TlsContext;
class TlsSession;
struct TlsFacts;

/// A connected socket, with or without TLS. One thread may read while another writes.
class Stream {
public:
    explicit Stream(Descriptor socket);
    Stream(Stream&&) noexcept;
    Stream& operator=(Stream&&) noexcept;
    ~Stream();

    int descriptor() const { return socket_.get(); }
    /// A read into less room may leave bytes behind that poll() does not report.
    std::size_t smallestRead() const;
    /// 0 when nothing is waiting. Throws NetworkError once the stream has ended.
    std::size_t read(std::span<char> into);
    /// 0 when there is no room. The next call must start with the bytes that were not taken. Throws NetworkError.
    std::size_t write(std::string_view bytes);
    /// Whether write() takes several pieces at once. TLS would have to join them.
    bool gathers() const { return !tls_; }
    std::size_t write(std::span<const std::string_view> pieces);

    /// Makes the client's handshake, and checks that the certificate is for `host`. Throws TlsError or NetworkError.
    /// SNI carries `serverName` if there is one, and otherwise `host` unless that is an address.
    void connectTls(const TlsContext& context, const std::string& host, Deadline deadline,
                    const std::string& serverName = {});
    /// Whether the peer opens with a TLS handshake. Empty until its first byte has come. Throws NetworkError.
    std::optional<bool> opensWithTls() const;
    /// The server's handshake is then made by read(), which gives 0 until it is done.
    void acceptTls(const TlsContext& context);
    /// Tells a peer that opened with TLS that no handshake can be made, so that it does not take this for a lost link.
    void declineTls();
    /// Empty without TLS.
    std::optional<TlsFacts> tlsFacts() const;

private:
    Descriptor socket_;
    std::unique_ptr<TlsSession> tls_;
};

/// The first exchange on a new socket. It throws NetworkError if the other end has not answered by the deadline.
using Greeting = std::function<void(Descriptor socket, Deadline deadline)>;

/// Connects to the addresses of a host until `greet` succeeds on one. Each is tried before the deadline, even if
/// another never answers. Throws NetworkError; a TlsError from `greet` ends the search.
void reachHost(const Address& address, Deadline deadline, const std::optional<Address>& source, const Greeting& greet);
/// Tries each address of the host in turn. A `source` with port 0 leaves the port to the system.
Descriptor connectTcp(const Address& address, Deadline deadline, const std::optional<Address>& source = std::nullopt);
/// Connects to the local socket of a queue manager on this machine.
Descriptor connectLocal(std::string_view queueManager);

/// Port 0 picks a free one.
Descriptor listenTcp(const Address& address);
Descriptor listenLocal(std::string_view queueManager);
/// Empty when nobody is waiting. Throws NetworkError when descriptors have run out.
Descriptor accept(const Descriptor& listener);

/// Has the system break an idle TCP socket within a minute of the other host's going away.
void keepAlive(int socket);

/// May return early. Deadline::max() sets no limit.
void pollUntil(std::span<pollfd> wanted, Deadline deadline);

/// Numeric. The host of a local socket is "local".
Address localAddress(int socket);
Address peerAddress(int socket);
/// Whether it is a local socket whose other end runs as the same system user as this process.
bool isOwnUsersSocket(int socket);
bool isLoopback(const Address& numeric);

} // namespace orchard::net
