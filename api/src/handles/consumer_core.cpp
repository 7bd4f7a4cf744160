#include "handles/consumer_core.hpp"

#include <api/text.hpp>

namespace orchard::api {
namespace {

using namespace std::chrono_literals;

/// How long past its time a receive waits to hear that the broker has nothing.
constexpr auto lastWordGrace = 1s;
/// How often a listener asks again for a queue that is inhibited or gone.
constexpr auto faultRetryInterval = 500ms;

void require(bool holds, const std::string& rule) {
    if (!holds) {
        throw jms::IllegalArgumentException(rule);
    }
}

void validate(const jms::Destination& source, const jms::SubscriptionOptions& options, bool hasClientId) {
    const bool named = options.durable || options.shared;
    require(!named || !options.name.empty(), "a durable or shared subscription needs a name");
    require(named || options.name.empty(), "only a durable or shared subscription has a name: set one of those too");
    require(findInvalidUtf8(options.name) == std::string::npos, "a subscription's name must be UTF-8");
    require(findInvalidUtf8(options.userData) == std::string::npos, "a subscription's user data must be UTF-8");
    require(!(options.shared && options.noLocal), "a shared subscription cannot have noLocal");
    require(options.level >= 0 && options.level <= 9,
            "a subscription's level is 0 to 9, not " + std::to_string(options.level));
    require(options.group.empty() || options.queue, "subscriptions in a group need a queue, the same for all");
    require(options.group.empty() || options.correlationId.empty(),
            "a subscription's group is its correlation id: set only one of them");
    const int priority = options.priority.value_or(0);
    require(priority >= 0 && priority <= 9, "a subscription's priority is 0 to 9, not " + std::to_string(priority));
    require(options.expiry.count() >= 0 && options.expiry <= std::chrono::days{1000},
            "a subscription's expiry is from 0, for never, to 1,000 days");
    if (options.durable && !options.shared && !hasClientId) {
        throw jms::IllegalStateException("the durable subscription " + quote(options.name) +
                                         " needs a client id: set CLIENTID on the factory, or call setClientID");
    }
    if (options.durable && DestinationAccess::data(source).temporary) {
        throw jms::InvalidDestinationException("a durable subscription would outlive the temporary topic " +
                                               source.toString());
    }
}

} // namespace

std::string selectorOrNone(std::string_view selector) {
    return std::string(trimmed(selector).empty() ? std::string_view{} : selector);
}

ConsumerCore::ConsumerCore(SessionCore& session, jms::Destination source, jms::SubscriptionOptions options)
    : SessionChild{session, "consumer"}, source_{std::move(source)}, options_{std::move(options)} {}

std::shared_ptr<ConsumerCore> ConsumerCore::open(SessionCore& session, const jms::Destination& source,
                                                 jms::SubscriptionOptions options) {
    const Lock lock = session.enter();
    ConnectionCore& connection = session.connection();
    connection.use();
    options.selector = selectorOrNone(options.selector);
    validate(source, options, connection.clientId().has_value());
    auto consumer = std::make_shared<ConsumerCore>(session, source, std::move(options));
    consumer->temporary_ = connection.consumeFrom(source);
    consumer->receiver_ = session.provider().openReceiver(source, consumer->options_);
    session.adopt(consumer);
    return consumer;
}

std::optional<jms::Message> ConsumerCore::receive(std::chrono::nanoseconds timeout, Filter accepts) {
    Lock lock = enter();
    if (listener_) {
        throw jms::IllegalStateException("the consumer on " + source_.toString() +
                                         " has a listener: remove that before calling receive");
    }
    ProviderSession& provider = session_.provider();
    std::optional<Deadline> deadline; // The clock is read only when there is a wait.
    while (!isClosed()) {
        const std::uint64_t mark = provider.activity();
        const bool started = session_.connection().isStarted();
        if (!started) {
            provider.requireWorking();
        } else if (const jms::Message* next = peek()) {
            return handOver(*next, accepts);
        } else {
            receiver_->request();
        }
        const Deadline now = Clock::now();
        deadline = deadline.value_or(now + timeout);
        if (now >= *deadline) {
            if (!started) {
                break;
            }
            receiver_->catchUp(timeout == 0ns ? never : now + lastWordGrace);
            const jms::Message* next = peek();
            return next != nullptr ? std::optional{handOver(*next, accepts)} : std::nullopt;
        }
        ++receiving_;
        session_.awaitActivity(lock, mark, *deadline);
        --receiving_;
    }
    return std::nullopt;
}

const jms::Message* ConsumerCore::peek() {
    while (true) {
        try {
            return receiver_->peek();
        } catch (const Loss& loss) {
            if (session_.connection().tellOfLostSend(loss.failure)) {
                continue;
            }
            listener_ ? printFailure(loss.failure) : std::rethrow_exception(loss.failure);
        }
    }
}

jms::Message ConsumerCore::handOver(const jms::Message& next, Filter accepts) {
    const bool automatic = session_.acknowledgesByItself();
    if (accepts != nullptr && !accepts(next)) {
        if (!automatic) {
            receiver_->take();
        }
        throw jms::MessageFormatException("the next message from " + source_.toString() +
                                          " has no body of the type asked for: use receive() to get it whole");
    }
    jms::Message message = session_.take(*receiver_);
    // That would also acknowledge a running listener's message, so then both wait for the listener's outcome.
    if (automatic && !session_.isDelivering()) {
        session_.provider().acknowledgeTaken();
    }
    return message;
}

void ConsumerCore::setListener(jms::MessageListener listener) {
    const Lock lock = enter();
    if (listener && !listener_) {
        session_.addListening(shared_from_this());
    } else if (!listener && listener_) {
        session_.removeListening(*this);
        pause();
    }
    std::swap(listener, listener_); // The parameter outlives the lock.
}

int ConsumerCore::requestPublications() {
    const Lock lock = enter();
    if (!source_.is<jms::Topic>()) {
        throw jms::UnsupportedOperationException("only a subscription has publications to request, and " +
                                                 source_.toString() + " is a queue");
    }
    return receiver_->requestPublications();
}

bool ConsumerCore::hasMessageForListener(Deadline& retry) {
    if (!session_.connection().isStarted() || (isClosed() && !draining_)) {
        stopDraining();
        return false;
    }
    try {
        if (peek() != nullptr) {
            retry_.reset();
            return true;
        }
        if (draining_) {
            stopDraining();
        } else if (!retry_ || Clock::now() >= *retry_) {
            receiver_->request();
            return false;
        }
    } catch (const jms::JMSException& fault) {
        reportFault(fault);
    }
    if (retry_ && !isClosed() && !session_.connection().hasFailed()) {
        retry = std::min(retry, *retry_);
    }
    return false;
}

std::optional<jms::Message> ConsumerCore::takeForListener() {
    try {
        return session_.take(*receiver_);
    } catch (const jms::JMSException& fault) {
        reportFault(fault);
        return std::nullopt;
    }
}

void ConsumerCore::reportFault(const jms::JMSException& fault) {
    stopDraining();
    const bool isNews = std::exchange(faultReason_, fault.reason()) != fault.reason() || !retry_;
    if (isNews && !session_.connection().hasFailed()) {
        session_.connection().notifier().tell(std::current_exception());
    }
    retry_ = Clock::now() + faultRetryInterval;
}

void ConsumerCore::pause() {
    stopDraining();
    ignoringFailure([this] { receiver_->giveBack(); });
}

void ConsumerCore::startDraining(CloseCause cause) {
    const Settings& settings = DestinationAccess::data(source_).settings;
    if (cause == CloseCause::Call && !callingThread.inCallback && phase_ == Phase::Open && listener_ &&
        receiver_->readsAhead() && session_.connection().isStarted() &&
        settings.choice<ClosePolicy>(Property::ReadAheadClosePolicy) == ClosePolicy::DeliverAll) {
        ignoringFailure([this] {
            receiver_->withdraw();
            draining_ = true;
        });
    }
}

void ConsumerCore::stopDraining() {
    if (std::exchange(draining_, false)) {
        session_.announce();
    }
}

void ConsumerCore::close(CloseCause cause) {
    const SessionCore::Hurry hurry(session_);
    Leftovers leftovers;
    Lock lock = session_.lock();
    if (!session_.isClosed()) {
        startDraining(cause);
    }
    beginClosing();
    session_.announce();
    session_.awaitChange(lock, [this] {
        return receiving_ == 0 && (callingThread.inCallback || !(draining_ || session_.isDelivering(*this)));
    });
    if (receiver_) {
        ignoringFailure([this] { receiver_->close(); });
        discard(leftovers);
        session_.removeListening(*this);
        session_.release(*this);
    }
}

void ConsumerCore::discard(Leftovers& leftovers) {
    phase_ = Phase::Closed;
    stopDraining();
    receiver_.reset();
    temporary_.reset();
    leftovers.push_back(std::exchange(listener_, {}));
}

} // namespace orchard::api
