#include "pubsub/hierarchy.hpp"

#include "core/routes.hpp"
#include "packing.hpp"

namespace orchard::network {
namespace {

using core::Reason;
using core::Refusal;
using core::Severity;
using Verdict = Kinship::Verdict;

constexpr const char* recordKind = "hierarchy";

} // namespace

Hierarchy::Hierarchy(Channels& channels) : channels_(channels), manager_(channels.manager()) {
    for (const core::Record& record : manager_.takeRecovered(recordKind)) {
        state_ = unpack<State>(record.value);
    }
    saved_ = pack(state_);
}

void Hierarchy::save() {
    if (std::string bytes = pack(state_); bytes != saved_) {
        manager_.context().journal.add(core::Record{recordKind, "", bytes});
        saved_ = std::move(bytes);
    }
}

void Hierarchy::check(const core::Definition& definition) const {
    if (definition.kind == core::ObjectKind::QueueManager && definition.is("PARENT", manager_.name())) {
        throw Refusal(Reason::CommandFailed, "a queue manager cannot be its own PARENT");
    }
}

void Hierarchy::refresh() {
    const std::string parent(manager_.settings().publishSubscribe ? manager_.objects().queueManager().text("PARENT")
                                                                  : "");
    if (parent != state_.parent) {
        state_ = {.parent = parent, .children = std::move(state_.children)};
    }
    for (Child& child : state_.children) {
        judge(child);
    }
    save();
}

void Hierarchy::judge(Child& child) {
    const std::string cause = obstacleTo(child);
    if (cause != child.cause && !cause.empty()) {
        manager_.context().log(Severity::Error, "queue manager " + child.name + " is refused as a child: " + cause);
    } else if (cause.empty() && !child.isAccepted) {
        manager_.context().log(Severity::Info, "queue manager " + child.name + " has joined as a child");
    }
    child.isAccepted = cause.empty();
    child.cause = cause;
}

std::string Hierarchy::obstacleTo(const Child& child) {
    if (!manager_.settings().publishSubscribe) {
        return manager_.name() + " has PSMODE(DISABLED)";
    }
    const std::vector<std::string>& ancestors = state_.ancestors;
    // When ties that were made at the same time close a loop, its member with the first name gives way.
    if (const auto same = std::ranges::find(ancestors, child.name);
        same != ancestors.end() &&
        (!child.isAccepted || manager_.name() < *std::min_element(ancestors.begin(), same + 1))) {
        std::string chain = child.name + " > " + manager_.name();
        std::for_each(ancestors.begin(), same + 1, [&chain](const std::string& name) { chain += " > " + name; });
        return "its parents would form a loop: " + chain;
    }
    try {
        if (!child.isAccepted) {
            core::transmissionQueueFor(manager_, child.name);
        }
        return {};
    } catch (const Refusal& refusal) {
        return refusal.what();
    }
}

Sender& Hierarchy::requireSender(const std::string& name) {
    const std::string queue = core::transmissionQueueFor(manager_, name)->name();
    Sender* found = nullptr;
    for (auto& [channel, sender] : channels_.senders()) {
        if (sender.definition().is("XMITQ", queue) && (found == nullptr || sender.outbox().reader() != nullptr)) {
            found = &sender;
        }
    }
    if (found == nullptr) {
        throw Refusal(Reason::UnknownRemoteQMgr, "no sender channel has XMITQ(" + queue + ")");
    }
    if (found->connection() != 0 && found->partner() != name) {
        throw Refusal(Reason::UnknownRemoteQMgr, "channel " + found->name() + " leads to " + found->partner() +
                                                     ", and a hierarchy needs one that leads straight to " + name);
    }
    return *found;
}

Sender* Hierarchy::senderTo(const std::string& name) {
    try {
        return &requireSender(name);
    } catch (const Refusal&) {
        return nullptr;
    }
}

Kinship Hierarchy::statementFor(const std::string& name) const {
    Kinship statement{.isMyParent = name == state_.parent};
    if (const auto child = std::ranges::find(state_.children, name, &Child::name); child != state_.children.end()) {
        statement.verdict = child->isAccepted ? Verdict::Accepted : Verdict::Refused;
        statement.cause = child->cause;
        statement.ancestors = state_.ancestors;
    }
    return statement;
}

void Hierarchy::tell() {
    const std::string ofStranger = pack(Kinship());
    const auto include = [&](const std::string& name) { told_.try_emplace(name, Told{0, ofStranger}); };
    if (!state_.parent.empty()) {
        include(state_.parent);
    }
    for (const Child& child : state_.children) {
        include(child.name);
    }
    // A partner may remember a tie that ended while it could not be told.
    for (const auto& [channel, sender] : channels_.senders()) {
        if (sender.connection() != 0) {
            include(sender.partner());
        }
    }
    for (auto& [name, told] : told_) {
        std::string statement = pack(statementFor(name));
        const bool isConnected = std::ranges::any_of(channels_.senders(), [&, &wanted = name](const auto& each) {
            return each.second.connection() != 0 && each.second.partner() == wanted;
        });
        Sender* sender = isConnected || statement != told.statement ? senderTo(name) : nullptr;
        if (sender == nullptr) {
            continue;
        }
        if (sender->connection() == 0 && statement != told.statement) {
            sender->call();
        } else if (sender->connection() != 0 &&
                   (sender->connection() != told.connection || statement != told.statement)) {
            sender->tell(core::networkQueue::hierarchy, statement);
            told = {sender->connection(), std::move(statement)};
        }
    }
}

bool Hierarchy::concerns(const std::string& speaker, const Kinship& statement) const {
    return statement.isMyParent || speaker == state_.parent ||
           std::ranges::find(state_.children, speaker, &Child::name) != state_.children.end();
}

void Hierarchy::hear(const std::string& speaker, const Kinship& statement) {
    const auto child = std::ranges::find(state_.children, speaker, &Child::name);
    if (statement.isMyParent && child == state_.children.end() && speaker != manager_.name()) {
        state_.children.push_back({speaker});
    } else if (!statement.isMyParent && child != state_.children.end()) {
        manager_.context().log(Severity::Info, "queue manager " + speaker + " is no longer a child");
        state_.children.erase(child);
    }
    if (speaker == state_.parent) {
        if (statement.verdict == Verdict::Refused && statement.cause != state_.cause) {
            manager_.context().log(Severity::Error,
                                   "the parent " + speaker + " refuses this child: " + statement.cause);
        }
        state_.verdict = statement.verdict;
        state_.cause = statement.cause;
        state_.ancestors.clear();
        if (statement.verdict == Verdict::Accepted) {
            state_.ancestors = {speaker};
            std::copy(statement.ancestors.begin(), std::ranges::find(statement.ancestors, manager_.name()),
                      std::back_inserter(state_.ancestors));
        }
    }
    save();
}

void Hierarchy::forgetChild(std::string_view name) {
    if (std::erase_if(state_.children, [name](const Child& child) { return child.name == name; }) == 0) {
        throw Refusal(Reason::UnknownObjectName, std::string(name) + " is not a child of " + manager_.name());
    }
    save();
}

Neighbours Hierarchy::neighbours() const {
    Neighbours neighbours;
    if (state_.verdict == Verdict::Accepted) {
        neighbours[{"", state_.parent}];
    }
    for (const Child& child : state_.children) {
        if (child.isAccepted) {
            neighbours[{"", child.name}];
        }
    }
    return neighbours;
}

Facts Hierarchy::factsOf(const std::string& name, const char* type, const char* status, const std::string& cause) {
    Facts facts{{"QMNAME", name}, {"TYPE", type}, {"STATUS", status}};
    try {
        const Sender& sender = requireSender(name);
        if (!cause.empty()) {
            facts["CAUSE"] = cause;
        } else if (!sender.cause().empty()) {
            facts["CAUSE"] = "channel " + sender.name() + " cannot run: " + sender.cause();
        } else if (!sender.hasBeenUsed() || sender.statusName() == "STOPPED") {
            facts["CAUSE"] = "channel " + sender.name() + " is not started";
        } else if (facts["STATUS"] == "STARTING") {
            facts["CAUSE"] = name + " has not answered; it needs a started channel to " + manager_.name();
        }
    } catch (const Refusal& refusal) {
        facts["STATUS"] = "ERROR";
        facts["CAUSE"] = refusal.what();
    }
    return facts;
}

std::vector<Facts> Hierarchy::status() {
    constexpr std::array<const char*, 3> names{"STARTING", "ACTIVE", "REFUSED"};
    std::vector<Facts> rows;
    if (!state_.parent.empty()) {
        const std::size_t index = std::min(static_cast<std::size_t>(state_.verdict), names.size() - 1);
        rows.push_back(factsOf(state_.parent, "PARENT", names.at(index), state_.cause));
    }
    for (const Child& child : state_.children) {
        rows.push_back(factsOf(child.name, "CHILD", child.isAccepted ? "ACTIVE" : "REFUSED", child.cause));
    }
    return rows;
}

} // namespace orchard::network
