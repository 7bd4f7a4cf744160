#pragma once

#include <common/polling.hpp>

#include <proton/connection_driver.h>
#include <proton/engine.h>

namespace orchard::amqp {

using namespace common;

/// What a client says of itself on connecting.
struct Login {
    std::string host;
    std::string container;
    std::string application;
    std::string user;
    std::string password;
    bool hasCertificate = false;
};

/// One socket, and Proton's protocol engine on it. Proton does no I/O, and starts no thread.
class Engine {
public:
    Engine(net::Stream stream, const Login& login);
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;
    ~Engine() { pn_connection_driver_destroy(&driver_); }

    pn_connection_t* connection() const { return driver_.connection; }
    /// Null if there is none.
    pn_event_t* nextEvent() { return pn_connection_driver_next_event(&driver_); }
    bool hasEvent() { return pn_connection_driver_has_event(&driver_); }

    /// Takes in what has arrived. Throws net::NetworkError, also for an earlier write that failed.
    void read();
    /// Turns what has been done so far into frames, so that nothing later can overtake it, and writes what fits.
    void flush();
    std::size_t unsent() const { return output_.size() - written_; }
    /// How many bytes the socket has taken.
    std::uint64_t sent() const { return forgotten_ + written_; }
    bool hasFailed() const { return !writeFailure_.empty(); }
    /// Sends and checks heartbeats, and returns when to call it again.
    Deadline tick();
    pollfd wanted() const;

    // What the broker said of itself.

    std::string container() const;
    bool offers(std::string_view capability) const;
    bool isArtemis() const;

private:
    net::Stream stream_;
    pn_connection_driver_t driver_{};
    std::vector<char> input_;
    std::string output_;
    /// Bytes that the socket has taken: those still at the front of `output_`, and those erased from it.
    std::size_t written_ = 0;
    std::uint64_t forgotten_ = 0;
    std::string writeFailure_;
};

inline pn_bytes_t bytesOf(std::string_view text) {
    return pn_bytes(text.size(), text.data());
}

inline std::string_view viewOf(pn_bytes_t bytes) {
    return {bytes.start, bytes.size};
}

} // namespace orchard::amqp
