#pragma once

#include "channels/inboxes.hpp"
#include "channels/receiving_agent.hpp"
#include "channels/sender.hpp"

namespace orchard::network {

inline bool isReceiver(const core::Definition& channel) {
    return channel.is(Attr::CHLTYPE, "RCVR") || channel.is(Attr::CHLTYPE, "CLUSRCVR");
}

/// Such a channel only holds the defaults for new ones.
inline bool isTemplate(const core::Definition& channel) {
    return channel.name.starts_with("SYSTEM.DEF.");
}

/// The data of a message, less what a publication has in front of it between queue managers.
std::string_view dataAsPut(const Arrival& arrival);

/// Takes the messages that are addressed to the network's own system queues. Both methods return false for any other,
/// and throw core::Refusal or wire::WireError.
class SystemQueues {
public:
    virtual ~SystemQueues() = default;
    virtual bool takeControl(const Origin& origin, const Arrival& arrival) = 0;
    virtual bool takePublication(core::Publisher& publisher, core::UnitOfWork& work, const Origin& origin,
                                 const Arrival& arrival) = 0;
    /// Whether a control message of that queue manager is still being carried out.
    virtual bool isBusyWith(const Origin& origin) const = 0;
};

/// All the channels between this queue manager and others.
class Channels {
public:
    using Senders = std::map<std::string, Sender, std::less<>>;

    /// Takes hold of the messages that were in doubt when the queue manager stopped.
    Channels(core::QueueManager& manager, Carrier& carrier, SystemQueues& systemQueues);
    ~Channels();

    core::QueueManager& manager() const { return manager_; }
    Carrier& carrier() const { return carrier_; }
    SystemQueues& systemQueues() const { return systemQueues_; }
    Inboxes& inboxes() { return inboxes_; }
    Senders& senders() { return senders_; }

    Sender* findSender(std::string_view name) { return api::findIn(senders_, name); }
    /// Throws core::Refusal.
    Sender& requireSender(std::string_view name);
    const core::Definition* findReceiver(std::string_view name) const;
    /// Makes the sender, or gives it this definition.
    Sender& provideSender(const core::Definition& definition);
    void removeSender(const std::string& name);
    void wakeSendersTo(std::string_view partner);

    /// Throws core::Refusal unless a channel may change so; either may be null. The change follows.
    void prepareChange(const core::Definition* before, const core::Definition* after);
    /// Makes and updates the senders that commands have defined.
    void followDefinitions();

    /// A sender has started, stopped, connected or lost its connection.
    void noteChange() { changed_ = true; }
    bool takeChange() { return std::exchange(changed_, false); }
    bool hasChanged() const { return changed_; }

    template <class T>
    T& add(std::unique_ptr<T> agent) {
        T& added = *agent;
        agents_.push_back(std::move(agent));
        return added;
    }
    std::vector<ReceivingAgent*> receivers() const;
    void closeReceivers(std::string_view name, const std::string& why);
    /// The latest, by channel.
    const auto& receiverFaults() const { return receiverFaults_; }
    /// Logs it, unless it is the same as the last, and keeps it for the status.
    void noteReceiverFault(const std::string& channel, const std::string& text);
    bool awaitsSync() const;
    void onSynced();
    /// Frees the agents that are over.
    void sweep();
    void closeAll(const wire::Status& status);

private:
    core::QueueManager& manager_;
    Carrier& carrier_;
    SystemQueues& systemQueues_;
    Inboxes inboxes_;
    std::map<std::string, std::string, std::less<>> receiverFaults_;
    bool changed_ = false;
    std::vector<std::unique_ptr<Agent>> agents_;
    Senders senders_;
};

} // namespace orchard::network
