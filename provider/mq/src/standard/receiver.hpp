#pragma once

#include "standard/backout.hpp"
#include "standard/subscription.hpp"

#include <wire/back_off.hpp>

namespace orchard::mq::standard {

class Receiver final : public api::Receiver {
public:
    Receiver(Session& session, const jms::Destination& destination, jms::SubscriptionOptions options);
    ~Receiver() override;

    bool readsAhead() const override { return readsAhead_; }
    bool canGiveBack() const override { return readsAhead_; }
    void setListener(bool isSet) override;
    void setTimeout(std::chrono::nanoseconds timeout) override;
    const jms::Message* peek() override;
    jms::Message take() override;
    void request() override;
    void catchUp(Deadline deadline) override;
    void startAskingAhead() override;
    void withdraw() override;
    void giveBack() override;
    int requestPublications() override;
    void close() override;

    // For its session.

    /// Opens it again. A failure is kept for the next call. Throws Interrupted.
    void restore(Lock& lock);
    void close(Lock& lock);

private:
    void open(Lock& lock);
    /// Runs `ask` if a message is wanted and can be asked for, and throws what stands in the way.
    void fetch(auto ask);
    /// Decodes the first message. If it is not for the application, removes it and returns false.
    bool examine(Lock& lock, Arrival& arrival);
    /// Removes the first message, which is not for the application.
    void drop(Lock& lock, bool isInWork);

    Session& session_;
    const jms::Destination destination_;
    std::string selector_;
    MessageDecoder decoder_;
    const wire::BackOff backOff_;
    Source source_;
    Backout backout_;
    std::optional<Subscription> subscription_;
    std::int32_t subscriptionHandle_ = 0;
    std::atomic<bool> readsAhead_ = false;
    std::int32_t waitMillis_ = wire::unlimited;
    /// The receive's time is up, so a resting message is given to it now.
    bool isLastLook_ = false;
};

} // namespace orchard::mq::standard
