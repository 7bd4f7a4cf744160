#include "multicast/switch.hpp"

#include "multicast/multicast_receiver.hpp"
#include "multicast/multicast_sender.hpp"

namespace orchard::mq {
namespace {

/// Null until the session's first grant.
using MulticastPointer = std::atomic<MulticastSession*>;

/// An ordinary sender or receiver, and its multicast wrapper once the session has multicast.
template <class Ordinary, class Wrapper>
class Switch {
public:
    /// A grant comes before the reply to the open, so what is wrong with it is thrown here.
    Switch(const MulticastPointer& multicast, Session& session, const auto&... arguments)
        : ordinary{session, arguments...}, multicast_{multicast} {
        try {
            wrapper() != nullptr ? wrapper_->followGrant() : void();
        } catch (const jms::JMSException&) {
            wrapper_->close();
            throw;
        }
    }

    Wrapper* wrapper() {
        if (!wrapper_ && multicast_ != nullptr) {
            wrapper_ = std::make_unique<Wrapper>(*multicast_, ordinary);
        }
        return wrapper_.get();
    }

    Ordinary ordinary;

private:
    const MulticastPointer& multicast_;
    std::unique_ptr<Wrapper> wrapper_;
};

class TopicSender final : public api::Sender, Switch<mq::Sender, MulticastSender> {
public:
    using Switch::Switch;

    bool trySend(const jms::Message& message, api::Envelope& envelope) override {
        return wrapper() ? wrapper()->trySend(message, envelope) : ordinary.trySend(message, envelope);
    }
    void close() override { wrapper() ? wrapper()->close() : ordinary.close(); }
};

class TopicReceiver final : public api::Receiver, Switch<mq::Receiver, MulticastReceiver> {
public:
    using Switch::Switch;

    const jms::Message* peek() override { return wrapper() ? wrapper()->peek() : ordinary.peek(); }
    jms::Message take() override { return wrapper() ? wrapper()->take() : ordinary.take(); }
    void request() override { wrapper() ? wrapper()->request() : ordinary.request(); }
    void withdraw() override { wrapper() ? wrapper()->withdraw() : ordinary.withdraw(); }
    void close() override { wrapper() ? wrapper()->close() : ordinary.close(); }
    bool readsAhead() const override { return ordinary.readsAhead(); }
    void catchUp(Deadline deadline) override { ordinary.catchUp(deadline); }
    bool fetch(std::size_t most, Deadline deadline) override {
        return wrapper() ? api::Receiver::fetch(most, deadline) : ordinary.fetch(most, deadline);
    }
    void startAskingAhead() override { ordinary.startAskingAhead(); }
    void giveBack() override { ordinary.giveBack(); }
    int requestPublications() override { return ordinary.requestPublications(); }
};

/// Every other option needs the queue manager to handle each message.
bool suitsMulticast(const jms::SubscriptionOptions& options) {
    return !options.durable && !options.shared && !options.queue && !options.publicationsOnRequest &&
           !options.queueManagerScope && options.userData.empty() &&
           options.level == jms::SubscriptionOptions{}.level && options.expiry.count() == 0 && !options.priority &&
           options.correlationId.empty() && options.applicationIdentity.empty() && options.accountingToken.empty();
}

class SwitchedSession final : public api::ProviderSession, Session::Observer {
public:
    SwitchedSession(Transport& transport, jms::SessionMode mode, api::FailureSink sendFailed)
        : sendFailed_{std::move(sendFailed)}, ordinary_{transport, mode, sendFailed_, *this} {}
    ~SwitchedSession() override { close(); }

    std::unique_ptr<api::Sender> openSender(const jms::Destination& destination) override {
        return destination.is<jms::Topic>() ? std::make_unique<TopicSender>(multicast_, ordinary_, destination)
                                            : ordinary_.openSender(destination);
    }
    std::unique_ptr<api::Receiver> openReceiver(const jms::Destination& source,
                                                const jms::SubscriptionOptions& options) override {
        if (!source.is<jms::Topic>() || ordinary_.isTransacted() || ordinary_.isIndividual() ||
            !suitsMulticast(options) || multicastUse(ordinary_.factory(), source) == api::MulticastUse::Disabled) {
            return ordinary_.openReceiver(source, options);
        }
        const std::uint64_t listener = (multicast::randomNumber() >> 1) | 1; // Positive as a signed number too.
        return std::make_unique<TopicReceiver>(multicast_, ordinary_, source, options, listener);
    }
    void acknowledgeTaken() override {
        ifMulticast(&MulticastSession::acknowledge);
        ordinary_.acknowledgeTaken();
    }
    void commit() override try {
        ordinary_.commit();
        ifMulticast(&MulticastSession::acknowledge);
    } catch (const jms::TransactionRolledBackException&) {
        ifMulticast(&MulticastSession::recover);
        throw;
    }
    void rollback() override {
        ifMulticast(&MulticastSession::recover);
        ordinary_.rollback();
    }
    void close() override {
        ifMulticast(&MulticastSession::close);
        ordinary_.close();
    }

    std::unique_ptr<api::Scan> openScan(const jms::Queue& queue, const std::string& selector) override {
        return ordinary_.openScan(queue, selector);
    }
    Confirmation settle(api::DeliveryTag& tag, api::Settlement how) override { return ordinary_.settle(tag, how); }
    void unsubscribe(const std::string& name) override { ordinary_.unsubscribe(name); }
    std::optional<std::exception_ptr> takeOutcome() override { return ordinary_.takeOutcome(); }
    void settleSends() override { ordinary_.settleSends(); }
    void requireWorking() const override { ordinary_.requireWorking(); }
    std::uint64_t activity() const noexcept override { return ordinary_.activity(); }
    void awaitActivity(std::uint64_t mark, Deadline deadline) override { ordinary_.awaitActivity(mark, deadline); }
    void wake() override { ordinary_.wake(); }
    void limitWaits() override { ordinary_.limitWaits(); }
    void unlimitWaits() override { ordinary_.unlimitWaits(); }
    Deadline closeDeadline(Deadline since) override { return ordinary_.closeDeadline(since); }

private:
    void noticed(Conversation& conversation, wire::extension::Verb verb, std::int32_t handle,
                 wire::Reader& reader) override {
        if (!owned_ && verb == wire::extension::Verb::Grant) {
            owned_ = std::make_unique<MulticastSession>(ordinary_, conversation, sendFailed_);
            multicast_ = owned_.get();
        }
        if (owned_) {
            owned_->noticed(verb, handle, reader);
        }
    }
    void linkLost() override { ifMulticast(&MulticastSession::linkLost); }
    void ifMulticast(void (MulticastSession::*action)()) {
        if (MulticastSession* multicast = multicast_) {
            (multicast->*action)();
        }
    }

    const api::FailureSink sendFailed_;
    std::unique_ptr<MulticastSession> owned_;
    MulticastPointer multicast_ = nullptr;
    Session ordinary_;
};

} // namespace

std::unique_ptr<api::ProviderSession> openSessionWithMulticast(Transport& transport, jms::SessionMode mode,
                                                               api::FailureSink sendFailed) {
    return std::make_unique<SwitchedSession>(transport, mode, std::move(sendFailed));
}

} // namespace orchard::mq
