#pragma once

#include "client/definition.hpp"
#include "client/receiver_link.hpp"

#include <set>

namespace orchard::amqp {

/// The link of a durable subscription, which serves SUBCHANGE.
///
/// An attach that has a source makes the subscription, or replaces one that differs in any way. So this attaches
/// without a source, which takes the subscription as it is, and sends a source only when that is meant.
class DurableLink final : public ReceiverLink {
public:
    /// Throws JMSException for what cannot be mapped.
    DurableLink(Channel& channel, const jms::Destination& topic, const jms::SubscriptionOptions& options,
                std::function<void()> onEnd);
    ~DurableLink() override;

    /// Only this replaces a subscription. A reconnection never does.
    void open(Lock& lock) override;

private:
    class Probe;
    enum class Step { Resuming, Leaving, Defining };

    void attach() override;
    void answered() override;
    void refused(const Condition& condition) override;
    void attached() override { brokers_.insert(transport().broker().identity); }
    void ended() override;

    bool isReturning() const { return brokers_.contains(transport().broker().identity); }
    void define();
    void compare(bool hasSameTopic);
    void leave(std::exception_ptr cause);
    void requireNoBacklog(Lock& lock, Reason reason);
    std::string describeMismatch(const std::string& state) const;

    const std::string name_;
    const Definition wanted_;
    const api::SubChange change_;
    const std::unique_ptr<Probe> probe_;
    /// The brokers on which it has had the subscription. Any other, such as another member of a cluster, may lack it.
    std::set<std::string> brokers_;
    Step step_ = Step::Resuming;
    bool replaces_ = false;
    Definition found_;
    /// Set if what was found is not what is wanted.
    std::optional<Reason> difference_;
    /// Becomes the fault when the broker has detached.
    std::exception_ptr causeOfLeaving_;
};

} // namespace orchard::amqp
