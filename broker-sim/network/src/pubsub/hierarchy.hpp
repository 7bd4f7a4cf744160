#pragma once

#include "channels/channels.hpp"
#include "pubsub/neighbour.hpp"

namespace orchard::network {

/// The control message in which a queue manager says how it is related to another. It is sent again on every
/// connection, so no request or answer can be lost.
struct HierarchyStatement {
    enum class Verdict : std::int32_t { None, Accepted, Refused };

    bool isMyParent = false;
    /// Whether the sender accepts the recipient as its child.
    Verdict verdict = Verdict::None;
    std::string cause;
    /// The sender's ancestors, nearest first. They are sent only to a child.
    std::vector<std::string> ancestors;

    void fields(auto f) { f(isMyParent, verdict, cause, ancestors); }
};

/// This queue manager's parent and children.
class Hierarchy {
public:
    explicit Hierarchy(Channels& channels);

    /// Throws core::Refusal for a definition that cannot work.
    void check(const core::Definition& definition) const;
    /// Follows PARENT, and decides again which children are accepted.
    void refresh();
    void sendUpdates();
    /// False if the statement is from an unrelated queue manager and claims no relation.
    bool concerns(const std::string& partner, const HierarchyStatement& statement) const;
    void receive(const std::string& partner, const HierarchyStatement& statement);
    /// Throws core::Refusal.
    void forgetChild(std::string_view name);

    Neighbours neighbours() const;
    /// Null unless a channel leads straight there.
    Sender* senderTo(const std::string& name);
    std::vector<Facts> status();

private:
    struct Child {
        std::string name;
        bool isAccepted = false;
        std::string cause;
        void fields(auto f) { f(name, isAccepted, cause); }
    };
    struct State {
        std::string parent;
        HierarchyStatement::Verdict verdict = HierarchyStatement::Verdict::None;
        std::string cause;
        /// The parent first. Empty unless it has accepted.
        std::vector<std::string> ancestors;
        std::vector<Child> children;
        void fields(auto f) { f(parent, verdict, cause, ancestors, children); }
    };
    struct Sent {
        std::uint64_t connection = 0;
        std::string statement;
    };

    void save();
    void reviewChild(Child& child);
    std::string obstacleTo(const Child& child);
    /// Throws core::Refusal.
    Sender& requireSender(const std::string& name);
    HierarchyStatement statementFor(const std::string& name) const;
    Facts factsOf(const std::string& name, const char* type, const char* status, const std::string& cause);

    Channels& channels_;
    core::QueueManager& manager_;
    State state_;
    std::string saved_;
    std::map<std::string, Sent> sent_;
};

} // namespace orchard::network
