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
    ~Subscriber() override;

    /// Replaces its zones. Those that it had go on where they are; the others count from this grant.
    void setZones(const std::vector<Zone>& zones, std::uint64_t grant, Time grantedAt);
    /// Adds its totals, but for the count of messages.
    void addTo(Report& report) const;
    /// It leaves the pump when that next wakes.
    void close();

private:
    class Reader;

    int descriptor() const override { return socket_.descriptor(); }
    std::optional<Time> serve(bool readable) override;

    mutable std::mutex mutex_;
    Terms terms_;
    Socket socket_;
    Unpacker unpacker_;
    /// By the id of the key.
    std::map<std::uint64_t, std::unique_ptr<Reader>> readers_;
    /// With the totals of the zones that it has left.
    Report counted_;
    bool closed_ = false;
};

} // namespace orchard::multicast
