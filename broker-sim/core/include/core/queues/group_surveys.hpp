#pragma once

#include "core/messages/filter.hpp"
#include "core/queues/queue.hpp"

namespace orchard::core {

/// What one consumer has learnt about the members of message groups, to tell whether a group or a segmented message
/// is all there. Each member is read once. One that has left the queue is noticed when it would be needed.
class GroupSurveys {
public:
    using Position = Queue::Position;

    explicit GroupSurveys(Queue& queue) : queue_(queue), memory_(queue.services().env.memory) {}

    /// Whether a message with this descriptor is only a part of what must be whole.
    static bool isPart(const wire::Descriptor& descriptor, Wholeness wholeness);

    /// The next member that see() has not been given, or the page that may have it.
    std::optional<Sighting> nextUnseen(std::int64_t groupKey);
    /// Reads its body. Throws Refusal.
    void see(Position member);
    /// Only once the group has no unseen member. If it is not whole, notice() gives the key when it may be.
    bool isWhole(Position part, const wire::Descriptor& descriptor, Wholeness wholeness);
    /// The keys of a whole message's segments, in order.
    std::vector<EntryKey> segmentsOf(Position part, const wire::Descriptor& descriptor);

    /// An entry has become ready. Returns those that are worth another look.
    std::set<EntryKey> notice(Position member);
    /// Whether most of what it knows is of messages that have gone.
    bool isStale() const;

private:
    struct Member {
        EntryKey key;
        std::int32_t length;
        std::int32_t flags;
    };
    /// Group id, sequence number and offset.
    using Place = std::tuple<decltype(wire::Id::raw), std::int64_t, std::int64_t>;
    struct Survey {
        /// The first look through the queue goes on from here.
        EntryKey next = 0;
        std::set<EntryKey> arrived;
        std::map<Place, Member> members;
        std::set<EntryKey> waiting;
        /// Until it has the last member of a group or message, none can be whole.
        bool hasLastSegment = false;
        bool hasLastInGroup = false;
        Wholeness wanted = Wholeness::Group;
    };

    /// Null unless it is still on the queue.
    const Member* find(Survey& survey, const Place& place);
    /// Adds the keys of one logical message, and returns its last member. Null if a part is missing.
    const Member* follow(Survey& survey, Place place, std::vector<EntryKey>& keys);
    void count(std::size_t added);

    Queue& queue_;
    std::map<std::int64_t, Survey> surveys_;
    /// All that was ever added to the surveys.
    std::size_t items_ = 0;
    MemoryShare memory_;
};

} // namespace orchard::core
