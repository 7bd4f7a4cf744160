#pragma once

#include "handles/session_core.hpp"

namespace orchard::api {

/// A consumer, apart from its handles.
class ConsumerCore final : public SessionChild, public std::enable_shared_from_this<ConsumerCore> {
public:
    using Filter = bool (*)(const jms::Message&);

    static std::shared_ptr<ConsumerCore> open(SessionCore& session, const jms::Destination& source,
                                              jms::SubscriptionOptions options);
    ConsumerCore(SessionCore& session, jms::Destination source, jms::SubscriptionOptions options);

    const jms::Destination& source() const { return source_; }
    const jms::SubscriptionOptions& options() const { return options_; }

    /// A message that `accepts`, if given, refuses gives MessageFormatException.
    std::optional<jms::Message> receive(std::chrono::nanoseconds timeout, Filter accepts);
    void setListener(jms::MessageListener listener);
    int requestPublications();
    void close(CloseCause cause);

    // For the session, under its lock.

    const jms::MessageListener& listener() const { return listener_; }
    /// Asks for a message if there is none. After a fault, it brings `retry` forward to when it wants to ask again.
    bool hasMessageForListener(Deadline& retry);
    /// Empty if the session has failed meanwhile.
    std::optional<jms::Message> takeForListener();
    void pause();
    /// Under DELIVER_ALL, lets the listener have what is read ahead although the consumer or its session is closing.
    void startDraining(CloseCause cause);
    bool isDraining() const { return draining_; }
    void discard(Leftovers& leftovers) override;

private:
    /// A loss goes to the exception listener, else to the caller of receive, else to standard error.
    const jms::Message* peek();
    jms::Message handOver(const jms::Message& next, Filter accepts);
    void stopDraining();
    void reportFault(const jms::JMSException& fault);

    const jms::Destination source_;
    const jms::SubscriptionOptions options_;
    std::shared_ptr<const void> temporary_;
    std::unique_ptr<Receiver> receiver_;
    jms::MessageListener listener_;
    bool draining_ = false;
    int receiving_ = 0;
    /// Set from a fault until the next message.
    std::optional<Deadline> retry_;
    /// A fault that lasts is told once.
    int faultReason_ = 0;
};

/// Empty for a selector that is only white space.
std::string selectorOrNone(std::string_view selector);

} // namespace orchard::api
