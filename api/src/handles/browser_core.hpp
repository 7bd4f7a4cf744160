#pragma once

#include "handles/session_core.hpp"

namespace orchard::api {

/// The implementation of a queue browser. Each of its enumerations is one pass over the queue.
class BrowserCore final : public SessionChild {
public:
    using PassId = std::uint64_t;

    static std::shared_ptr<BrowserCore> open(SessionCore& session, const jms::Queue& queue, std::string_view selector);
    BrowserCore(SessionCore& session, jms::Queue queue, std::string selector);

    const jms::Queue& queue() const { return queue_; }
    const std::string& selector() const { return selector_; }

    PassId beginPass();
    bool hasNext(PassId id);
    jms::Message next(PassId id);
    void endPass(PassId id);

    void close(CloseCause cause);
    void discard(const SessionLock& lock, RemovedListeners& listeners) override;

private:
    struct Pass {
        /// Null once the end is reached.
        std::unique_ptr<Scan> scan;
        std::optional<jms::Message> next;

        bool fetch();
        void end();
    };

    struct State {
        /// Opened at once, so that a bad queue or selector makes createBrowser fail. The first pass takes it over.
        Pass first;
        std::map<PassId, Pass> passes;
        PassId lastPass = 0;
    };

    const jms::Queue queue_;
    const std::string selector_;
    SessionGuarded<State> state_;
};

} // namespace orchard::api
