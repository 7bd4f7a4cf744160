#pragma once

#include "core/entry.hpp"
#include "match/selector.hpp"
#include "wire/folder.hpp"

namespace orchard::core {

/// A message as selectors see it. Its folders are parsed at the first lookup that needs them; one that is malformed
/// gives no properties.
class MessageFields final : public match::Fields {
public:
    MessageFields(const wire::Descriptor& descriptor, const Content& content)
        : descriptor_(descriptor), content_(content) {}

    match::Value lookup(std::string_view identifier) const override;

private:
    void parse() const;

    const wire::Descriptor& descriptor_;
    const Content& content_;
    mutable bool parsed_ = false;
    /// Sorted by name; of equal names the first counts.
    mutable std::vector<std::pair<std::string, wire::FolderValue>> values_;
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
    /// The correlation key of every message that can match, or 0.
    std::int64_t correlationKey() const;
    bool matches(const wire::Descriptor& descriptor, const Content& content) const;
};

} // namespace orchard::core
