// One attempt at a get or browse.

#include "calls/calls.hpp"
#include "wire/conversion.hpp"
#include "wire/pcf.hpp"

namespace orchard::server {
namespace {

namespace getOption = wire::getOption;
using Position = core::Consumer::Position;

constexpr auto inBackground = core::Consumer::Reads::Background;
constexpr std::int32_t cursorOptions = getOption::underCursor | getOption::browseUnderCursor;

/// Values of PROPCTL.
constexpr std::int32_t noProperties = 1, allProperties = 2, forceRfh2 = 3;

core::PropertyForm formFor(const Conversation& conversation, const core::Handle& handle, std::int32_t options) {
    using enum core::PropertyForm;
    if (has(options, getOption::noProperties)) {
        return Stripped;
    }
    if (conversation.terms().isOrchard) {
        return JmsRfh2;
    }
    const std::int32_t control = handle.defaults.propertyControl;
    if (has(options, getOption::propertiesAsRfh2) || control == allProperties || control == forceRfh2) {
        return Rfh2;
    }
    return control == noProperties ? Stripped : AsPut;
}

/// IBM's classes for Java ask for an RFH2 with every get and take it off again, but not in front of PCF with groups.
bool wouldKeepAddedRfh2(const core::Outgoing& message) try {
    if (message.head.empty()) {
        return false;
    }
    if (!wire::pcf::isFormat(message.content.descriptor().format.view())) {
        return false;
    }
    return std::ranges::any_of(wire::pcf::decode(message.content.data()).parameters, [](const auto& parameter) {
        return std::holds_alternative<wire::pcf::Group>(parameter.value);
    });
} catch (const wire::WireError&) {
    return false;
}

/// IBM's JMS client itself moves a message whose BackoutCount has reached BOTHRESH, or fails if it cannot. It must
/// leave alone one that the queue manager has kept: it was rolled back for another message, or has no backout queue.
void capBackoutCount(core::QueueManager& manager, const core::Queue& queue, wire::Descriptor& descriptor) {
    const std::int64_t threshold = descriptor.backoutCount > 1 ? manager.deadLetters().ruleFor(queue).threshold : 0;
    if (threshold > 0 && descriptor.backoutCount >= threshold) {
        descriptor.backoutCount = static_cast<std::int32_t>(std::max<std::int64_t>(threshold - 1, 1));
    }
}

core::Wishes wishesIn(const wire::Selection& selection) {
    namespace match = wire::matchOption;
    const auto ifMatched = [&selection](std::int32_t option, const auto& value) {
        return has(selection.matchOptions, option) ? std::optional(value) : std::nullopt;
    };
    return {.messageId = ifMatched(match::messageId, selection.messageId).value_or(wire::Id()),
            .correlationId = ifMatched(match::correlationId, selection.correlationId).value_or(wire::Id()),
            .groupId = ifMatched(match::groupId, selection.groupId).value_or(wire::Id()),
            .key = selection.token.isZero() ? std::nullopt : ifMatched(match::token, wire::keyInToken(selection.token)),
            .sequenceNumber = ifMatched(match::sequenceNumber, selection.sequenceNumber),
            .offset = ifMatched(match::offset, selection.offset)};
}

/// Where the handle stands for a get with these options.
core::GroupPlace placeFor(const core::Handle& handle, std::int32_t options) {
    if (!handle.order || has(options, getOption::browseFirst | cursorOptions)) {
        return {};
    }
    return has(options, getOption::browse) ? handle.order->browsed : handle.order->got;
}

void traceGet(const Conversation& conversation, const core::Handle& handle, Reason reason,
              const core::Outgoing* message) {
    Activity activity = Activity::on(wire::pcf::Operation::Get, handle);
    activity.completion = message == nullptr       ? wire::Completion::Failed
                          : reason != Reason::None ? wire::Completion::Warning
                                                   : wire::Completion::Ok;
    activity.reason = reason;
    if (message != nullptr) {
        activity.length = message->size();
        activity.messageId = message->descriptor.messageId;
    }
    conversation.trace(activity);
}

class Fetch {
public:
    Fetch(Conversation& conversation, core::Handle& handle, const GetTerms& terms)
        : conversation_(conversation), handle_(handle), consumer_(*handle.consumer), terms_(terms),
          manner_{asks(getOption::logicalOrder),
                  asks(getOption::syncpointIfPersistent) ? std::nullopt : std::optional(asks(getOption::syncpoint))} {}

    std::optional<Fetched> run() {
        if (asks(getOption::unlock)) {
            return Fetched{.message = {{}, core::Content(nullptr), {}, {}},
                           .reason = consumer_.unlock().empty() ? Reason::NoMsgLocked : Reason::None};
        }
        requireConsistent();
        select(handle_, terms_.selection, terms_.options);
        // A lock outlasts a get of another message, but must not hide its own message from one.
        const bool endsLock = asks(getOption::browse | cursorOptions);
        const std::vector<core::EntryKey> unlocked =
            endsLock || consumer_.wantsLocked() ? consumer_.unlock() : std::vector<core::EntryKey>();
        std::optional<Fetched> fetched = attempt();
        if (fetched && !endsLock) {
            for (const core::EntryKey key : unlocked) {
                if (const std::optional<Position> stillThere = handle_.queue->finder().findVisible(key)) {
                    consumer_.lock(*stillThere);
                }
            }
        }
        return fetched;
    }

private:
    bool asks(std::int32_t options) const { return has(terms_.options, options); }

    void requireConsistent() const {
        if (asks(getOption::markForAll | getOption::unmarkForAll) && !consumer_.seeker().cooperates()) {
            throw Refusal(Reason::OptionsError, "{} was not opened with MQOO_CO_OP", handle_.name);
        }
        if (asks(getOption::browseNext) && !asks(getOption::browseFirst) && handle_.browsed &&
            manner_.isLogical != (handle_.order && handle_.order->browsedGroup)) {
            throw Refusal(Reason::InconsistentBrowse, "a browse goes on in the order in which it began");
        }
        if (manner_.isLogical) {
            core::Wishes asked = wishesIn(terms_.selection);
            asked.wholeness = asks(getOption::completeMessage) ? core::Wholeness::Message : core::Wholeness::Any;
            placeFor(handle_, terms_.options).requireConsistentGet(asked, manner_);
        }
    }

    std::optional<Position> findUnderCursor() {
        const auto found = handle_.browsed ? consumer_.seeker().browseAt(*handle_.browsed) : std::nullopt;
        if (!found || ((*found)->second.isResting() && !asks(getOption::browseUnderCursor))) {
            throw Refusal(Reason::NoMsgUnderCursor, "no message of {} is under the browse cursor", handle_.name);
        }
        if (asks(getOption::completeMessage) && handle_.queue->content(*found).descriptor().offset != 0) {
            throw Refusal(Reason::InvalidMsgUnderCursor, "the cursor is not on the first segment of its message");
        }
        return found;
    }

    std::optional<Position> find() {
        if (asks(cursorOptions)) {
            return findUnderCursor();
        }
        if (asks(getOption::browseFirst)) {
            handle_.browsed.reset();
            if (handle_.order) {
                handle_.order->browsed = {};
                handle_.order->browsedGroup.reset();
            }
        }
        // JMS's receiveBody() locks a message in order to take it, so it must be one that this consumer may take.
        if (!asks(getOption::browse) || (asks(getOption::lock) && !handle_.browsed)) {
            return consumer_.next(inBackground);
        }
        // The next part of a group may lie anywhere, and the next group lies behind this one's first part.
        std::optional<core::EntryKey> after = handle_.browsed;
        if (manner_.isLogical && handle_.order) {
            after = handle_.order->browsed.isWithin() ? std::nullopt : handle_.order->browsedGroup;
        }
        std::optional<Position> found = consumer_.seeker().browseFrom(after ? *after + 1 : 0, inBackground);
        while (asks(getOption::lock) && found && (*found)->second.isResting()) {
            found = consumer_.seeker().browseFrom((*found)->first + 1);
        }
        return found;
    }

    std::optional<Fetched> attempt() {
        const std::optional<Position> found = find();
        if (asks(getOption::syncpoint | getOption::syncpointIfPersistent) && !asks(getOption::browse | cursorOptions)) {
            if (core::Staged* own = consumer_.nextOwnPut(found)) {
                if (std::optional<Fetched> fetched = takeOwnPut(*own)) {
                    return fetched;
                }
            }
        }
        if (!found) {
            return std::nullopt;
        }
        const std::size_t size = (*found)->second.message->size;
        // A message under the cursor may have been locked, so it must not be left to others while this get waits.
        if (!asks(cursorOptions) &&
            !conversation_.socket().mayDeliver(consumer_, *found, terms_.canWait ? std::min(size, terms_.room) : 0)) {
            return std::nullopt;
        }
        std::vector<Position> parts =
            asks(getOption::completeMessage) ? consumer_.seeker().segmentsOf(*found) : std::vector<Position>{*found};
        if (parts.empty()) { // A segment has expired on a page, which is in memory now.
            return attempt();
        }
        Fetched fetched = asks(getOption::completeMessage) ? assemble(parts) : present(*found);
        fetched.key = (*found)->first;
        for (const Position part : parts) {
            fetched.batch = std::max(fetched.batch, part->second.message->batch);
        }
        if (fit(fetched)) {
            const std::int64_t groupKey = (*found)->second.message->groupKey;
            passInOrder(fetched, groupKey);
            asks(getOption::browse) ? browse(fetched, parts) : take(fetched, parts, groupKey);
        }
        return fetched;
    }

    /// Checked before the message is read, because a reader that got TRUNCATED_MSG_FAILED would only ask again.
    void requireFits(std::size_t size) const {
        requireFitsChannel(conversation_, asks(getOption::acceptTruncated) ? std::min(size, terms_.room) : size);
    }

    Fetched present(Position position) {
        requireFits(length_ = position->second.message->size);
        Fetched fetched{renderFor(conversation_, consumer_, position, formFor(conversation_, handle_, terms_.options))};
        if (!conversation_.terms().isOrchard && !terms_.isJms && handle_.defaults.propertyControl != forceRfh2 &&
            wouldKeepAddedRfh2(fetched.message)) {
            fetched.message = consumer_.render(position, core::PropertyForm::Stripped);
        }
        return fetched;
    }

    /// Leaves in `parts` the segments that it has used.
    Fetched assemble(std::vector<Position>& parts) {
        namespace flag = wire::messageFlag;
        const core::Content first = handle_.queue->content(parts.front());
        wire::Descriptor descriptor = first.descriptor();
        if (!has(descriptor.flags, flag::segment)) {
            return present(parts.front());
        }
        std::size_t size = 0;
        for (const Position part : parts) {
            size += part->second.message->size;
        }
        requireFitsChannel(conversation_, size);
        Reason warning = Reason::None;
        std::string data;
        data.reserve(size);
        for (auto part = parts.begin(); part != parts.end(); ++part) {
            const core::Content content = handle_.queue->content(*part);
            const wire::Descriptor own = content.descriptor();
            if (own.ccsid != descriptor.ccsid || own.encoding != descriptor.encoding) {
                warning = own.ccsid != descriptor.ccsid ? Reason::InconsistentCcsids : Reason::InconsistentEncodings;
                parts.erase(part, parts.end());
                break;
            }
            data += content.data();
            descriptor.flags = own.flags;
        }
        if (has(descriptor.flags, flag::lastSegment)) {
            descriptor.flags &= ~flag::anySegment;
            descriptor.originalLength = -1;
        }
        length_ = data.size();
        Fetched fetched{.message = core::render(parts.front()->second, core::Content(descriptor, first.topic(), data),
                                                formFor(conversation_, handle_, terms_.options), now()),
                        .reason = warning};
        replaceData(fetched.message, fetched.message.head + std::string(fetched.message.rest));
        return fetched;
    }

    /// Absent if it would be got outside the unit of work.
    std::optional<Fetched> takeOwnPut(core::Staged& put) {
        const core::Entry& entry = put.entry;
        requireFits(length_ = entry.message->size);
        Fetched fetched{core::render(entry, conversation_.manager().messages().content(*entry.message),
                                     formFor(conversation_, handle_, terms_.options), now()),
                        core::Seeker::keyOfOwnPut(entry)};
        if (!isInSyncpoint(fetched)) {
            return std::nullopt;
        }
        if (fit(fetched)) {
            passInOrder(fetched, entry.message->groupKey);
            consumer_.takeOwnPut(put);
        }
        return fetched;
    }

    /// The new data is kept as a message of its own, so that it counts in the budget while it is being sent.
    void replaceData(core::Outgoing& message, std::string_view data) const {
        message.content = core::Content(message.descriptor, {}, data);
        message.source = conversation_.manager().messages().add(message.content);
        message.head.clear();
        message.rest = message.content.data();
    }

    void convert(Fetched& fetched) const try {
        core::Outgoing& message = fetched.message;
        const std::int32_t ccsid =
            terms_.selection.ccsid > 0
                ? terms_.selection.ccsid
                : static_cast<std::int32_t>(conversation_.manager().objects().queueManager().number(Attr::CCSID));
        const std::string joined = message.head.empty() ? "" : message.head + std::string(message.rest);
        if (const std::optional<std::string> converted = wire::convert(
                message.descriptor, message.head.empty() ? message.rest : joined, ccsid, terms_.selection.encoding)) {
            requireFits(converted->size());
            replaceData(message, *converted);
        }
    } catch (const wire::CharsetError& error) {
        fetched.reason = error.reason();
    }

    /// Makes it what this reader is to get. False if it is too long for the reader, and so stays where it is.
    bool fit(Fetched& fetched) const {
        if (!conversation_.terms().isOrchard && !conversation_.env().isStandard && !asks(getOption::ofGroups)) {
            capBackoutCount(conversation_.manager(), *handle_.queue, fetched.message.descriptor);
        }
        if (asks(getOption::convert)) {
            convert(fetched);
        }
        fetched.length = std::min(fetched.message.size(), terms_.room);
        if (fetched.length < fetched.message.size()) {
            fetched.reason =
                asks(getOption::acceptTruncated) ? Reason::TruncatedMsgAccepted : Reason::TruncatedMsgFailed;
        }
        return fetched.reason != Reason::TruncatedMsgFailed;
    }

    bool isInSyncpoint(const Fetched& fetched) const {
        return manner_.inSyncpoint.value_or(fetched.message.descriptor.persistence == wire::persistence::yes);
    }

    void passInOrder(Fetched& fetched, std::int64_t groupKey) {
        const wire::Descriptor& descriptor = fetched.message.descriptor;
        if (asks(getOption::browseUnderCursor) || (!handle_.order && !manner_.isLogical && descriptor.flags == 0)) {
            return;
        }
        core::LogicalOrder& order = handle_.editOrder();
        const bool browses = asks(getOption::browse);
        core::GroupPlace& place = browses ? order.browsed : order.got;
        if (browses && manner_.isLogical && !place.isWithin()) {
            order.browsedGroup = fetched.key;
        }
        if (!manner_.isLogical && fetched.reason == Reason::None) {
            fetched.reason = place.unfinished();
        }
        place.pass(descriptor, length_, groupKey, manner_,
                   !browses && isInSyncpoint(fetched) ? conversation_.session().workId() : 0);
    }

    void browse(Fetched& fetched, const std::vector<Position>& parts) {
        core::Queue& queue = *handle_.queue;
        const core::Message& stored = *parts.front()->second.message;
        handle_.browsed = fetched.key;
        queue.rareTotals().browses.add(stored.persistent, stored.size);
        conversation_.env().counters.browses.add(stored.persistent, stored.size);
        constexpr core::ConsumerId all = core::BrowseMarks::cooperating;
        if (asks(getOption::markForAll) && queue.marks().has(fetched.key, all) && fetched.reason == Reason::None) {
            fetched.reason = Reason::MsgMarkedBrowseCoOp;
        }
        if (asks(getOption::markForAll | getOption::markForHandle)) {
            queue.marks().add(fetched.key, asks(getOption::markForAll) ? all : consumer_.id());
        }
        if (asks(getOption::unmarkForAll)) {
            queue.marks().remove(fetched.key, all);
        }
        if (asks(getOption::unmarkForHandle)) {
            queue.marks().remove(fetched.key, consumer_.id());
        }
        if (asks(getOption::lock) && !parts.front()->second.isResting()) {
            std::ranges::for_each(parts, [this](Position part) { consumer_.lock(part); });
        }
    }

    void take(Fetched& fetched, const std::vector<Position>& parts, std::int64_t groupKey) {
        const bool inSyncpoint = isInSyncpoint(fetched);
        fetched.freedGroup = inSyncpoint ? 0 : groupKey;
        for (const Position part : parts) {
            fetched.batch = std::max(
                fetched.batch, inSyncpoint ? consumer_.takeIntoWork(part, asks(getOption::ofGroups) && groupKey != 0)
                                           : consumer_.takeForGood(part));
        }
    }

    core::Millis now() const { return conversation_.env().now(); }

    Conversation& conversation_;
    core::Handle& handle_;
    core::Consumer& consumer_;
    const GetTerms& terms_;
    const core::GroupPlace::Manner manner_;
    /// Of the message as it was put, which is what the offsets of segments count.
    std::size_t length_ = 0;
};

} // namespace

void select(core::Handle& handle, const wire::Selection& selection, std::int32_t options) {
    core::Wishes wishes = wishesIn(selection);
    wishes.isUnmarked = has(options, getOption::unmarked);
    if (has(options, cursorOptions)) { // The cursor has chosen the message already.
        wishes = {.wholeness =
                      has(options, getOption::completeMessage) ? core::Wholeness::Message : core::Wholeness::Any};
    } else if (has(options, getOption::ofGroups)) {
        placeFor(handle, options).narrow(wishes, options);
    }
    handle.consumer->seeker().setWishes(wishes);
}

core::Outgoing renderFor(const Conversation& conversation, core::Consumer& consumer, core::Consumer::Position position,
                         core::PropertyForm form) {
    core::Outgoing message = consumer.render(position, form);
    if (conversation.terms().isOrchard) {
        if (const auto aside = consumer.queue().asideOf(position->second, message.content)) {
            message.head.insert(0, aside->headerFor(message.descriptor));
        }
    }
    return message;
}

std::optional<Fetched> fetch(Conversation& conversation, core::Handle& handle, const GetTerms& terms) try {
    requireServedGet(terms.options, terms.selection.matchOptions);
    conversation.checkQuiescing(terms.options);
    conversation.session().requireGet(handle, has(terms.options, getOption::browse | getOption::unlock),
                                      has(terms.options, getOption::syncpoint));
    std::optional<Fetched> fetched = Fetch(conversation, handle, terms).run();
    if (conversation.isTraced() && (fetched || (!terms.canWait && !handle.consumer->seeker().isPending()))) {
        traceGet(conversation, handle, fetched ? fetched->reason : Reason::NoMsgAvailable,
                 fetched ? &fetched->message : nullptr);
    }
    return fetched;
} catch (const Refusal& refusal) {
    if (conversation.isTraced()) {
        traceGet(conversation, handle, refusal.reason(), nullptr);
    }
    conversation.session().noteRefused(core::Verb::Get, handle, refusal);
    throw;
}

} // namespace orchard::server
