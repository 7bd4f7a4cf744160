#include "core/sessions/session.hpp"

namespace orchard::core {
namespace {

/// How an ending session's messages go back: those in its unit of work, the last of those, and those that are lent.
struct Returns {
    Return earlier = Return::Seen;
    Return latest = Return::Seen;
    Return lent = Return::Seen;
};

Returns returnsFor(Ending ending, std::size_t lentCount) {
    if (ending == Ending::Lost) {
        // A message is blamed for a crash only if no other can have been in hand.
        return {Return::Suspect, lentCount == 0 ? Return::Failed : Return::Suspect,
                lentCount == 1 ? Return::Failed : Return::Suspect};
    }
    // An exception that unwinds a consumer closes it in order, and must count against the message in hand too.
    return ending == Ending::Orderly ? Returns{Return::Seen, Return::Failed, Return::Unseen} : Returns();
}

/// A producer, or a subscription with a queue of its own. Others are more likely to be waited for.
bool mayLinger(const Handle& handle) {
    if (handle.subscription) {
        return handle.subscription->settings().managed;
    }
    return handle.node != nullptr || (handle.queue && handle.queue->definition().state.isManaged &&
                                      (!handle.consumer || handle.consumer->lentCount() == 0));
}

} // namespace

/// Looks through the handles, gives back the unit of work, and closes them: first those that may not linger.
class Session::Closing final : public LongJob {
public:
    Closing(std::shared_ptr<Session> session, Ending ending)
        : session_(std::move(session)), ending_(ending), unseen_(session_->handles().begin()),
          listing_(session_->services_.closingConnections.insert(session_->peer_.connectionKey)) {}
    Closing(const Closing&) = delete;
    Closing& operator=(const Closing&) = delete;
    ~Closing() override { session_->services_.closingConnections.erase(listing_); }

    State goOn(Effort& effort) override {
        if (!returns_) {
            if (!lookThrough(effort)) {
                return State::Going;
            }
            returns_ = returnsFor(ending_, lentCount_);
            session_->work_.rollBack(returns_->earlier, returns_->latest);
        }
        while (!session_->handles().empty() && effort.take()) {
            effort.spend(2);
            if (urgent_.empty()) {
                session_->closeLast();
                continue;
            }
            Handle& handle = session_->handle(urgent_.back());
            urgent_.pop_back();
            if (handle.consumer) {
                effort.spend(1 + handle.consumer->lentCount());
                handle.consumer->recall(returns_->lent);
            }
            session_->close(handle, 0);
        }
        return session_->handles().empty() ? State::Ended : State::Going;
    }

private:
    bool lookThrough(Effort& effort) {
        constexpr std::size_t handlesInStep = 4;
        for (std::size_t seen = 0; unseen_ != session_->handles().end(); ++unseen_) {
            if (seen++ % handlesInStep == 0 && !effort.take()) {
                return false;
            }
            const Handle& handle = unseen_->second;
            lentCount_ += handle.consumer ? handle.consumer->mayBeInHand() : 0;
            if (!mayLinger(handle)) {
                urgent_.push_back(handle.number);
            }
        }
        return true;
    }

    std::shared_ptr<Session> session_;
    Ending ending_;
    std::map<std::int32_t, Handle>::const_iterator unseen_;
    std::multiset<std::string>::iterator listing_;
    std::size_t lentCount_ = 0;
    std::vector<std::int32_t> urgent_;
    std::optional<Returns> returns_;
};

BatchNumber Session::closeLast() {
    return close(handle(handles().rbegin()->first), 0);
}

BatchNumber Session::end(Ending ending) {
    forgetPuts();
    publisher_.abandon();
    services_.branches.leave(peer_);
    const Returns returns = returnsFor(ending, handles_.mayBeInHand());
    BatchNumber batch = work_.rollBack(returns.earlier, returns.latest);
    batch = std::max(batch, handles_.recallAll(returns.lent));
    while (!handles().empty()) {
        batch = std::max(batch, closeLast());
    }
    return batch;
}

Session::Disposed Session::dispose(std::unique_ptr<Session> session, Ending ending) {
    constexpr std::size_t fewHandles = 32;
    if (session->handles().size() <= fewHandles) {
        return {session->end(ending), {}};
    }
    session->publisher_.abandon();
    session->services_.branches.leave(session->peer_);
    session->work_.close();
    SessionServices& services = session->services_;
    services.sessions.erase(session.get());
    const std::shared_ptr<Session> closing = std::move(session);
    services.closing.start(std::make_unique<Closing>(closing, ending));
    return {services.journal.latest(), closing};
}

} // namespace orchard::core
