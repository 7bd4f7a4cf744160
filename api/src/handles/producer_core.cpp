#include "handles/producer_core.hpp"

#include <algorithm>

namespace orchard::api {
namespace {

using std::chrono::milliseconds;

/// How many destinations a producer that has none of its own keeps open.
constexpr std::size_t mostRoutes = 64;

void requireDigit(int value, const char* what) {
    if (value < 0 || value > 9) {
        throw jms::IllegalArgumentException(std::string(what) + " is 0 to 9, not " + std::to_string(value));
    }
}

void requireNotNegative(milliseconds time, const char* what) {
    if (time.count() < 0) {
        throw jms::IllegalArgumentException(std::string(what) + " cannot be negative, and " +
                                            std::to_string(time.count()) + " ms is");
    }
}

jms::Timestamp after(jms::Timestamp start, milliseconds time) {
    return start + std::min(time, jms::Timestamp::max() - start);
}

void requireNotRemoved(const jms::Destination& destination) {
    const DestinationData& data = DestinationAccess::data(destination);
    const std::weak_ptr<TemporaryOwner> none;
    if (data.temporary && data.owner.expired() && (data.owner.owner_before(none) || none.owner_before(data.owner))) {
        throw jms::InvalidDestinationException("cannot send to " + destination.toString() +
                                               ": it was temporary, and has been removed");
    }
}

void stamp(jms::Message& message, Envelope& envelope, const jms::Destination& destination,
           const SendSettings& settings) {
    MessageData& data = MessageAccess::edit(message);
    data.messageId = std::move(envelope.messageId);
    data.timestamp = envelope.timestamp;
    data.expiration = envelope.expiration;
    data.deliveryTime = envelope.deliveryTime;
    data.deliveryMode = envelope.mode.value_or(settings.mode);
    data.priority = envelope.priority.value_or(settings.priority);
    data.destination = destination;
}

} // namespace

void SendSettings::validate() const {
    if (mode != jms::DeliveryMode::Persistent && mode != jms::DeliveryMode::NonPersistent) {
        throw jms::IllegalArgumentException(std::to_string(static_cast<int>(mode)) + " is not a delivery mode");
    }
    requireDigit(priority, "a priority");
    requireDigit(publish.level, "a publication's level");
    requireNotNegative(timeToLive, "a time to live");
    requireNotNegative(delay, "a delivery delay");
}

Envelope ProducerCore::Route::envelope(const SendSettings& settings) const {
    if (settings.publish != jms::PublishOptions{} && destination.is<jms::Queue>()) {
        throw jms::InvalidDestinationException("publish options such as retain need a topic, and " +
                                               destination.toString() + " is a queue");
    }
    const auto now = std::chrono::floor<milliseconds>(std::chrono::system_clock::now());
    Envelope result{.timestamp = now, .deliveryTime = after(now, settings.delay), .publish = settings.publish};
    if (persistence == Persistence::Application) {
        result.mode = settings.mode;
    } else if (persistence == Persistence::NonPersistent) {
        result.mode = jms::DeliveryMode::NonPersistent;
    } else if (persistence != Persistence::QueueDefault) {
        result.mode = jms::DeliveryMode::Persistent;
    }
    if (priority != asQueueDefault) {
        result.priority = priority == asApplication ? settings.priority : static_cast<int>(priority);
    }
    const milliseconds timeToLive = expiry == asApplication ? settings.timeToLive : milliseconds{expiry};
    if (timeToLive.count() > 0) {
        result.expiration = after(now, timeToLive);
    }
    return result;
}

ProducerCore::ProducerCore(SessionCore& session, std::optional<jms::Destination> destination)
    : SessionChild{session, "producer"}, destination_{std::move(destination)} {}

std::shared_ptr<ProducerCore> ProducerCore::open(SessionCore& session, std::optional<jms::Destination> destination) {
    const Lock lock = session.enter();
    auto producer = std::make_shared<ProducerCore>(session, std::move(destination));
    if (producer->destination_) {
        producer->routeTo(*producer->destination_);
    }
    session.adopt(producer);
    return producer;
}

ProducerCore::Route ProducerCore::openRoute(const jms::Destination& destination, std::string uri) {
    const Settings& settings = DestinationAccess::data(destination).settings;
    return {destination,
            std::move(uri),
            settings.choice<Persistence>(Property::Persistence),
            settings.number(Property::Priority),
            settings.number(Property::Expiry),
            session_.provider().openSender(destination)};
}

ProducerCore::Route& ProducerCore::routeTo(const jms::Destination& destination) {
    requireNotRemoved(destination);
    auto found = std::ranges::find_if(routes_, [&](const Route& route) {
        return DestinationAccess::share(route.destination) == DestinationAccess::share(destination);
    });
    if (found == routes_.end()) {
        // A temporary topic without an anchor has a plain topic's URI, but the factory's anchor does not apply.
        std::string uri = (DestinationAccess::data(destination).temporary ? "temporary " : "") + destination.toString();
        found = std::ranges::find(routes_, uri, &Route::uri);
        if (found == routes_.end()) {
            if (routes_.size() == mostRoutes) {
                closeLastRoute();
            }
            found = routes_.insert(routes_.end(), openRoute(destination, std::move(uri)));
        }
        found->destination = destination;
    }
    std::rotate(routes_.begin(), found, found + 1);
    return routes_.front();
}

void ProducerCore::closeLastRoute() {
    ignoringFailure([this] { routes_.back().sender->close(); });
    routes_.pop_back();
}

void ProducerCore::send(Lock& lock, const jms::Destination* destination, jms::Message& message,
                        const SendSettings& settings, const jms::CompletionListener* listener) {
    if (destination_.has_value() == (destination != nullptr)) {
        throw jms::UnsupportedOperationException(
            destination_ ? "the producer is for " + destination_->toString() + ": give send() no destination"
                         : "the producer has no destination of its own: give one to send()");
    }
    if (listener != nullptr && !*listener) {
        throw jms::IllegalArgumentException("the completion listener is empty: set onCompletion or onException");
    }
    if (listener != nullptr && isClosed()) {
        // A chain of such sends would keep the close waiting for ever.
        session_.refuseInCompletion("send with a listener while its producer closes");
    }
    settings.validate();
    session_.throwUntold();

    const jms::Destination& target = destination != nullptr ? *destination : *destination_;
    std::optional<Deadline> deadline;
    while (true) {
        const std::uint64_t mark = session_.provider().activity();
        if ((listener == nullptr || session_.admitsPendingSend()) &&
            trySend(target, message, settings, listener != nullptr)) {
            break;
        }
        const std::chrono::seconds limit = session_.connection().sendTimeout();
        deadline = deadline.value_or(limit.count() > 0 ? Clock::now() + limit : never);
        if (Clock::now() >= *deadline) {
            throw jms::ResourceAllocationException("nothing was sent to " + target.toString() +
                                                   ": earlier sends are still not dealt with after SENDTIMEOUT, " +
                                                   std::to_string(limit.count()) + " s");
        }
        session_.awaitActivity(lock, mark, *deadline);
        requireOpen();
    }
    if (listener != nullptr) {
        jms::Message sent = message;
        MessageAccess::resetBody(sent);
        session_.addPendingSend({shared_from_this(), std::move(sent), *listener});
    }
}

bool ProducerCore::trySend(const jms::Destination& destination, jms::Message& message, const SendSettings& settings,
                           bool outcomeLater) {
    Route& route = routeTo(destination);
    Envelope envelope = route.envelope(settings);
    envelope.outcomeLater = outcomeLater;
    try {
        if (!route.sender->trySend(message, envelope)) {
            return false;
        }
    } catch (const jms::InvalidDestinationException&) {
        // The next send opens it anew, in case it has been made again.
        std::rotate(routes_.begin(), routes_.begin() + 1, routes_.end());
        closeLastRoute();
        throw;
    }
    stamp(message, envelope, destination, settings);
    return true;
}

void ProducerCore::close(CloseCause cause) {
    if (cause == CloseCause::Call && session_.onOwnThread() && session_.isCompleting(*this)) {
        session_.refuseInCompletion("close its own producer");
    }
    const SessionCore::Hurry hurry(session_);
    Lock lock = session_.lock();
    if (phase_ == Phase::Closed) {
        return;
    }
    beginClosing();
    session_.announce();
    session_.finishSends(lock, *this);
    phase_ = Phase::Closed;
    while (!routes_.empty()) {
        closeLastRoute();
    }
    session_.release(*this);
    if (cause == CloseCause::Call) {
        session_.throwUntold();
    }
}

void ProducerCore::discard(Leftovers&) {
    phase_ = Phase::Closed;
    routes_.clear();
}

} // namespace orchard::api
