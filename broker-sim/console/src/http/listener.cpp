#include "http/listener.hpp"

#include "http/connection.hpp"

#include <api/quiet_thread.hpp>

#include <algorithm>
#include <array>

#include <poll.h>
#include <sys/eventfd.h>

namespace orchard::console::http {

struct Listener::Guest {
    Guest(net::Descriptor accepted, int alarm, Handler& handler)
        : socket(std::move(accepted), alarm), thread(orchard::api::startQuietThread("orchard-http", [this, &handler] {
              serveConnection(socket, handler);
              socket.interrupt();
              hasLeft = true;
          })) {}
    ~Guest() { thread.join(); }

    TimedSocket socket;
    std::atomic<bool> hasLeft = false;
    bool isDismissed = false;
    std::thread thread;
};

Listener::Listener(net::Descriptor socket, Handler& handler)
    : socket_(std::move(socket)), address_(net::localAddress(socket_.get())), handler_(handler),
      alarm_(eventfd(0, EFD_CLOEXEC)) {
    if (!alarm_) {
        throw std::system_error(errno, std::generic_category(), "cannot start the console");
    }
    thread_ = orchard::api::startQuietThread("orchard-http", [this] { run(); });
}

Listener::~Listener() {
    eventfd_write(alarm_.get(), 1);
    thread_.join();
}

void Listener::run() {
    constexpr int sweepMillis = 2000, retryMillis = 200;
    std::array<pollfd, 2> watched{{{alarm_.get(), POLLIN, 0}, {socket_.get(), POLLIN, 0}}};
    while (watched[0].revents == 0) {
        guests_.remove_if([](const Guest& guest) { return guest.hasLeft.load(); });
        try {
            if (net::Descriptor accepted = net::accept(socket_)) {
                welcome(std::move(accepted));
            }
            ::poll(watched.data(), watched.size(), guests_.empty() ? -1 : sweepMillis);
        } catch (const std::runtime_error&) { // out of descriptors or threads
            ::poll(watched.data(), 1, retryMillis);
        }
    }
}

void Listener::welcome(net::Descriptor socket) {
    if (makeRoom()) {
        guests_.emplace_back(std::move(socket), alarm_.get(), handler_);
    }
}

bool Listener::makeRoom() {
    constexpr std::ptrdiff_t mostGuests = 64;
    if (std::ranges::count(guests_, false, &Guest::isDismissed) < mostGuests) {
        return true;
    }
    Guest* slowest = nullptr;
    net::Deadline earliest = net::Deadline::max();
    for (Guest& guest : guests_) {
        if (const auto since = guest.socket.waitingSince(); since && *since < earliest && !guest.isDismissed) {
            earliest = *since;
            slowest = &guest;
        }
    }
    // Those that were dismissed have their threads for a moment longer.
    if (slowest == nullptr || std::ssize(guests_) >= 4 * mostGuests) {
        return false;
    }
    slowest->isDismissed = true;
    slowest->socket.interrupt();
    return true;
}

} // namespace orchard::console::http
