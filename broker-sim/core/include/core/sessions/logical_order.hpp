#pragma once

#include "core/base/environment.hpp"
#include "core/messages/filter.hpp"

namespace orchard::core {

/// Where the puts, gets or browses of one handle stand within a message group and within a segmented message.
/// Methods throw Refusal.
class GroupPlace {
public:
    /// How a call is made.
    struct Manner {
        bool isLogical = false;
        /// Absent if that depends on the message.
        std::optional<bool> inSyncpoint;
    };

    /// Why a call that leaves the logical order, or a close, gets a warning. Reason::None if it does not.
    Reason unfinished() const;
    bool isWithin() const { return isInGroup_ || isInMessage_; }

    /// Gives a put in logical order its GroupId, sequence number and offset.
    void number(wire::Descriptor& descriptor, Manner manner, Environment& env) const;
    /// Narrows a get's wishes to what may come next. Takes wire::getOption bits.
    void narrow(Wishes& wishes, std::int32_t options) const;
    void requireConsistentGet(const Wishes& asked, Manner manner) const;

    /// Moves behind a message of this length. `work` is the id of the unit of work that has it, or 0.
    void pass(const wire::Descriptor& descriptor, std::size_t length, std::int64_t groupKey, Manner manner,
              std::uint64_t work);
    /// Goes back to where it stood before that unit of work.
    void rollBack(std::uint64_t work);

private:
    void requireSameSyncpoint(Manner manner) const;

    wire::Id groupId_;
    std::int64_t groupKey_ = 0;
    /// These two are of the message that comes next.
    std::int32_t sequenceNumber_ = 1;
    std::int32_t offset_ = 0;
    std::int32_t persistence_ = 0;
    bool isInGroup_ = false;
    bool isInMessage_ = false;
    Manner manner_;
    std::uint64_t work_ = 0;
    std::shared_ptr<const GroupPlace> beforeWork_;
};

/// The three places of a handle.
struct LogicalOrder {
    GroupPlace put;
    GroupPlace got;
    GroupPlace browsed;
    /// A browse in logical order looks for its next group behind this entry.
    std::optional<EntryKey> browsedGroup;
};

} // namespace orchard::core
