#include "support/proxy.hpp"

#include "support/wait.hpp"

#include <net/socket.hpp>

#include <algorithm>
#include <array>
#include <list>
#include <mutex>
#include <thread>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

namespace orchard::test {
namespace {

constexpr std::size_t mostHeldBack = 4 << 20;
constexpr std::size_t client = 0, broker = 1;

/// One end of a link, with what has been read from it for the other.
struct End {
    net::Stream stream;
    std::uint16_t linkNumber = 0;
    std::string pending;
    std::size_t untilStall = SIZE_MAX;
    bool stalled = false;
    bool ended = false;

    bool wantsInput() const { return !ended && pending.size() < mostHeldBack; }
    bool wantsOutput() const { return !stalled && !pending.empty(); }
    bool isDone() const { return ended && !stalled && pending.empty(); }
};
using Link = std::array<End, 2>;

/// Whether what comes from this end travels that way.
bool travels(std::size_t end, Proxy::Way way) {
    return (static_cast<unsigned>(way) & (1U << end)) != 0;
}

} // namespace

class Proxy::Relay {
public:
    explicit Relay(std::uint16_t brokerPort) : brokerPort_{brokerPort}, thread_{[this] { run(); }} {}
    ~Relay() {
        change([this] { stopping_ = true; });
        thread_.join();
    }

    std::uint16_t port() const { return net::localAddress(listener_.get()).port; }

    void change(auto action) {
        const std::lock_guard lock(mutex);
        action();
        eventfd_write(bell_.get(), 1);
    }

    std::mutex mutex;
    std::list<Link> links;
    std::array<std::size_t, 2> bytes{};
    bool refusing = false;
    std::optional<std::vector<Packet>> recording;

private:
    void run() {
        for (std::unique_lock lock(mutex); !stopping_;) {
            std::vector<pollfd> wanted{{bell_.get(), POLLIN, 0}, {listener_.get(), POLLIN, 0}};
            for (const Link& link : links) {
                for (const std::size_t end : {client, broker}) {
                    const int events =
                        (link[end].wantsInput() ? POLLIN : 0) | (link[1 - end].wantsOutput() ? POLLOUT : 0);
                    wanted.push_back({events != 0 ? link[end].stream.descriptor() : -1, static_cast<short>(events), 0});
                }
            }
            lock.unlock();
            poll(wanted.data(), wanted.size(), -1);
            lock.lock();
            eventfd_t rings = 0;
            eventfd_read(bell_.get(), &rings);
            accept();
            for (Link& link : links) {
                relay(link, client);
                relay(link, broker);
            }
            links.remove_if([](const Link& link) { return link[client].isDone() || link[broker].isDone(); });
        }
    }

    void accept() {
        try {
            if (net::Descriptor socket = net::accept(listener_); socket && !refusing) {
                net::Descriptor onward =
                    net::connectTcp({"127.0.0.1", brokerPort_}, std::chrono::steady_clock::now() + patience);
                links.push_back(
                    {End{net::Stream(std::move(socket)), accepted_}, End{net::Stream(std::move(onward)), accepted_}});
                ++accepted_;
            }
        } catch (const net::NetworkError&) {
            return; // The client sees its socket close, as behind any proxy whose server is down.
        }
    }

    void relay(Link& link, std::size_t from) {
        End& source = link[from];
        try {
            const std::size_t count = source.wantsInput() ? source.stream.read(buffer_) : 0;
            source.pending.append(buffer_.data(), count);
            bytes[from] += count;
            if (recording && count > 0) {
                recording->push_back({source.linkNumber, from == client, {buffer_.data(), count}});
            }
        } catch (const net::NetworkError&) {
            source.ended = true;
        }
        try {
            if (source.wantsOutput()) {
                const std::size_t count =
                    link[1 - from].stream.write(std::string_view(source.pending).substr(0, source.untilStall));
                source.pending.erase(0, count);
                source.untilStall -= count;
                source.stalled = source.untilStall == 0;
            }
        } catch (const net::NetworkError&) {
            source.pending.clear();
        }
    }

    const std::uint16_t brokerPort_;
    const net::Descriptor listener_ = net::listenTcp({"127.0.0.1", 0});
    const net::Descriptor bell_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
    std::array<char, 60'000> buffer_{};
    std::uint16_t accepted_ = 0;
    bool stopping_ = false;
    std::thread thread_;
};

Proxy::Proxy(std::uint16_t brokerPort) : relay_{std::make_unique<Relay>(brokerPort)} {}

Proxy::~Proxy() = default;

std::uint16_t Proxy::port() const {
    return relay_->port();
}

jms::ConnectionFactory Proxy::through(jms::ConnectionFactory factory) const {
    factory.clearProperty("CONNECTIONNAMELIST");
    factory.setProperty("HOSTNAME", "127.0.0.1");
    factory.setProperty("PORT", port());
    return factory;
}

void Proxy::cut() {
    relay_->change([this] { relay_->links.clear(); });
}

void Proxy::orphan() {
    relay_->change([this] {
        for (Link& link : relay_->links) {
            shutdown(link[client].stream.descriptor(), SHUT_RDWR);
            link[client].ended = link[client].stalled = link[broker].stalled = true;
        }
    });
}

void Proxy::stall(Way way) {
    relay_->change([&] {
        for (Link& link : relay_->links) {
            for (const std::size_t end : {client, broker}) {
                link[end].stalled = link[end].stalled || travels(end, way);
            }
        }
    });
}

void Proxy::stallAfter(std::size_t bytes, Way way) {
    relay_->change([&] {
        for (Link& link : relay_->links) {
            for (const std::size_t end : {client, broker}) {
                link[end].untilStall = travels(end, way) ? bytes : link[end].untilStall;
            }
        }
    });
}

void Proxy::resume() {
    relay_->change([this] {
        for (Link& link : relay_->links) {
            link[client].stalled = link[broker].stalled = false;
            link[client].untilStall = link[broker].untilStall = SIZE_MAX;
        }
    });
}

void Proxy::setRefusing(bool refusing) {
    relay_->change([&] { relay_->refusing = refusing; });
}

std::size_t Proxy::links() const {
    const std::lock_guard lock(relay_->mutex);
    return static_cast<std::size_t>(
        std::ranges::count_if(relay_->links, [](const Link& link) { return !link[client].ended; }));
}

std::size_t Proxy::bytes(Way way) const {
    const std::lock_guard lock(relay_->mutex);
    return (travels(client, way) ? relay_->bytes[client] : 0) + (travels(broker, way) ? relay_->bytes[broker] : 0);
}

std::size_t Proxy::heldBack(Way way) const {
    const std::lock_guard lock(relay_->mutex);
    std::size_t total = 0;
    for (const Link& link : relay_->links) {
        for (const std::size_t end : {client, broker}) {
            total += travels(end, way) && link[end].stalled ? link[end].pending.size() : 0;
        }
    }
    return total;
}

void Proxy::startRecording() {
    relay_->change([this] { relay_->recording.emplace(); });
}

std::vector<Proxy::Packet> Proxy::recording() const {
    const std::lock_guard lock(relay_->mutex);
    return relay_->recording.value_or(std::vector<Packet>{});
}

} // namespace orchard::test
