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
    const Lock lock = session.enter();
    session.connection().use();
    auto browser = std::make_shared<BrowserCore>(session, queue, selectorOrNone(selector));
    browser->first_.scan = session.provider().openScan(queue, browser->selector_);
    session.adopt(browser);
    return browser;
}

BrowserCore::PassId BrowserCore::beginPass() {
    const Lock lock = enter();
    Pass pass{first_.scan ? std::move(first_.scan) : session_.provider().openScan(queue_, selector_)};
    passes_.emplace(++lastPass_, std::move(pass));
    return lastPass_;
}

bool BrowserCore::hasNext(PassId id) {
    const Lock lock = enter();
    return passes_.at(id).fetch();
}

jms::Message BrowserCore::next(PassId id) {
    const Lock lock = enter();
    Pass& pass = passes_.at(id);
    if (!pass.fetch()) {
        throw jms::IllegalStateException("the browser has shown all of " + queue_.toString() +
                                         ": ask hasMoreElements() first");
    }
    return *std::exchange(pass.next, std::nullopt);
}

void BrowserCore::endPass(PassId id) {
    const SessionCore::Hurry hurry(session_);
    const Lock lock = session_.lock();
    if (auto ended = passes_.extract(id)) {
        ended.mapped().end();
    }
}

void BrowserCore::close(CloseCause) {
    const SessionCore::Hurry hurry(session_);
    const Lock lock = session_.lock();
    phase_ = Phase::Closed;
    first_.end();
    for (auto& [id, pass] : std::exchange(passes_, {})) {
        pass.end();
    }
    session_.release(*this);
}

void BrowserCore::discard(Leftovers&) {
    phase_ = Phase::Closed;
    first_ = {};
    passes_.clear();
}

} // namespace orchard::api
