#include "recording_proxy.hpp"

#include <support/wait.hpp>

#include <array>
#include <map>
#include <poll.h>

namespace orchard::test {
namespace {

constexpr int pollMillis = 20;

void writeAll(net::Stream& stream, std::string_view bytes, const std::stop_token& stop) {
    while (!bytes.empty() && !stop.stop_requested()) {
        pollfd watched{stream.descriptor(), POLLOUT};
        ::poll(&watched, 1, pollMillis);
        bytes.remove_prefix(stream.write(bytes));
    }
}

/// Big-endian, which pcap allows as well.
void appendWords(std::string& out, std::initializer_list<std::uint32_t> words) {
    for (const std::uint32_t word : words) {
        for (const int shift : {24, 16, 8, 0}) {
            out.push_back(static_cast<char>(word >> shift));
        }
    }
}

} // namespace

RecordingProxy::RecordingProxy(std::uint16_t target) : target_{target}, listener_{net::listenTcp({"127.0.0.1", 0})} {
    acceptor_ = std::jthread{[this](const std::stop_token& stop) {
        std::vector<std::jthread> relays;
        while (!stop.stop_requested()) {
            pollfd watched{listener_.get(), POLLIN};
            ::poll(&watched, 1, pollMillis);
            if (net::Descriptor accepted = net::accept(listener_)) {
                relays.emplace_back(&RecordingProxy::relay, this, stop, std::move(accepted),
                                    static_cast<std::uint16_t>(relays.size()));
            }
        }
    }};
}

std::uint16_t RecordingProxy::port() const {
    return net::localAddress(listener_.get()).port;
}

std::vector<RecordingProxy::Packet> RecordingProxy::packets() const {
    const std::lock_guard lock{mutex_};
    return packets_;
}

void RecordingProxy::relay(const std::stop_token& stop, net::Descriptor accepted, std::uint16_t connection) try {
    net::Stream client{std::move(accepted)};
    net::Stream server{net::connectTcp({"127.0.0.1", target_}, std::chrono::steady_clock::now() + patience)};
    std::vector<char> buffer(60'000); // Fits an IP packet.
    while (!stop.stop_requested()) {
        std::array<pollfd, 2> watched{{{client.descriptor(), POLLIN}, {server.descriptor(), POLLIN}}};
        ::poll(watched.data(), watched.size(), pollMillis);
        for (const bool fromClient : {true, false}) {
            const std::string bytes{buffer.data(), (fromClient ? client : server).read(buffer)};
            if (!bytes.empty()) {
                const std::lock_guard lock{mutex_};
                packets_.push_back({connection, fromClient, bytes});
            }
            writeAll(fromClient ? server : client, bytes, stop);
        }
    }
} catch (const net::NetworkError&) { // One end has closed, and now the other is closed too.
}

std::string toPcap(const std::vector<RecordingProxy::Packet>& packets) {
    constexpr std::uint32_t rawIp = 101;
    constexpr std::uint32_t loopback = 0x7F000001;
    constexpr std::uint32_t headersSize = 40;
    std::string file;
    appendWords(file, {0xA1B2C3D4, 0x00020004, 0, 0, 65535, rawIp});
    std::map<std::uint16_t, std::array<std::uint32_t, 2>> sent;
    std::uint32_t second = 0;
    for (const auto& [connection, fromClient, bytes] : packets) {
        const auto size = static_cast<std::uint32_t>(bytes.size());
        const std::uint32_t clientPort = 50000 + connection;
        const std::uint32_t ports =
            fromClient ? clientPort << 16 | net::defaultPort : std::uint32_t{net::defaultPort} << 16 | clientPort;
        std::uint32_t& ours = sent[connection][fromClient ? 0 : 1];
        const std::uint32_t theirs = sent[connection][fromClient ? 1 : 0];
        appendWords(file, {++second, 0, headersSize + size, headersSize + size});
        appendWords(file, {0x45000000 | (headersSize + size), 0, 0x40060000, loopback, loopback}); // IPv4
        appendWords(file, {ports, ours + 1, theirs + 1, 0x5018FFFF, 0});                           // TCP
        file += bytes;
        ours += size;
    }
    return file;
}

} // namespace orchard::test
