#pragma once

#include "core/objects/objects.hpp"
#include "core/topics/subscription.hpp"

namespace orchard::core {

/// Makes a subscription's copy of a publication. The subscription's destination must have been looked up.
class Copier {
public:
    Copier(Environment& env, MessagePool& messages, const Objects& objects)
        : env_(env), messages_(messages), objects_(objects) {}

    /// `isRetained` is for a publication that was made earlier, and `provenance` for the copy of a proxy.
    Entry copyFor(const Subscription& subscription, const Entry& published, bool isRetained,
                  std::string_view provenance) const;
    /// Null unless the subscription's DEST is an alias.
    const Definition* aliasOf(const Subscription& subscription) const;

private:
    MessageRef withPersistence(const MessageRef& original, bool persistent) const;
    MessageRef cloned(const Message& original, const Content& content) const;

    Environment& env_;
    MessagePool& messages_;
    const Objects& objects_;
};

} // namespace orchard::core
