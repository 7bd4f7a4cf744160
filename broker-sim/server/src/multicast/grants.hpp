#pragma once

#include "core/sessions/session.hpp"
#include "multicast/bridges.hpp"

namespace orchard::server {

class Conversation;

/// Hands multicast addresses and keys to the handles of Orchard's clients, keeps them up to date, and takes their
/// reports.
class Grants {
public:
    explicit Grants(Engine& engine);
    Grants(const Grants&) = delete;
    Grants& operator=(const Grants&) = delete;
    ~Grants();

    Zones& zones() { return zones_; }

    /// Marks a subscription that can use multicast.
    static void prepareSubscribe(const Conversation& conversation, core::SubscribeRequest& request);

    // For handles that have just been opened. They are closed again if these throw core::Refusal or LookUpPending.

    core::BatchNumber admitPublisher(Conversation& conversation, core::Handle& handle);
    core::BatchNumber admitSubscriber(Conversation& conversation, const core::Session::Subscribed& handles);

    void takeReport(core::Session& session, std::int32_t number, const wire::extension::MulticastReport& report);

    bool needsDispatch() const { return !presences_.empty() || !moved_.empty() || version_ != zones_.version(); }
    /// Tells clients what has changed.
    void dispatch();

private:
    struct Holder;
    struct Members {
        std::set<Holder*> publishers;
        std::set<Holder*> subscribers;
    };

    core::BatchNumber admit(Conversation& conversation, core::Handle& handle,
                            std::shared_ptr<core::Subscription> subscription);
    /// With `strictly`, throws core::Refusal if the holder's own topic cannot be served.
    std::vector<Zone> zonesFor(const Holder& holder, bool strictly);
    void addZonesBelow(const core::SubscriptionSettings& subscription, std::vector<Zone>& zones);
    void place(Holder& holder, std::vector<Zone> zones);
    void send(const Holder& holder);
    void renew(Holder& holder);
    /// It takes one turn, which a queue manager without multicast should be spared.
    void renewAll();
    bool isWorthRenewingAll() const;
    std::vector<std::uint64_t> listenersIn(std::string_view zone) const;

    Engine& engine_;
    Zones zones_;
    Bridges bridges_;
    std::uint64_t version_ = 0;
    /// Includes those whose topics have no multicast at present.
    std::set<Holder*> holders_;
    /// The publishers among them whose anchor has moved since the last dispatch.
    std::set<Holder*> moved_;
    std::map<std::string, Members, std::less<>> byZone_;
    /// Subscribers that have come or gone. Publishers are told in dispatch(), since a socket may be half destroyed now.
    std::vector<wire::extension::SubscriberPresence> presences_;
};

} // namespace orchard::server
