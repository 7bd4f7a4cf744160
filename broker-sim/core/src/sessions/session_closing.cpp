#include "core/sessions/session.hpp"

namespace orchard::core {
namespace {

/// Nobody can be waiting for it: a producer, or an anonymous subscription and its queue.
bool mayLinger(const Handle& handle) {
    if (handle.subscription) {
        return handle.subscription->definition().name.empty() && handle.subscription->settings().managed;
    }
    return !handle.multicast && (handle.node != nullptr || (handle.queue && handle.queue->settings().temporary &&
                                                            handle.queue->definition().state.isManaged));
}

} // namespace

class Session::Closing final : public LongJob {
public:
    explicit Closing(std::unique_ptr<Session> session) : session_(std::move(session)) {}

    State goOn(Effort& effort) override {
        while (!session_->handles().empty() && effort.take()) {
            effort.spend(2);
            session_->closeLast();
        }
        return session_->handles().empty() ? State::Ended : State::Going;
    }

private:
    std::unique_ptr<Session> session_;
};

BatchNumber Session::closeLast() {
    return close(handle(handles().rbegin()->first), 0);
}

BatchNumber Session::end(Ending ending) {
    BatchNumber batch = endWork(ending);
    while (!handles().empty()) {
        batch = std::max(batch, closeLast());
    }
    return batch;
}

BatchNumber Session::dispose(std::unique_ptr<Session> session, Ending ending) {
    constexpr std::size_t fewHandles = 32;
    const std::map<std::int32_t, Handle>& handles = session->handles();
    if (handles.size() <= fewHandles) {
        return session->end(ending);
    }
    BatchNumber batch = session->endWork(ending);
    for (auto passed = handles.end(); passed != handles.begin();) {
        const Handle& each = std::prev(passed)->second;
        if (!mayLinger(each)) {
            batch = std::max(batch, session->close(session->handle(each.number), 0));
            continue;
        }
        if (each.consumer) { // The feed belongs to a conversation that is about to go.
            each.consumer->setFeed(nullptr);
        }
        --passed;
    }
    SessionServices& services = session->services_;
    services.sessions.erase(session.get());
    services.closing.start(std::make_unique<Closing>(std::move(session)));
    return batch;
}

} // namespace orchard::core
