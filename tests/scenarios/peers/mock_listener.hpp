#pragma once

#include <net/socket.hpp>
#include <orchard/jms.hpp>
#include <wire/segment_reader.hpp>

#include <atomic>
#include <thread>

#include <sys/socket.h>

namespace orchard::test {

/// A socket whose calls wait. They throw net::NetworkError once it has ended.
class MockSocket {
public:
    explicit MockSocket(net::Descriptor socket) : stream_{std::move(socket)} {}

    int descriptor() const { return stream_.descriptor(); }

    std::string read(std::size_t count) {
        std::string bytes(count, '\0');
        for (std::span<char> rest = bytes; !rest.empty(); rest = rest.subspan(stream_.read(rest))) {
            await(POLLIN);
        }
        return bytes;
    }

    /// With its header.
    std::string readSegment() {
        const std::string start = read(8);
        const auto length = wire::Reader{std::string_view{start}.substr(4), wire::ByteOrder::Big}.int32();
        return start + read(static_cast<std::size_t>(length) - start.size());
    }

    void write(std::string_view bytes) {
        for (; !bytes.empty(); bytes.remove_prefix(stream_.write(bytes))) {
            await(POLLOUT);
        }
    }

private:
    void await(short events) const {
        pollfd wanted{descriptor(), events, 0};
        net::pollUntil({&wanted, 1}, net::Deadline::max());
    }

    net::Stream stream_;
};

/// Listens on a free loopback port, and gives each client a thread. It must outlive its clients.
class MockListener {
public:
    explicit MockListener(std::function<void(MockSocket&)> serve)
        : serve_{std::move(serve)}, acceptor_{[this] { accept(); }} {}
    ~MockListener() { shutdown(listener_.get(), SHUT_RDWR); }

    std::uint16_t port() const { return net::localAddress(listener_.get()).port; }
    jms::ConnectionFactory factory() const {
        jms::ConnectionFactory factory;
        factory.setProperty("CONNECTIONNAMELIST", "127.0.0.1:" + std::to_string(port()));
        return factory;
    }

private:
    void accept() {
        std::vector<std::jthread> threads;
        for (pollfd wanted{listener_.get(), POLLIN, 0}; (wanted.revents & POLLHUP) == 0;) {
            net::pollUntil({&wanted, 1}, net::Deadline::max());
            if (net::Descriptor accepted = net::accept(listener_)) {
                threads.emplace_back([this, client = MockSocket{std::move(accepted)}]() mutable {
                    try {
                        serve_(client);
                    } catch (const net::NetworkError&) {
                        // That is how most of them end.
                    }
                    shutdown(client.descriptor(), SHUT_RDWR);
                });
            }
        }
    }

    const std::function<void(MockSocket&)> serve_;
    const net::Descriptor listener_ = net::listenTcp({"127.0.0.1", 0});
    std::jthread acceptor_;
};

/// Adds one part to `reader`, and gives the segment if that completes it.
inline std::optional<wire::Segment> assemble(wire::SegmentReader& reader, std::string_view part) {
    reader.filled(part.copy(reader.space(part.size()).data(), part.size()));
    return reader.next();
}

} // namespace orchard::test
