#pragma once

#include "core/messages/entry.hpp"
#include "match/message_fields.hpp"
#include "wire/folder.hpp"

namespace orchard::core {

/// A message as selectors see it.
class MessageFields final : public match::MessageFields {
public:
    /// As a subscription's selector sees a publication. `isRetained` is for one that was published earlier.
    MessageFields(const wire::Descriptor& descriptor, const Content& content, bool isRetained = false);
    /// As it lies on a queue.
    MessageFields(const wire::Descriptor& descriptor, const Content& content, const wire::SetAside* aside,
                  const Entry& entry, std::string_view queue);
};

/// Throws Refusal.
match::Selector compileSelector(std::string_view text);

/// What must be on the queue before a part of it may be read.
enum class Wholeness : std::uint8_t { Any, Message, Group };

/// What one get asks of a message. An id of zeros matches anything.
struct Wishes {
    wire::Id messageId;
    wire::Id correlationId;
    wire::Id groupId;
    /// Just the entry with this key.
    std::optional<EntryKey> key;
    std::optional<std::int32_t> sequenceNumber;
    std::optional<std::int32_t> offset;
    /// The key of `groupId`'s messages, if it is known.
    std::int64_t groupKey = 0;
    Wholeness wholeness = Wholeness::Any;
    /// Leaves out the messages that a browse has marked.
    bool isUnmarked = false;

    bool operator==(const Wishes&) const = default;
};

/// Which messages of a queue a reader wants.
struct Filter {
    match::Selector selector;
    Wishes wishes;

    bool needsContent() const;
    bool takesEverything() const { return !wishes.key && !wishes.isUnmarked && !needsContent(); }
    /// What every message that can match has.
    Probe probe() const;
    bool matches(const wire::Descriptor& descriptor, const Content& content, const wire::SetAside* aside,
                 const Entry& entry, std::string_view queue) const;
};

} // namespace orchard::core
