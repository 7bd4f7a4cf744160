#pragma once

#include "core/entry.hpp"
#include "match/selector.hpp"
#include "wire/folder.hpp"

namespace orchard::core {

/// A message as selectors see it. Its folders are parsed at the first lookup that needs them; one that is malformed
/// gives no properties.
class MessageFields final : public match::Fields {
public:
    MessageFields(const wire::Descriptor& descriptor, const Content& content, const wire::SetAside* aside = nullptr)
        : descriptor_(descriptor), content_(content), aside_(aside) {}

    match::Value lookup(std::string_view identifier) const override;

private:
    using Values = std::vector<std::pair<std::string_view, wire::FolderValue>>;

    Values parse(bool withHeaders) const;
    match::Value lookupSetAside(std::string_view identifier) const;

    const wire::Descriptor& descriptor_;
    const Content& content_;
    const wire::SetAside* aside_;
    /// Each is sorted by name; of equal names the first counts. Most selectors need only the first, which is cheaper.
    mutable std::optional<Values> properties_;
    mutable std::optional<Values> propertiesAndHeaders_;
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
    bool matches(const wire::Descriptor& descriptor, const Content& content, const wire::SetAside* aside) const;
};

} // namespace orchard::core
