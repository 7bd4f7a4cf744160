#include "multicast/multicast_inbox.hpp"

#include "mapping/addresses.hpp"
#include "transport/common.hpp"

#include <match/message_fields.hpp>

namespace orchard::mq {
namespace {

constexpr std::size_t mostKept = 10'000;
constexpr std::size_t mostKeptBytes = multicast::Mailbox::capacity;

std::string describe(const multicast::Loss& loss) {
    std::string text;
    if (loss.inTransit > 0) {
        text = fmt::format(
            "{} did not come and could not be sent again, for which MSGHIST may be too small, or a firewall may "
            "stop the answers to the publisher",
            loss.inTransit);
    }
    if (loss.overflowed > 0) {
        text += fmt::format("{}{} found the consumer {} MiB behind", text.empty() ? "" : ", and ", loss.overflowed,
                            multicast::Mailbox::capacity >> 20);
    }
    return fmt::format("lost {} multicast messages: {}", loss.inTransit + loss.overflowed, text);
}

} // namespace

void MulticastInbox::moveTo(multicast::Interest interest) {
    formerInterests_.emplace(multicast::Clock::now(), std::exchange(terms_.interest, std::move(interest)));
}

multicast::Interest& MulticastInbox::interestIn(const multicast::Arrival& arrival) {
    const auto former = formerInterests_.lower_bound(arrival.arrivedAt);
    return former != formerInterests_.end() ? former->second : terms_.interest;
}

const jms::Message* MulticastInbox::peek() {
    if (next_ && nextExpiry_ != never && Clock::now() >= nextExpiry_) {
        next_.reset();
    }
    return next_ || (!redeliveries_.empty() && nextRedelivery()) || nextNew() ? &*next_ : nullptr;
}

bool MulticastInbox::nextRedelivery() {
    while (!redeliveries_.empty() && Clock::now() >= redeliveries_.front().notBefore) {
        Place place = std::move(redeliveries_.front());
        redeliveries_.pop_front();
        redeliveriesChanged_ = true;
        keptBytes_ -= place.size;
        multicast::Unpacker batch;
        batch.open(place.arrival->batch);
        for (std::size_t passed = 0; passed <= place.index; ++passed) {
            interestIn(*place.arrival).seek(batch, *place.arrival->top);
        }
        if (offer(batch, std::move(place))) {
            return true;
        }
    }
    return false;
}

bool MulticastInbox::nextNew() {
    if (taken_.size() + redeliveries_.size() >= mostKept || keptBytes_ >= mostKeptBytes) {
        if (redeliveries_.empty()) {
            fail(Reason::SyncpointLimitReached,
                 "the consumer on {} keeps {} multicast messages that are not acknowledged; acknowledge sooner",
                 terms_.source, taken_.size());
        }
        return false;
    }
    while (arrival_ || openBatch()) {
        try {
            while (interestIn(*arrival_).seek(unpacker_, *arrival_->top)) {
                if (offer(unpacker_, {arrival_, index_++})) {
                    return true;
                }
            }
        } catch (const wire::WireError& error) {
            arrival_.reset();
            throw api::Loss{failure(Reason::McastSubStatus,
                                    fmt::format("the consumer on {} lost multicast messages that are malformed: {}",
                                                terms_.source, error.what()))};
        }
        arrival_.reset();
    }
    return false;
}

bool MulticastInbox::openBatch() {
    std::optional<multicast::Mailbox::Item> item = mailbox_->take();
    if (!item) {
        return false;
    }
    if (const auto* loss = std::get_if<multicast::Loss>(&*item)) {
        throw api::Loss{
            failure(Reason::McastSubStatus, fmt::format("the consumer on {} {}", terms_.source, describe(*loss)))};
    }
    arrival_ = std::make_shared<multicast::Arrival>(std::get<multicast::Arrival>(std::move(*item)));
    unpacker_.open(arrival_->batch);
    index_ = 0;
    return true;
}

bool MulticastInbox::offer(multicast::Unpacker& batch, Place place) {
    wire::Descriptor descriptor = batch.descriptor();
    nextExpiry_ = never;
    if (descriptor.expiry > 0) {
        using Tenths = std::chrono::duration<std::int64_t, std::deci>;
        nextExpiry_ = place.arrival->begunAt + Tenths{descriptor.expiry};
        descriptor.expiry = static_cast<std::int32_t>(std::chrono::ceil<Tenths>(nextExpiry_ - Clock::now()).count());
        if (descriptor.expiry <= 0) {
            return false;
        }
    }
    descriptor.backoutCount = place.deliveries;
    const std::string_view bytes = batch.data();
    jms::Message message = decoder_.decode(descriptor, bytes);
    api::MessageData& data = api::MessageAccess::edit(message);
    if (!data.destination) {
        data.destination = absoluteTopic(std::string(batch.topic()));
    }
    if (descriptor.messageId.isZero()) { // MCPROP has left it out.
        data.messageId = {};
    }
    if (place.deliveries == 0 && !terms_.selector.selectsEverything() &&
        !terms_.selector.matches(match::MessageFields(
            descriptor, bytes, {.topic = batch.topic(), .expiresAt = data.expiration.time_since_epoch().count()}))) {
        return false;
    }
    next_ = std::move(message);
    nextPlace_ = std::move(place);
    nextPlace_.size = bytes.size();
    return true;
}

jms::Message MulticastInbox::take() {
    keptBytes_ += nextPlace_.size;
    taken_.push_back(std::move(nextPlace_));
    return *std::exchange(next_, std::nullopt);
}

void MulticastInbox::acknowledge() {
    for (const Place& place : taken_) {
        keptBytes_ -= place.size;
    }
    taken_.clear();
}

void MulticastInbox::recover() {
    const Deadline now = Clock::now();
    for (Place& place : taken_) {
        const std::chrono::milliseconds rest{terms_.backOff.delayAfter(++place.deliveries)};
        place.notBefore = rest.count() > 0 ? now + rest : Deadline{};
    }
    if (std::exchange(next_, std::nullopt)) { // It must not overtake them.
        keptBytes_ += nextPlace_.size;
        taken_.push_back(std::move(nextPlace_));
    }
    redeliveries_.insert(redeliveries_.begin(), taken_.begin(), taken_.end());
    taken_.clear();
    std::ranges::stable_sort(redeliveries_, {}, &Place::notBefore);
    redeliveriesChanged_ = true;
}

std::optional<Deadline> MulticastInbox::takeRedeliveryTime() {
    return std::exchange(redeliveriesChanged_, false) && !redeliveries_.empty()
               ? std::optional(redeliveries_.front().notBefore)
               : std::nullopt;
}

} // namespace orchard::mq
