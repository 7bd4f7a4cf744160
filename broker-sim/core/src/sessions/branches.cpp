#include "core/sessions/branches.hpp"

#include "core/base/limits.hpp"

namespace orchard::core {

using wire::xa::Code;

void Branches::restore() {
    for (const Record& stored : journal_.takeRecovered(record::branch)) {
        wire::Reader reader(stored.value, wire::ByteOrder::Little);
        Branch& branch = branches_[stored.key];
        branch.state = static_cast<State>(reader.int32());
        branch.user = reader.counted();
        branch.application = reader.counted();
        branch.preparedAt = reader.int64();
        branch.storedParts = static_cast<std::size_t>(reader.int64());
        branch.xid = Xid::read(reader);
    }
    stored_.restore([this](std::string_view xid) -> UnitOfWork* {
        const auto found = branches_.find(xid);
        if (found == branches_.end()) {
            return nullptr;
        }
        std::list<UnitOfWork>& work = found->second.work;
        return work.empty() ? &work.emplace_back(env_, UnitOfWork::Size::Any) : &work.back();
    });
    countMemory();
    if (!branches_.empty()) {
        env_.warn("{} XA transactions wait for their transaction manager; DISPLAY INDOUBT(*) lists them",
                  branches_.size());
    }
}

BatchNumber Branches::save(const Branch& branch) {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.int32(static_cast<std::int32_t>(branch.state));
    writer.counted(branch.user);
    writer.counted(branch.application);
    writer.int64(branch.preparedAt);
    writer.int64(static_cast<std::int64_t>(branch.storedParts));
    branch.xid.write(writer);
    return journal_.write(record::branch, branch.xid.text(), std::move(bytes));
}

void Branches::countMemory() {
    constexpr std::size_t costOfBranch = 1024;
    memory_.resize(branches_.size() * costOfBranch);
}

bool Branches::mayEnd(const Principal& principal, const Branch& branch) const try {
    if (principal.user != branch.user) {
        authorizer_.require(principal, Right::Control, ObjectKind::QueueManager, env_.name);
    }
    return true;
} catch (const Refusal&) {
    return false;
}

Branches::Branch* Branches::find(const Peer& peer, const Xid& xid) {
    const auto found = branches_.find(xid.text());
    return found != branches_.end() && mayEnd(peer.principal, found->second) ? &found->second : nullptr;
}

bool Branches::hasActiveMember(const Branch& branch) const {
    return std::ranges::any_of(branch.members,
                               [&](const Peer* member) { return api::valueIn(active_, member) == &branch; });
}

Branches::Outcome Branches::start(const Peer& peer, UnitOfWork& work, const Xid& xid, std::int32_t flags) {
    if (isActive(peer)) {
        return {Code::Protocol};
    }
    Branch* branch = find(peer, xid);
    if (wire::has(flags, wire::xa::flag::join | wire::xa::flag::resume)) {
        if (branch == nullptr || branch->state != State::Open) {
            return {branch == nullptr ? Code::UnknownXid : branch->isInDoubt() ? Code::Protocol : Code::RolledBack};
        }
        if (!branch->work.empty()) {
            work.swap(branch->work.back());
            branch->work.pop_back();
        }
    } else if (branches_.contains(xid.text())) {
        return {Code::DuplicateXid};
    } else if (branches_.size() >= limits::branches) {
        env_.warn("{} cannot start an XA transaction: there are {} already", peer.describe(), branches_.size());
        return {Code::Error};
    } else {
        branch = &(branches_[xid.text()] = {.xid = xid, .user = peer.principal.user, .application = peer.application});
        countMemory();
    }
    branch->members.insert(&peer);
    memberships_.emplace(&peer, branch);
    active_[&peer] = branch;
    return {};
}

Branches::Outcome Branches::end(const Peer& peer, UnitOfWork& work, const Xid& xid, std::int32_t flags) {
    Branch* branch = find(peer, xid);
    if (branch == nullptr) {
        return {Code::UnknownXid};
    }
    // A session that has suspended its part may end it without resuming.
    if (api::valueIn(active_, &peer) == branch) {
        active_.erase(&peer);
        if (!work.empty()) {
            branch->work.emplace_back(env_, UnitOfWork::Size::Any).swap(work);
        }
    } else if (!branch->members.contains(&peer)) {
        return {Code::Protocol};
    }
    const bool hadFailed = branch->state == State::Failed;
    branch->state = wire::has(flags, wire::xa::flag::fail) ? State::Failed : branch->state;
    return {hadFailed ? Code::RolledBack : Code::Ok};
}

std::optional<Branches::Outcome> Branches::objectionTo(Branch* branch) {
    if (branch == nullptr) {
        // An earlier call may have ended it, and the answer must not overtake that.
        return Outcome{Code::UnknownXid, journal_.latest()};
    }
    if (hasActiveMember(*branch)) {
        return Outcome{Code::Protocol};
    }
    if (branch->state == State::CommittedByHand || branch->state == State::RolledBackByHand) {
        return Outcome{branch->state == State::CommittedByHand ? Code::HeuristicCommit : Code::HeuristicRollback,
                       journal_.latest()};
    }
    return std::nullopt;
}

Branches::Outcome Branches::prepare(const Peer& peer, const Xid& xid) {
    Branch* branch = find(peer, xid);
    if (branch != nullptr && branch->isInDoubt()) {
        return {Code::Protocol};
    }
    if (const std::optional<Outcome> objection = objectionTo(branch)) {
        return *objection;
    }
    if (branch->state == State::Failed || branch->work.empty()) {
        const Code code = branch->state == State::Failed ? Code::RolledBack : Code::ReadOnly;
        const BatchNumber batch = finishWork(*branch, false);
        return {code, std::max(batch, erase(*branch))};
    }
    dismissMembers(*branch);
    branch->state = State::Prepared;
    branch->preparedAt = env_.wallNow();
    branch->storedParts = stored_.write(xid.text(), branch->work);
    return {Code::Ok, save(*branch)};
}

Branches::Outcome Branches::commit(const Peer& peer, const Xid& xid, bool isOnePhase) {
    Branch* branch = find(peer, xid);
    if (const std::optional<Outcome> objection = objectionTo(branch)) {
        return *objection;
    }
    if (isOnePhase == branch->isInDoubt()) {
        return {Code::Protocol};
    }
    const bool commits = branch->state != State::Failed;
    const BatchNumber batch = finishWork(*branch, commits);
    return {commits ? Code::Ok : Code::RolledBack, std::max(batch, erase(*branch))};
}

Branches::Outcome Branches::rollBack(const Peer& peer, const Xid& xid) {
    Branch* branch = find(peer, xid);
    if (branch != nullptr && hasActiveMember(*branch)) {
        // A transaction manager whose time is up rolls back from another thread. The session learns of it at its end.
        branch->state = State::Failed;
        return {Code::Ok, finishWork(*branch, false)};
    }
    if (const std::optional<Outcome> objection = objectionTo(branch)) {
        return *objection;
    }
    const BatchNumber batch = finishWork(*branch, false);
    return {Code::Ok, std::max(batch, erase(*branch))};
}

Branches::Outcome Branches::forget(const Peer& peer, const Xid& xid) {
    Branch* branch = find(peer, xid);
    if (branch == nullptr || branch->state <= State::Prepared) {
        return {branch == nullptr ? Code::UnknownXid : Code::Protocol};
    }
    return {Code::Ok, erase(*branch)};
}

BatchNumber Branches::finishWork(Branch& branch, bool commits) {
    ++(commits ? env_.counters.commits : env_.counters.rollbacks);
    BatchNumber batch = stored_.erase(branch.xid.text(), std::exchange(branch.storedParts, 0));
    // Several parts are one transaction, so none may be seen before all are on disk.
    if (commits && branch.work.size() > 1 && !branch.isInDoubt()) {
        batch = journal_.erase(record::branch, branch.xid.text());
    } else if (branch.isInDoubt()) {
        batch = save(branch);
    }
    for (UnitOfWork& part : branch.work) {
        batch = std::max(batch, commits ? part.commit(batch) : part.fail());
    }
    branch.work.clear();
    return batch;
}

void Branches::dismissMembers(Branch& branch) {
    for (const Peer* member : std::exchange(branch.members, {})) {
        memberships_.erase({member, &branch});
    }
}

BatchNumber Branches::erase(Branch& branch) {
    const std::string key = branch.xid.text();
    const BatchNumber batch = branch.isInDoubt() ? journal_.erase(record::branch, key) : nothingToSync;
    dismissMembers(branch);
    branches_.erase(key);
    countMemory();
    return batch;
}

void Branches::leave(const Peer& peer) {
    active_.erase(&peer);
    for (auto each = memberships_.lower_bound({&peer, nullptr}); each != memberships_.end() && each->first == &peer;
         each = memberships_.lower_bound({&peer, nullptr})) {
        Branch& branch = *memberships_.extract(each).value().second;
        branch.members.erase(&peer);
        branch.state = State::Failed;
        branch.work.clear();
        if (branch.members.empty()) {
            erase(branch);
        }
    }
}

Branches::Branch& Branches::require(std::string_view xid) {
    const auto found = branches_.find(xid);
    if (found == branches_.end() || !found->second.isInDoubt()) {
        throw Refusal(Reason::UnknownObjectName, "no transaction with the XID {} is in doubt", xid);
    }
    return found->second;
}

void Branches::resolveByHand(std::string_view xid, bool commits) {
    Branch& branch = require(xid);
    if (branch.state != State::Prepared) {
        throw Refusal(Reason::CommandFailed, "transaction {} has been resolved already", xid);
    }
    branch.state = commits ? State::CommittedByHand : State::RolledBackByHand;
    finishWork(branch, commits);
    env_.warn("XA transaction {} of '{}' is {} by hand", xid, branch.application,
              commits ? "committed" : "rolled back");
}

void Branches::forgetByHand(std::string_view xid) {
    Branch& branch = require(xid);
    if (branch.state == State::Prepared) {
        throw Refusal(Reason::CommandFailed, "transaction {} is prepared; commit it or back it out first", xid);
    }
    erase(branch);
}

} // namespace orchard::core
