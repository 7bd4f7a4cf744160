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

/// Which messages of a queue a reader wants. An id of zeros matches anything.
struct Filter {
    match::Selector selector;
    wire::Id messageId;
    wire::Id correlationId;
    wire::Id groupId;
    /// Just the entry with this key.
    std::optional<EntryKey> key;

    bool needsContent() const;
    bool takesEverything() const { return !key && !needsContent(); }
    /// What every message that can match has.
    Probe probe() const;
    bool matches(const wire::Descriptor& descriptor, const Content& content, const wire::SetAside* aside,
                 const Entry& entry, std::string_view queue) const;
};

} // namespace orchard::core
