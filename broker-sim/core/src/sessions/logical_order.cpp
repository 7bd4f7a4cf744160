#include "core/sessions/logical_order.hpp"

namespace orchard::core {

Reason GroupPlace::unfinished() const {
    return !manner_.isLogical ? Reason::None
           : isInGroup_       ? Reason::IncompleteGroup
           : isInMessage_     ? Reason::IncompleteMsg
                              : Reason::None;
}

void GroupPlace::requireSameSyncpoint(Manner manner) const {
    if (isWithin() && manner.inSyncpoint && manner_.inSyncpoint && manner.inSyncpoint != manner_.inSyncpoint) {
        throw Refusal(Reason::InconsistentUow,
                      "either all of a group or segmented message is under syncpoint, or none");
    }
}

void GroupPlace::number(wire::Descriptor& descriptor, Manner manner, Environment& env) const {
    namespace flag = wire::messageFlag;
    if (descriptor.version < 2) {
        throw Refusal(Reason::WrongMdVersion, "a put in logical order needs a descriptor of version 2");
    }
    if (isInMessage_ && (!wire::has(descriptor.flags, flag::anySegment) ||
                         wire::has(descriptor.flags, flag::anyInGroup) != isInGroup_)) {
        throw Refusal(Reason::IncompleteMsg, "the last segment of the previous message has not been put");
    }
    if (isInGroup_ && !wire::has(descriptor.flags, flag::anyInGroup)) {
        throw Refusal(Reason::IncompleteGroup, "the last message of the previous group has not been put");
    }
    if (isWithin() && descriptor.persistence != persistence_) {
        throw Refusal(Reason::InconsistentPersistence, "all of a group or segmented message has one persistence");
    }
    requireSameSyncpoint(manner);
    const bool needsId = wire::has(descriptor.flags, flag::anyInGroup | flag::anySegment | flag::segmentationAllowed);
    descriptor.groupId = isWithin() ? groupId_ : needsId ? env.newId() : wire::Id();
    descriptor.sequenceNumber = isWithin() ? sequenceNumber_ : 1;
    descriptor.offset = isWithin() ? offset_ : 0;
}

void GroupPlace::narrow(Wishes& wishes, std::int32_t options) const {
    namespace option = wire::getOption;
    const bool isLogical = wire::has(options, option::logicalOrder);
    if (isLogical) {
        wishes.sequenceNumber = isWithin() ? sequenceNumber_ : 1;
        wishes.offset = isWithin() ? offset_ : 0;
        wishes.groupId = isWithin() ? groupId_ : wishes.groupId;
        wishes.groupKey = isWithin() ? groupKey_ : 0;
    }
    if (wire::has(options, option::completeMessage)) {
        wishes.offset = 0;
    }
    // What has been begun cannot be all there any more.
    if (wire::has(options, option::allMessages) && !isWithin()) {
        wishes.wholeness = Wholeness::Group;
    } else if (wire::has(options, option::completeMessage) ||
               (wire::has(options, option::allSegments | option::allMessages) && !isInMessage_)) {
        wishes.wholeness = Wholeness::Message;
    }
}

void GroupPlace::requireConsistentGet(const Wishes& asked, Manner manner) const {
    if (!manner.isLogical) {
        return;
    }
    if (asked.sequenceNumber || asked.offset || (isWithin() && !asked.groupId.isZero() && asked.groupId != groupId_)) {
        throw Refusal(Reason::MatchOptionsError, "the match options contradict the logical order");
    }
    if (isInMessage_ && asked.wholeness == Wholeness::Message) {
        throw Refusal(Reason::IncompleteMsg, "the last segment of the previous message has not been read");
    }
    requireSameSyncpoint(manner);
}

void GroupPlace::pass(const wire::Descriptor& descriptor, std::size_t length, std::int64_t groupKey, Manner manner,
                      std::uint64_t work) {
    namespace flag = wire::messageFlag;
    if (work != 0 && std::exchange(work_, work) != work) {
        beforeWork_.reset();
        beforeWork_ = isWithin() ? std::make_shared<GroupPlace>(*this) : nullptr;
    }
    isInMessage_ = wire::has(descriptor.flags, flag::segment) && !wire::has(descriptor.flags, flag::lastSegment);
    isInGroup_ = wire::has(descriptor.flags, flag::anyInGroup) &&
                 (isInMessage_ || !wire::has(descriptor.flags, flag::lastInGroup));
    groupId_ = descriptor.groupId;
    groupKey_ = groupKey;
    // Without a sign, because a program may give any number.
    sequenceNumber_ =
        static_cast<std::int32_t>(static_cast<std::uint32_t>(descriptor.sequenceNumber) + (isInMessage_ ? 0 : 1));
    offset_ = isInMessage_ ? static_cast<std::int32_t>(static_cast<std::uint32_t>(descriptor.offset) + length) : 0;
    persistence_ = descriptor.persistence;
    manner_ = manner;
}

void GroupPlace::rollBack(std::uint64_t work) {
    if (work == work_) {
        *this = beforeWork_ ? GroupPlace(*beforeWork_) : GroupPlace();
        work_ = 0;
    }
}

} // namespace orchard::core
