#pragma once

#include "handles/session_core.hpp"

namespace orchard::api {

/// A queue browser, apart from its handles, with its passes over the queue.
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
    void discard(Leftovers& leftovers) override;

private:
    struct Pass {
        /// Null once the end is reached.
        std::unique_ptr<Scan> scan;
        std::optional<jms::Message> next;

        bool fetch();
        void end();
    };

    const jms::Queue queue_;
    const std::string selector_;
    /// Opened at once, so that a bad queue or selector fails createBrowser, and used by the first pass.
    Pass first_;
    std::map<PassId, Pass> passes_;
    PassId lastPass_ = 0;
};

} // namespace orchard::api
