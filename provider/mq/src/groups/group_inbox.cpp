#include "groups/group_inbox.hpp"

#include "mapping/addresses.hpp"
#include "transport/common.hpp"

#include <match/message_fields.hpp>

namespace orchard::mq {
namespace {

constexpr std::size_t mostKept = 10'000;
constexpr std::size_t mostKeptBytes = multicast::Mailbox::capacity;

std::string describe(const multicast::Loss& loss) {
    std::string text;
    if (loss.onTheWay > 0) {
        text = std::to_string(loss.onTheWay) +
               " did not come and could not be sent again, for which MSGHIST may be too small, or a firewall may "
               "stop the answers to the publisher";
    }
    if (loss.forWantOfRoom > 0) {
        text += (text.empty() ? "" : ", and ") + std::to_string(loss.forWantOfRoom) + " found the consumer " +
                std::to_string(multicast::Mailbox::capacity >> 20) + " MiB behind";
    }
    return "lost " + std::to_string(loss.onTheWay + loss.forWantOfRoom) + " multicast messages: " + text;
}

} // namespace

void GroupInbox::moveTo(multicast::Interest interest) {
    formerInterests_.emplace(multicast::Clock::now(), std::exchange(terms_.interest, std::move(interest)));
}

multicast::Interest& GroupInbox::interestIn(const multicast::Arrival& arrival) {
    const auto former = formerInterests_.lower_bound(arrival.arrivedAt);
    return former != formerInterests_.end() ? former->second : terms_.interest;
}

const jms::Message* GroupInbox::peek() {
    if (next_ && nextExpiry_ != never && Clock::now() >= nextExpiry_) {
        next_.reset();
    }
    return next_ || (!again_.empty() && nextAgain()) || nextNew() ? &*next_ : nullptr;
}

bool GroupInbox::nextAgain() {
    while (!again_.empty() && Clock::now() >= again_.front().notBefore) {
        Place place = std::move(again_.front());
        again_.pop_front();
        againHasChanged_ = true;
        keptBytes_ -= place.size;
        multicast::Unpacker parcel;
        parcel.open(place.arrival->parcel);
        for (std::size_t passed = 0; passed <= place.index; ++passed) {
            interestIn(*place.arrival).seek(parcel, *place.arrival->top);
        }
        if (offer(parcel, std::move(place))) {
            return true;
        }
    }
    return false;
}

bool GroupInbox::nextNew() {
    if (taken_.size() + again_.size() >= mostKept || keptBytes_ >= mostKeptBytes) {
        if (again_.empty()) {
            fail(Reason::SyncpointLimitReached,
                 "the consumer on " + terms_.source + " keeps " + std::to_string(taken_.size()) +
                     " multicast messages that are not acknowledged; acknowledge sooner");
        }
        return false;
    }
    while (arrival_ || openParcel()) {
        try {
            while (interestIn(*arrival_).seek(unpacker_, *arrival_->top)) {
                if (offer(unpacker_, {arrival_, index_++})) {
                    return true;
                }
            }
        } catch (const wire::WireError& error) {
            arrival_.reset();
            throw api::Loss{
                failure(Reason::McastSubStatus, "the consumer on " + terms_.source +
                                                    " lost multicast messages that are malformed: " + error.what())};
        }
        arrival_.reset();
    }
    return false;
}

bool GroupInbox::openParcel() {
    std::optional<multicast::Mailbox::Item> item = mailbox_->take();
    if (!item) {
        return false;
    }
    if (const auto* loss = std::get_if<multicast::Loss>(&*item)) {
        throw api::Loss{failure(Reason::McastSubStatus, "the consumer on " + terms_.source + " " + describe(*loss))};
    }
    arrival_ = std::make_shared<multicast::Arrival>(std::get<multicast::Arrival>(std::move(*item)));
    unpacker_.open(arrival_->parcel);
    index_ = 0;
    return true;
}

bool GroupInbox::offer(multicast::Unpacker& parcel, Place place) {
    wire::Descriptor descriptor = parcel.descriptor();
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
    const std::string_view bytes = parcel.data();
    jms::Message message = decoder_.decode(descriptor, bytes);
    api::MessageData& data = api::MessageAccess::edit(message);
    if (!data.destination) {
        data.destination = absoluteTopic(std::string(parcel.topic()));
    }
    if (descriptor.messageId.isZero()) { // MCPROP has left it out.
        data.messageId = {};
    }
    if (place.deliveries == 0 && !terms_.selector.selectsEverything() &&
        !terms_.selector.matches(match::MessageFields(
            descriptor, bytes, {.topic = parcel.topic(), .expiresAt = data.expiration.time_since_epoch().count()}))) {
        return false;
    }
    next_ = std::move(message);
    nextPlace_ = std::move(place);
    nextPlace_.size = bytes.size();
    return true;
}

jms::Message GroupInbox::take() {
    keptBytes_ += nextPlace_.size;
    taken_.push_back(std::move(nextPlace_));
    return *std::exchange(next_, std::nullopt);
}

void GroupInbox::acknowledge() {
    for (const Place& place : taken_) {
        keptBytes_ -= place.size;
    }
    taken_.clear();
}

void GroupInbox::recover() {
    const Deadline now = Clock::now();
    for (Place& place : taken_) {
        const std::chrono::milliseconds rest{terms_.backOff.restAfter(++place.deliveries)};
        place.notBefore = rest.count() > 0 ? now + rest : Deadline{};
    }
    if (std::exchange(next_, std::nullopt)) { // It must not overtake them.
        keptBytes_ += nextPlace_.size;
        taken_.push_back(std::move(nextPlace_));
    }
    again_.insert(again_.begin(), taken_.begin(), taken_.end());
    taken_.clear();
    std::ranges::stable_sort(again_, {}, &Place::notBefore);
    againHasChanged_ = true;
}

std::optional<Deadline> GroupInbox::takeRedeliveryTime() {
    return std::exchange(againHasChanged_, false) && !again_.empty() ? std::optional(again_.front().notBefore)
                                                                     : std::nullopt;
}

} // namespace orchard::mq
