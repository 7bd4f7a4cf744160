#include "orchard/consumer.hpp"

#include "orchard/session.hpp"

namespace orchard::mq {
namespace {

using api::Property;
using wire::SegmentType;
namespace extension = wire::extension;
using extension::FenceAction;

constexpr std::int32_t windowBytes = 2 << 20;
constexpr Transport::Linger reportLinger = std::chrono::milliseconds{1};
/// One window of acknowledgements may be unsent, and about one more sent but not yet on disk.
constexpr std::size_t mostReceipts = 2 * std::size_t{ReadAheadWindow::largestWindow};

extension::Consume consumeTerms(const api::Settings& factory, const jms::Destination& source) {
    const auto number = [&](Property property) { return settingsFor(property, factory, source).number(property); };
    const auto allowed = api::DestinationAccess::data(source).settings.choice<api::Allowed>(Property::ReadAheadAllowed);
    return {allowed == api::Allowed::Yes  ? extension::ReadAhead::Yes
            : allowed == api::Allowed::No ? extension::ReadAhead::No
                                          : extension::ReadAhead::AsDefined,
            ReadAheadWindow::firstWindow, windowBytes, number(Property::RedeliveryDelay),
            number(Property::RedeliveryMaxDelay)};
}

extension::Terms subscriptionTerms(const api::Settings& factory, const jms::SubscriptionOptions& options,
                                   std::uint64_t listener) {
    using enum extension::Sharing;
    static_assert(int(api::SubChange::Replace) == int(extension::Change::Replace) &&
                  int(api::SubChange::Update) == int(extension::Change::Update) &&
                  int(api::SubChange::IfEmpty) == int(extension::Change::IfEmpty) &&
                  int(api::SubChange::Never) == int(extension::Change::Never));
    const bool cloned = options.durable && factory.flag(Property::CloneSupp);
    return {options.shared ? Shared : (cloned ? Cloned : Exclusive), options.noLocal,
            factory.choice<extension::Change>(Property::SubChange), listener, factoryAnchor(factory)};
}

} // namespace

Consumer::Consumer(Session& session, const jms::Destination& source, const jms::SubscriptionOptions& options,
                   std::uint64_t listener)
    : session_{session}, conversation_{session.conversation(session.lock())}, source_{source}, options_{options},
      listener_{listener}, attempt_{"cannot consume from " + source.toString()},
      quiesceOption_{quiesceOption(session.factory(), source)} {
    Lock lock = session_.lock();
    conversation_.retrying(lock, [&] { open(lock); });
    session_.add(lock, *this);
}

Consumer::~Consumer() {
    Lock lock = session_.lock();
    session_.remove(lock, *this);
}

wire::Id Consumer::openHandles(Lock& lock, std::int32_t& queue, std::int32_t& subscription) {
    using namespace wire::openOption;
    const api::Settings& factory = session_.factory();
    if (source_.is<jms::Queue>()) {
        wire::OpenCall call = openCallFor(factory, source_, inputAsDefined);
        call.object.selector = options_.selector;
        queue = openObject(lock, conversation_, call, attempt_).handle;
        return {};
    }
    wire::SubscribeCall call = subscribeCallFor(factory, source_, options_);
    if (!options_.name.empty()) {
        call.name = subscriptionName(conversation_.transport(), options_.name, options_.durable);
        call.descriptor.options |= openedAt_ ? 0 : wire::subscribeOption::alter;
    }
    if (openedAt_) {
        prepareResubscribe(call);
    }
    if (options_.queue) {
        queue =
            openObject(lock, conversation_, openCallFor(factory, *options_.queue, inputAsDefined | output), attempt_)
                .handle;
    }
    conversation_.tell(0, subscriptionTerms(factory, options_, listener_));
    const Subscribed subscribed = subscribe(lock, conversation_, call, queue, attempt_);
    subscription = subscribed.subscription;
    queue = options_.queue ? queue : subscribed.queue;
    return subscribed.id;
}

void Consumer::prepareResubscribe(wire::SubscribeCall& call) const {
    if (options_.durable) {
        call.descriptor.options &= ~wire::subscribeOption::create;
    } else if (options_.expiry.count() > 0) {
        const auto left = std::chrono::ceil<Tenths>(*openedAt_ + options_.expiry - Clock::now());
        if (left.count() <= 0) {
            fail(Reason::NoSubscription, attempt_ + ": the subscription has expired");
        }
        call.descriptor.expiry = left.count();
    }
}

void Consumer::open(Lock& lock) {
    std::int32_t queue = 0;
    std::int32_t subscription = 0;
    wire::Id id;
    try {
        extension::Consume terms = consumeTerms(session_.factory(), source_);
        terms.settlesSingly = session_.isIndividual();
        id = openHandles(lock, queue, subscription);
        const auto readAnswer = [this](wire::Reader& answer) {
            extension::readVerb(answer);
            const auto agreed = extension::read<extension::Consume>(answer);
            readsAhead_ = agreed.readAhead == extension::ReadAhead::Yes;
            id_ = agreed.consumer;
        };
        conversation_.call(lock, SegmentType::Spi, queue, Conversation::bodyOf(terms), readAnswer).require(attempt_);
        if (terms.settlesSingly && id_ == 0) {
            fail(Reason::FunctionNotSupported, "{}: IndividualAcknowledge needs a newer queue manager", attempt_);
        }
    } catch (const jms::JMSException&) {
        closeHandles(lock, conversation_, {queue, subscription});
        throw;
    }
    handle_ = queue;
    subscription_ = subscription;
    subscriptionId_ = id;
    if (!openedAt_) {
        openedAt_ = Clock::now();
        expectedId_ = id;
    } else if (options_.durable && id != expectedId_) {
        fault_ = failure(Reason::ObjectChanged, fmt::format("the subscription {} ended and was made again while the "
                                                            "connection was lost, so publications may be missing; "
                                                            "the consumer goes on with the new one",
                                                            api::quote(options_.name)));
    }
    sendReceipts(receipts_);
}

void Consumer::restore(Lock& lock) try { open(lock); } catch (const jms::JMSException&) {
    fault_ = std::current_exception();
}

void Consumer::keepReceipt(const extension::Receipt& receipt, bool current) {
    if (!conversation_.transport().reconnects()) {
        return;
    }
    const std::size_t place = receiptCount_++ % mostReceipts;
    (place < receipts_.size() ? receipts_[place] : receipts_.emplace_back()) = receipt;
    if (!current && handle_ != 0) {
        sendReceipts({&receipt, 1});
        conversation_.link().flush();
    }
}

void Consumer::sendReceipts(std::span<const extension::Receipt> receipts) {
    constexpr std::size_t mostInOneCall = 512;
    for (std::size_t start = 0; start < receipts.size(); start += mostInOneCall) {
        extension::Acknowledged verb;
        wire::Writer writer(verb.receipts, wire::nativeOrder);
        for (const auto& receipt : receipts.subspan(start, std::min(mostInOneCall, receipts.size() - start))) {
            writer.write(receipt);
        }
        conversation_.tell(handle_, verb);
    }
}

void Consumer::noteArrival() {
    requested_ = requested_ && readsAhead_;
    idle_ = false;
    if (arrived_.empty()) {
        conversation_.makeActivity();
    }
}

void Consumer::add(const wire::Delivery& delivery) {
    noteArrival();
    arrived_.add(delivery);
}

void Consumer::add(const extension::DeliveryFrame& first, const wire::Frame& frame) {
    wire::summarize(frame); // so that reading it later cannot fail
    noteArrival();
    arrived_.add(first, frame);
}

void Consumer::setFault(const extension::ConsumerFault& fault) {
    fault_ = failure(fault.reason, attempt_ + ": " + fault.text);
    idle_ = requested_ = false;
    conversation_.makeActivity();
}

void Consumer::yield() {
    const auto kept = static_cast<std::uint32_t>(claimed_.fetch_add(oneYield));
    arrived_.clear();
    window_.restart();
    conversation_.tell(handle_, extension::Yield{kept});
    conversation_.transport().sendSoon(reportLinger);
    idle_ = requested_ = false;
    conversation_.makeActivity(); // A caller that waits has to ask again.
}

Consumer::Stamp Consumer::takeArrived(const Lock&, DeliveryBuffer& batch) {
    std::swap(batch, arrived_);
    return {generation_, claimed_ / oneYield};
}

void Consumer::reportExpired(const Lock& lock, Stamp stamp, std::uint32_t lastIndex, std::uint32_t count) {
    if (isCurrent(stamp)) {
        session_.reportProgress(lock);
        seen_ = lastIndex;
        report({.seenIndex = seen_, .expired = count});
        conversation_.transport().sendSoon(reportLinger);
    }
}

void Consumer::report(extension::Progress progress) {
    if (window_.microsecondsEach() > 0) {
        progress.windowMessages = window_.size();
        progress.microsecondsEach = window_.microsecondsEach();
    }
    conversation_.tell(handle_, progress);
    reported_ = progress.seenIndex;
    unreportedBytes_ = 0;
}

std::shared_ptr<api::DeliveryTag> Consumer::noteTaken(Lock& lock, Stamp stamp, const DeliveryBuffer::Head& head) {
    if (head.isPersistent) {
        session_.sendAcknowledgements(lock);
    }
    const bool current = isCurrent(stamp);
    if (current) {
        seen_ = head.index;
        unreportedBytes_ += head.length;
        session_.noteProgress(lock, *this);
    }
    if (readsAhead_) {
        window_.noteTaken();
    }
    session_.noteTaken(lock, *this, current, {head.token, head.messageId});
    return session_.isIndividual() ? session_.tagFor(lock, current, handle_, {id_, wire::keyInToken(head.token)})
                                   : nullptr;
}

bool Consumer::hasUsedHalfItsWindow() const {
    return readsAhead_ &&
           (std::cmp_greater_equal(seen_ - reported_, window_.size() / 2) || unreportedBytes_ >= windowBytes / 2);
}

void Consumer::acknowledgeSeen(const Lock& lock) {
    acknowledgementDue_ = seen_;
    session_.noteProgress(lock, *this);
}

void Consumer::reportAcknowledged() {
    if (const auto index = std::exchange(acknowledgementDue_, std::nullopt)) {
        report({*index, true});
    }
}

void Consumer::reportSeen() {
    if (seen_ != reported_) {
        report({seen_});
    }
}

void Consumer::startAskingAhead(const Lock&) {
    asksAhead_ = true;
    idle_ = requested_ = false; // The next request tells the queue manager.
}

void Consumer::request(Lock& lock) {
    conversation_.transport().requireWorking();
    if (!conversation_.isUsable() || !arrived_.empty() ||
        (handle_ == 0 && !fault_ && !completes([&] { open(lock); }))) {
        return;
    }
    throwFault();
    window_.noteIdle();
    const std::size_t before = conversation_.link().unsent();
    const bool asks = !std::exchange(requested_, true);
    // Automatic acknowledgements go out before the session waits, or after a while. Till then, later ones replace them.
    if (asks || !session_.isAutomatic() || !session_.hasSeveralConsumers(lock)) {
        session_.reportProgress(lock);
    }
    if (asks) {
        conversation_.sendSegment(
            {.type = SegmentType::RequestMessages, .request = wire::flowRequest}, [this](wire::Writer& writer) {
                writer.write(wire::MessageRequest{.handle = handle_,
                                                  .getOptions = quiesceOption_ | wire::getOption::syncpoint,
                                                  .flags = asksAhead_ ? wire::MessageRequest::asksAhead : 0});
            });
    }
    idle_ = true;
    // The caller is about to wait, which sends it, unless another consumer keeps the session busy.
    if (conversation_.link().unsent() != before && session_.hasSeveralConsumers(lock)) {
        asks ? conversation_.link().flush() : conversation_.transport().sendSoon(reportLinger);
    }
}

bool Consumer::fence(Lock& lock, FenceAction action, Deadline deadline, std::int32_t batch) {
    if (!conversation_.isUsable() || handle_ == 0) {
        return false;
    }
    session_.reportProgress(lock);
    if (action != FenceAction::Keep) {
        idle_ = requested_ = false;
    }
    const extension::Fence verb{action, batch};
    const auto isDrained = std::make_shared<bool>(); // The answer may come after the deadline.
    const auto onReply = [isDrained](const Result& result, wire::Reader& answer) {
        if (!result.failed() && !answer.rest().empty()) {
            extension::readVerb(answer);
            *isDrained = extension::read<extension::Fence>(answer).isDrained;
        }
    };
    completes([&] {
        conversation_.await(lock, conversation_.post(SegmentType::Spi, handle_, Conversation::bodyOf(verb), onReply),
                            deadline);
    });
    return *isDrained;
}

bool Consumer::fetch(Lock& lock, std::size_t most, Deadline deadline) {
    request(lock);
    const auto batch = static_cast<std::int32_t>(std::min<std::size_t>(most, ReadAheadWindow::largestWindow));
    const bool isDrained = fence(lock, readsAhead_ ? FenceAction::Keep : FenceAction::Withdraw, deadline, batch);
    if (arrived_.empty()) {
        conversation_.transport().requireWorking();
        throwFault();
    }
    return !isDrained;
}

void Consumer::catchUp(Lock& lock, Deadline deadline) {
    if (arrived_.empty()) {
        fence(lock, readsAhead_ ? FenceAction::Keep : FenceAction::Withdraw, deadline);
    }
    if (readsAhead_ && !requested_ && arrived_.empty()) { // A yield may have ended the request meanwhile.
        request(lock);
        fence(lock, FenceAction::Keep, deadline);
    }
    conversation_.transport().requireWorking();
    if (arrived_.empty()) {
        throwFault();
    }
}

void Consumer::throwFault() {
    if (fault_) {
        expectedId_ = subscriptionId_;
        std::rethrow_exception(std::exchange(fault_, nullptr));
    }
}

void Consumer::recall(Lock& lock) {
    fence(lock, FenceAction::Recall);
    forgetUnseen();
}

void Consumer::forgetUnseen() {
    ++generation_;
    idle_ = requested_ = false;
    arrived_.clear();
}

void Consumer::linkLost() {
    handle_ = subscription_ = 0;
    seen_ = reported_ = 0;
    claimed_ = (claimed_ / oneYield + 1) * oneYield;
    unreportedBytes_ = 0;
    acknowledgementDue_.reset();
    fault_ = nullptr;
    forgetUnseen();
}

int Consumer::requestPublications(Lock& lock) {
    return conversation_.retrying(lock, [&] {
        if (handle_ == 0) {
            open(lock);
        }
        return mq::requestPublications(lock, conversation_, subscription_, source_);
    });
}

void Consumer::close(Lock& lock) {
    conversation_.transport().awaitRestored(lock);
    session_.reportProgress(lock);
    session_.remove(lock, *this);
    closeHandles(lock, conversation_, {std::exchange(handle_, 0), std::exchange(subscription_, 0)});
}

} // namespace orchard::mq
