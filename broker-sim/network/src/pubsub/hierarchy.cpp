#include "pubsub/hierarchy.hpp"

#include "packing.hpp"

#include <fmt/ranges.h>

namespace orchard::network {
namespace {

using core::Reason;
using core::Refusal;
using core::Severity;
using Verdict = HierarchyStatement::Verdict;

} // namespace

Hierarchy::Hierarchy(Channels& channels) : channels_(channels), manager_(channels.manager()) {
    for (const core::Record& record : manager_.journal().takeRecovered(core::record::hierarchy)) {
        state_ = unpack<State>(record.value);
    }
    saved_ = pack(state_);
}

void Hierarchy::save() {
    if (std::string bytes = pack(state_); bytes != saved_) {
        manager_.journal().write(core::record::hierarchy, "", bytes);
        saved_ = std::move(bytes);
    }
}

void Hierarchy::check(const core::Definition& definition) const {
    if (definition.kind == core::ObjectKind::QueueManager && definition.is(Attr::PARENT, manager_.name())) {
        throw Refusal(Reason::CommandFailed, "a queue manager cannot be its own PARENT");
    }
}

void Hierarchy::refresh() {
    const std::string parent(
        manager_.objects().settings().publishSubscribe ? manager_.objects().queueManager().text(Attr::PARENT) : "");
    if (parent != state_.parent) {
        state_ = {.parent = parent, .children = std::move(state_.children)};
    }
    for (Child& child : state_.children) {
        reviewChild(child);
    }
    save();
}

void Hierarchy::reviewChild(Child& child) {
    const std::string cause = obstacleTo(child);
    if (cause != child.cause && !cause.empty()) {
        manager_.env().log(Severity::Error,
                           fmt::format("queue manager {} is refused as a child: {}", child.name, cause));
    } else if (cause.empty() && !child.isAccepted) {
        manager_.env().info("queue manager {} has joined as a child", child.name);
    }
    child.isAccepted = cause.empty();
    child.cause = cause;
}

std::string Hierarchy::obstacleTo(const Child& child) {
    if (!manager_.objects().settings().publishSubscribe) {
        return manager_.name() + " has PSMODE(DISABLED)";
    }
    const std::vector<std::string>& ancestors = state_.ancestors;
    // If parents that were set at the same time form a loop, the member whose name sorts first breaks it.
    if (const auto same = std::ranges::find(ancestors, child.name);
        same != ancestors.end() &&
        (!child.isAccepted || manager_.name() < *std::min_element(ancestors.begin(), same + 1))) {
        return fmt::format("its parents would form a loop: {} > {} > {}", child.name, manager_.name(),
                           fmt::join(ancestors.begin(), same + 1, " > "));
    }
    try {
        if (!child.isAccepted) {
            manager_.resolver().transmissionQueueFor(child.name);
        }
        return {};
    } catch (const Refusal& refusal) {
        return refusal.what();
    }
}

Sender& Hierarchy::requireSender(const std::string& name) {
    const std::string queue = manager_.resolver().transmissionQueueFor(name)->name();
    Sender* found = nullptr;
    for (auto& [channel, sender] : channels_.senders()) {
        if (sender.definition().is(Attr::XMITQ, queue) && (found == nullptr || sender.outbox().reader() != nullptr)) {
            found = &sender;
        }
    }
    if (found == nullptr) {
        throw Refusal(Reason::UnknownRemoteQMgr, "no sender channel has XMITQ({})", queue);
    }
    if (found->connection() != 0 && found->partner() != name) {
        throw Refusal(Reason::UnknownRemoteQMgr,
                      "channel {} leads to {}, and a hierarchy needs one that leads straight to {}", found->name(),
                      found->partner(), name);
    }
    return *found;
}

Sender* Hierarchy::senderTo(const std::string& name) try { return &requireSender(name); } catch (const Refusal&) {
    return nullptr;
}

HierarchyStatement Hierarchy::statementFor(const std::string& name) const {
    HierarchyStatement statement{.isMyParent = name == state_.parent};
    if (const auto child = std::ranges::find(state_.children, name, &Child::name); child != state_.children.end()) {
        statement.verdict = child->isAccepted ? Verdict::Accepted : Verdict::Refused;
        statement.cause = child->cause;
        statement.ancestors = state_.ancestors;
    }
    return statement;
}

void Hierarchy::sendUpdates() {
    const std::string unrelated = pack(HierarchyStatement());
    const auto include = [&](const std::string& name) { sent_.try_emplace(name, Sent{0, unrelated}); };
    if (!state_.parent.empty()) {
        include(state_.parent);
    }
    for (const Child& child : state_.children) {
        include(child.name);
    }
    // A partner may still hold a relation that ended while its channel was down.
    for (const auto& [channel, sender] : channels_.senders()) {
        if (sender.connection() != 0) {
            include(sender.partner());
        }
    }
    for (auto& [name, sent] : sent_) {
        std::string statement = pack(statementFor(name));
        const bool isConnected = std::ranges::any_of(channels_.senders(), [&, &wanted = name](const auto& each) {
            return each.second.connection() != 0 && each.second.partner() == wanted;
        });
        Sender* sender = isConnected || statement != sent.statement ? senderTo(name) : nullptr;
        if (sender == nullptr) {
            continue;
        }
        if (sender->connection() == 0 && statement != sent.statement) {
            sender->connectIfIdle();
        } else if (sender->connection() != 0 &&
                   (sender->connection() != sent.connection || statement != sent.statement)) {
            sender->sendControl(core::networkQueue::hierarchy, statement);
            sent = {sender->connection(), std::move(statement)};
        }
    }
}

bool Hierarchy::concerns(const std::string& partner, const HierarchyStatement& statement) const {
    return statement.isMyParent || partner == state_.parent ||
           std::ranges::find(state_.children, partner, &Child::name) != state_.children.end();
}

void Hierarchy::receive(const std::string& partner, const HierarchyStatement& statement) {
    const auto child = std::ranges::find(state_.children, partner, &Child::name);
    if (statement.isMyParent && child == state_.children.end() && partner != manager_.name()) {
        state_.children.push_back({partner});
    } else if (!statement.isMyParent && child != state_.children.end()) {
        manager_.env().info("queue manager {} is no longer a child", partner);
        state_.children.erase(child);
    }
    if (partner == state_.parent) {
        if (statement.verdict == Verdict::Refused && statement.cause != state_.cause) {
            manager_.env().log(Severity::Error,
                               fmt::format("the parent {} refuses this child: {}", partner, statement.cause));
        }
        state_.verdict = statement.verdict;
        state_.cause = statement.cause;
        state_.ancestors.clear();
        if (statement.verdict == Verdict::Accepted) {
            state_.ancestors = {partner};
            std::copy(statement.ancestors.begin(), std::ranges::find(statement.ancestors, manager_.name()),
                      std::back_inserter(state_.ancestors));
        }
    }
    save();
}

void Hierarchy::forgetChild(std::string_view name) {
    if (std::erase_if(state_.children, [name](const Child& child) { return child.name == name; }) == 0) {
        throw Refusal(Reason::UnknownObjectName, "{} is not a child of {}", name, manager_.name());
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
            facts["CAUSE"] = fmt::format("channel {} cannot run: {}", sender.name(), sender.cause());
        } else if (!sender.hasBeenUsed() || sender.statusName() == "STOPPED") {
            facts["CAUSE"] = fmt::format("channel {} is not started", sender.name());
        } else if (facts["STATUS"] == "STARTING") {
            facts["CAUSE"] =
                fmt::format("{} has not answered; it needs a started channel to {}", name, manager_.name());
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
