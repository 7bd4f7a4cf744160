#pragma once

#include "channels/channels.hpp"
#include "pubsub/neighbour.hpp"

namespace orchard::network {

/// The control message in which a queue manager says how it sees its tie with another. It is said again on every
/// connection, so no request or answer can be lost.
struct Kinship {
    enum class Verdict : std::int32_t { None, Accepted, Refused };

    bool isMyParent = false;
    /// On the other as a child.
    Verdict verdict = Verdict::None;
    std::string cause;
    /// Of the speaker, nearest first. Only a child is told.
    std::vector<std::string> ancestors;

    void fields(auto f) { f(isMyParent, verdict, cause, ancestors); }
};

/// This queue manager's parent and children.
class Hierarchy {
public:
    explicit Hierarchy(Channels& channels);

    /// Throws core::Refusal for a definition that cannot work.
    void check(const core::Definition& definition) const;
    /// Follows PARENT, and judges the children again.
    void refresh();
    void tell();
    /// False for what any two strangers say to each other.
    bool concerns(const std::string& speaker, const Kinship& statement) const;
    void hear(const std::string& speaker, const Kinship& statement);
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
        Kinship::Verdict verdict = Kinship::Verdict::None;
        std::string cause;
        /// The parent first. Empty unless it has accepted.
        std::vector<std::string> ancestors;
        std::vector<Child> children;
        void fields(auto f) { f(parent, verdict, cause, ancestors, children); }
    };
    struct Told {
        std::uint64_t connection = 0;
        std::string statement;
    };

    void save();
    void judge(Child& child);
    std::string obstacleTo(const Child& child);
    /// Throws core::Refusal.
    Sender& requireSender(const std::string& name);
    Kinship statementFor(const std::string& name) const;
    Facts factsOf(const std::string& name, const char* type, const char* status, const std::string& cause);

    Channels& channels_;
    core::QueueManager& manager_;
    State state_;
    std::string saved_;
    std::map<std::string, Told> told_;
};

} // namespace orchard::network
