#pragma once

#include <match/selector.hpp>

namespace orchard::wire {
struct Descriptor;
struct SetAside;
} // namespace orchard::wire

namespace orchard::match {

/// What selectors can see of a message besides its descriptor and data.
struct DeliveryContext {
    /// Empty unless it is a publication.
    std::string_view topic;
    std::string_view queue;
    /// These three belong to one subscription's copy of a publication.
    std::string_view userData;
    bool isRetained = false;
    std::int32_t nextLevel = 0;
    /// Milliseconds since 1970. Without it, the descriptor's expiry counts from its put time.
    std::int64_t expiresAt = 0;
    const wire::SetAside* aside = nullptr;
};

/// An MQ message as selectors see it, in the queue manager and on multicast: all that its receiver would be shown,
/// and its descriptor and folders under MQ's names. Its headers are parsed at the first lookup that needs them; one
/// that is malformed gives no properties. It keeps references to what it is given.
class MessageFields : public Fields {
public:
    MessageFields(const wire::Descriptor& descriptor, std::string_view data, const DeliveryContext& context);
    ~MessageFields() override;

    Value lookup(std::string_view identifier) const final;

private:
    class ParsedHeaders;

    const wire::Descriptor& descriptor_;
    std::string_view data_;
    DeliveryContext context_;
    mutable std::unique_ptr<ParsedHeaders> parsed_;
};

} // namespace orchard::match
