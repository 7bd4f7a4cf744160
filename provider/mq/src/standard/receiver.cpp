#include "standard/receiver.hpp"

namespace orchard::mq::standard {
namespace {

using api::Property;

/// A non-persistent message that is got outside syncpoint can go back only by a put, and a subscription's managed queue
/// takes none. So a subscription that outlives its consumer is always read under syncpoint.
std::int32_t getOptionsFor(Session& session, const jms::Destination& destination,
                           const jms::SubscriptionOptions& options) {
    using namespace wire::getOption;
    const bool cannotPutBack = destination.is<jms::Topic>() && !options.name.empty() && !options.queue;
    return propertiesAsRfh2 | quiesceOption(session.factory(), destination) |
           (session.work(session.lock()).isAutomatic() && !cannotPutBack ? syncpointIfPersistent : syncpoint);
}

wire::BackOff backOffFor(const api::Settings& factory, const jms::Destination& destination) {
    const auto number = [&](Property property) { return settingsFor(property, factory, destination).number(property); };
    return {number(Property::RedeliveryDelay), number(Property::RedeliveryMaxDelay)};
}

std::string queueOf(const jms::Destination& destination, const jms::SubscriptionOptions& options) {
    return destination.is<jms::Queue>() ? api::DestinationAccess::data(destination).name
           : options.queue              ? api::DestinationAccess::data(*options.queue).name
                                        : "";
}

} // namespace

Receiver::Receiver(Session& session, const jms::Destination& destination, jms::SubscriptionOptions options)
    : session_{session}, destination_{destination}, selector_{options.selector},
      decoder_{session.decoderFor(destination)}, backOff_{backOffFor(session.factory(), destination)},
      source_{"cannot consume from " + destination.toString(), getOptionsFor(session, destination, options),
              destination.is<jms::Queue>() ? takeIds(selector_) : wire::Selection()},
      backout_{session, queueOf(destination, options)} {
    requireStandard(api::DestinationAccess::data(destination).settings, source_.attempt());
    Lock lock = session_.lock();
    if (std::ranges::any_of(session_.inbox(lock).sources(), &Source::asksAhead)) {
        fail(Reason::FunctionNotSupported,
             "{}: on this queue manager, a consumer with a readyDescriptor() needs its session for itself",
             source_.attempt());
    }
    if (destination.is<jms::Topic>()) {
        subscription_.emplace(lock, session, destination, options, source_.attempt());
    }
    session_.retrying(lock, [&] { open(lock); });
    session_.inbox(lock).add(source_);
    session_.add(lock, *this);
}

Receiver::~Receiver() {
    Lock lock = session_.lock();
    session_.remove(lock, *this);
    session_.inbox(lock).remove(source_);
}

/// Only a subscription that ends with its consumer reads ahead, since the client could give nothing back.
void Receiver::open(Lock& lock) {
    using namespace wire::openOption;
    const api::DestinationData& data = api::DestinationAccess::data(destination_);
    const auto allowed = data.settings.choice<api::Allowed>(Property::ReadAheadAllowed);
    Subscription::Handles handles;
    if (subscription_) {
        handles = subscription_->open(lock);
    } else {
        wire::OpenCall call = destinationOpen(
            session_.factory(), destination_,
            inputAsDefined | browse | inquire | (allowed == api::Allowed::No ? noReadAhead : 0), selector_);
        if (data.temporary) { // A reconnection may have made it again elsewhere.
            call.object.descriptor.queueManager = session_.transport(lock).peer().queueManager;
        }
        const Opened opened = session_.calls(lock).open(lock, call, source_.attempt());
        handles = {.queue = opened.handle, .readAhead = opened.reply.defaults.readAhead};
    }
    const bool isPrivate = subscription_ && subscription_->endsWithConsumer();
    const bool isOffered = allowed == api::Allowed::Yes && isPrivate
                               ? handles.readAhead != wire::readAhead::disabled
                               : allowed != api::Allowed::No && handles.readAhead == wire::readAhead::yes;
    readsAhead_ = isOffered && isPrivate && session_.work(lock).isAutomatic() && session_.calls(lock).isShared();
    source_.attach(handles.queue, readsAhead_ ? Source::ReadAhead::On
                                  : isOffered ? Source::ReadAhead::Inhibited
                                              : Source::ReadAhead::Off);
    subscriptionHandle_ = handles.subscription;
}

void Receiver::restore(Lock& lock) try { open(lock); } catch (const jms::JMSException&) {
    source_.fault = std::current_exception();
}

void Receiver::setListener(bool isSet) {
    Lock lock = session_.lock();
    waitMillis_ = wire::unlimited;
    if (isSet) {
        source_.hasListener = true;
    } else {
        session_.conversation(lock).transport().awaitRestored(lock);
        completes([&] { session_.inbox(lock).removeListener(lock, source_); });
    }
}

void Receiver::setTimeout(std::chrono::nanoseconds timeout) {
    const std::int64_t millis = std::chrono::ceil<std::chrono::milliseconds>(timeout).count();
    waitMillis_ = millis > INT32_MAX ? wire::unlimited : static_cast<std::int32_t>(std::max<std::int64_t>(millis, 0));
}

const jms::Message* Receiver::peek() {
    Lock lock = session_.lock();
    Inbox& inbox = session_.inbox(lock);
    if (source_.hasListener) {
        inbox.setListenerRunning(false);
    }
    const bool isLastLook = std::exchange(isLastLook_, false);
    while (!source_.arrived.empty()) {
        Arrival& next = source_.arrived.front();
        const bool hasGoneBack = next.workEpoch != 0 && !inbox.isInWork(next);
        if (hasGoneBack) {
            source_.arrived.pop_front();
        } else if (next.expiry != never && Clock::now() >= next.expiry) {
            drop(lock, inbox.isInWork(next));
        } else if (next.hasFailedHere && source_.isWithdrawn) {
            return nullptr;
        } else if (!next.message) {
            if (!examine(lock, next) && isLastLook) { // The receive must not come back empty because of that one.
                const Unlocked unlocked{lock};
                catchUp(never);
                isLastLook_ = false;
            }
        } else if (next.due != Deadline{} && !isLastLook && Clock::now() < next.due) {
            inbox.lookAgainAt(next.due);
            return nullptr;
        } else {
            source_.isParked = true; // The caller takes it before any other call is made, or not at all.
            return &*next.message;
        }
    }
    return nullptr;
}

void Receiver::drop(Lock& lock, bool isInWork) {
    source_.arrived.pop_front();
    if (isInWork) {
        session_.work(lock).noteDealtWith(lock);
    }
    session_.conversation(lock).makeActivity();
}

bool Receiver::examine(Lock& lock, Arrival& arrival) {
    Work& work = session_.work(lock);
    const bool isLocal = subscription_ && subscription_->isLocal(arrival);
    bool isMoved = false;
    if (!isLocal && session_.conversation(lock).isUsable()) {
        completes([&] { isMoved = backout_.moveIfDue(lock, source_, arrival); });
    }
    if (isLocal || isMoved) {
        drop(lock, isMoved || session_.inbox(lock).isInWork(arrival));
        return false;
    }
    // The rest of a batch was rolled back with its first message, and need not wait again.
    if (const std::int64_t rest = backOff_.delayAfter(arrival.descriptor.backoutCount); rest > 0 && !work.isBegun()) {
        arrival.due = Clock::now() + std::chrono::milliseconds{rest};
    }
    const Unlocked unlocked{lock};
    arrival.message = decoder_.decode(arrival.descriptor, arrival.data);
    return true;
}

jms::Message Receiver::take() {
    const Lock lock = session_.lock();
    Inbox& inbox = session_.inbox(lock);
    jms::Message message = std::move(*source_.arrived.front().message);
    session_.work(lock).noteTaken(source_, std::move(source_.arrived.front()));
    source_.arrived.pop_front();
    source_.isParked = false;
    if (source_.hasListener) {
        inbox.setListenerRunning(true);
    }
    if (inbox.sources().size() > 1) { // The others may have been held up by it.
        session_.conversation(lock).makeActivity();
    }
    return message;
}

void Receiver::fetch(auto ask) {
    Lock lock = session_.lock();
    session_.requireWorking();
    Inbox& inbox = session_.inbox(lock);
    if (!source_.arrived.empty()) {
        source_.isWithdrawn = false;
        return;
    }
    if (source_.fault) {
        completes([&] { inbox.withdraw(lock, source_); });
    } else if (session_.conversation(lock).isUsable()) {
        completes([&] {
            if (source_.handle() == 0) {
                inbox.beforeCall(lock);
                open(lock);
            }
            ask(lock, inbox);
        });
    }
    session_.requireWorking();
    if (source_.arrived.empty() && !source_.isRequested) {
        source_.throwFault();
    }
}

void Receiver::request() {
    fetch([this](Lock& lock, Inbox& inbox) {
        if (waitMillis_ != 0 && !source_.isRequested) {
            session_.work(lock).returnParked(lock);
            inbox.ask(lock, source_, waitMillis_);
        }
    });
}

/// It cannot give up at the deadline: a message that came later would be in the unit of work, unseen.
void Receiver::catchUp(Deadline) {
    fetch([this](Lock& lock, Inbox& inbox) {
        session_.work(lock).returnParked(lock);
        inbox.poll(lock, source_);
    });
    isLastLook_ = true;
}

/// A message that has come unseen is in the unit of work. A commit would take it along, and a receive on another
/// consumer would have to back it out.
void Receiver::startAskingAhead() {
    const Lock lock = session_.lock();
    if (!session_.work(lock).isAutomatic() || session_.inbox(lock).sources().size() > 1) {
        fail(Reason::FunctionNotSupported,
             "{}: on this queue manager, readyDescriptor() needs a session that acknowledges automatically and has no "
             "other consumer; handleNext() then acknowledges each message after its work",
             source_.attempt());
    }
    source_.asksAhead = true;
}

void Receiver::withdraw() {
    Lock lock = session_.lock();
    completes([&] { session_.inbox(lock).withdraw(lock, source_); });
}

/// What has arrived waits here, because a backout would count towards BOTHRESH.
void Receiver::giveBack() {
    Lock lock = session_.lock();
    completes([&] { session_.inbox(lock).withdraw(lock, source_); });
    source_.isParked = true;
}

int Receiver::requestPublications() {
    Lock lock = session_.lock();
    return session_.retrying(lock, [&] {
        if (source_.handle() == 0) {
            open(lock);
        }
        return mq::requestPublications(lock, session_.conversation(lock), subscriptionHandle_, destination_);
    });
}

void Receiver::close() {
    Lock lock = session_.lock();
    close(lock);
}

void Receiver::close(Lock& lock) {
    Inbox& inbox = session_.inbox(lock);
    session_.remove(lock, *this);
    source_.isWithdrawn = false; // Another listener may have started them all again.
    completes([&] { inbox.withdraw(lock, source_); });
    // A message in hand may fail when this receiver has gone.
    const Work::PutBack putBack = [backout = backout_, isKept = !subscription_ || !subscription_->endsWithConsumer(),
                                   name = destination_.toString()](Lock& held, const Arrival& arrival) mutable {
        if (isKept && arrival.workEpoch == 0) {
            backout.putBack(held, arrival, name);
        }
    };
    session_.work(lock).release(lock, source_, putBack);
    for (const Arrival& arrival : std::exchange(source_.arrived, {})) {
        putBack(lock, arrival);
    }
    if (const std::int32_t queue = source_.handle(); queue != 0) {
        const std::uint64_t epoch = session_.conversation(lock).epoch();
        session_.closeHandle(lock, epoch, subscriptionHandle_);
        session_.closeHandle(lock, epoch, queue, source_.deliveries());
    }
    source_.attach(0);
    inbox.remove(source_);
    session_.conversation(lock).makeActivity();
}

} // namespace orchard::mq::standard
