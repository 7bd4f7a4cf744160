#include "handles/browser_core.hpp"

#include "handles/consumer_core.hpp"

namespace orchard::api {

bool BrowserCore::Pass::fetch() {
    if (!next && scan) {
        next = scan->next();
        if (!next) {
            end();
        }
    }
    return next.has_value();
}

void BrowserCore::Pass::end() {
    if (const std::unique_ptr<Scan> ending = std::move(scan)) {
        ignoringFailure([&] { ending->close(); });
    }
}

BrowserCore::BrowserCore(SessionCore& session, jms::Queue queue, std::string selector)
    : SessionChild{session, "browser"}, queue_{std::move(queue)}, selector_{std::move(selector)} {}

std::shared_ptr<BrowserCore> BrowserCore::open(SessionCore& session, const jms::Queue& queue,
                                               std::string_view selector) {
    const SessionLock lock = session.enter();
    session.connection().use();
    auto browser = std::make_shared<BrowserCore>(session, queue, selectorOrNone(selector));
    browser->state_.under(lock).first.scan = session.provider().openScan(queue, browser->selector_);
    session.addChild(lock, browser);
    return browser;
}

BrowserCore::PassId BrowserCore::beginPass() {
    const SessionLock lock = enter();
    State& state = state_.under(lock);
    Pass pass{state.first.scan ? std::move(state.first.scan) : session_.provider().openScan(queue_, selector_)};
    state.passes.emplace(++state.lastPass, std::move(pass));
    return state.lastPass;
}

bool BrowserCore::hasNext(PassId id) {
    const SessionLock lock = enter();
    return state_.under(lock).passes.at(id).fetch();
}

jms::Message BrowserCore::next(PassId id) {
    const SessionLock lock = enter();
    Pass& pass = state_.under(lock).passes.at(id);
    if (!pass.fetch()) {
        throw jms::IllegalStateException("the browser has shown all of " + queue_.toString() +
                                         ": ask hasMoreElements() first");
    }
    return *std::exchange(pass.next, std::nullopt);
}

void BrowserCore::endPass(PassId id) {
    const CloseTimeoutGuard timeout{session_};
    const SessionLock lock = session_.lock();
    if (auto ended = state_.under(lock).passes.extract(id)) {
        ended.mapped().end();
    }
}

void BrowserCore::close(CloseCause) {
    const CloseTimeoutGuard timeout{session_};
    const SessionLock lock = session_.lock();
    lifecycle_.finishClosing();
    state_.under(lock).first.end();
    for (auto& [id, pass] : std::exchange(state_.under(lock).passes, {})) {
        pass.end();
    }
    session_.removeChild(lock, *this);
}

void BrowserCore::discard(const SessionLock& lock, RemovedListeners&) {
    lifecycle_.finishClosing();
    state_.under(lock) = {};
}

} // namespace orchard::api
