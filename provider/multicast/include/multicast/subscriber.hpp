#pragma once

#include "multicast/interest.hpp"
#include "multicast/mailbox.hpp"
#include "multicast/publisher.hpp"

namespace orchard::multicast {

/// One subscription on one group: a socket, and a Sink for each of its zones there. Safe from any thread. It works
/// once it has been added to a pump.
class Subscriber final : public Pump::Task {
public:
    struct Terms {
        std::uint64_t listener = 0;
        bool wantsRepairs = true;
        Interest interest;
        std::shared_ptr<Mailbox> mailbox;
        /// Called on the pump's thread, under no lock, when the mailbox has news.
        std::function<void()> onNews;
    };

    /// Throws net::NetworkError.
    Subscriber(const Group& group, const Interface& interface, Terms terms);

    /// Replaces its zones. Those that it already had keep their positions; new ones start from this grant.
    void setZones(const std::vector<Zone>& zones, std::uint64_t grant, Time grantedAt);
    /// Adds its totals, except `messages`.
    void addTo(Report& report) const;
    /// It leaves the pump when that next wakes.
    void close();

private:
    class Reader;
    struct State {
        /// By the id of the key.
        std::map<std::uint64_t, std::shared_ptr<Reader>> readers;
        /// Includes the totals of the zones that it has left.
        Report counted;
        bool closed = false;
    };

    int descriptor() const override { return socket_.descriptor(); }
    std::optional<Time> serve(bool readable) override;

    /// Only the pump's thread changes these two.
    Terms terms_;
    Unpacker unpacker_;
    Socket socket_;
    api::Guarded<State> state_;
};

} // namespace orchard::multicast
