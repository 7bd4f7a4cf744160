#pragma once

#include "multicast/pump.hpp"
#include "multicast/seal.hpp"
#include "multicast/socket.hpp"
#include "multicast/source.hpp"

#include <wire/multicast.hpp>

#include <atomic>
#include <condition_variable>

namespace orchard::multicast {

using wire::extension::Zone;
using Report = wire::extension::MulticastReport;

/// A Source on a socket. Safe from any thread. It works once it has been added to its pump.
class Publisher final : public Pump::Task {
public:
    /// `onRoom` is called on the pump's thread, under no lock, when hasRoom() becomes true. Throws net::NetworkError.
    Publisher(const Zone& zone, const Interface& interface, std::uint64_t grant, Pump& pump,
              std::function<void()> onRoom);

    bool hasRoom() const { return hasRoom_; }
    /// Throws net::NetworkError, with nothing sent, while the network refuses the stream's datagrams.
    void publish(const Publication& publication);
    /// Has the subscribers count so many messages as lost.
    void skip(std::uint64_t messages);
    void noteListener(std::uint64_t listener, bool isPresent);
    /// Its totals, except `messages`.
    Report report() const;

    /// It leaves the pump when its subscribers have all that it has sent.
    void close();
    /// Waits for that. False if some messages have not even been sent.
    bool awaitEnd(Time deadline);

private:
    struct State {
        State(Socket& socket, const Zone& zone, std::uint64_t grant);
        bool send(Socket& socket, const Datagram& datagram);

        Sealer sealer;
        Opener opener;
        Source source;
        /// When the pump will next call serve() without being woken.
        Time due{};
        /// Why the latest datagram could not be sent.
        std::string fault;
        Time faultySince = never;
        std::uint64_t rejected = 0;
        bool closing = false;
        bool hasEnded = false;
    };

    int descriptor() const override { return socket_.descriptor(); }
    std::optional<Time> serve(bool readable) override;

    Pump& pump_;
    const std::function<void()> onRoom_;
    std::atomic<bool> hasRoom_ = true;
    Socket socket_;
    api::Guarded<std::unique_ptr<State>> state_;
    std::condition_variable ended_;
};

} // namespace orchard::multicast
