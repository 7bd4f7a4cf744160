#pragma once

#include <api/settings.hpp>
#include <orchard/jms/destination.hpp>

namespace orchard::api {

/// Carries out remove() for a temporary destination. Once the owner is gone, remove() throws IllegalStateException.
class TemporaryOwner {
public:
    virtual ~TemporaryOwner() = default;
    virtual void removeTemporary(const jms::Destination& destination) = 0;
};

struct DestinationData {
    /// ObjectKind::Topic or ObjectKind::Queue.
    ObjectKind kind = ObjectKind::Queue;
    /// The topic string or queue name. It is never in `settings`.
    std::string name;
    /// These include the queue manager that owns a queue, as Property::QManager.
    Settings settings;
    bool temporary = false;
    /// Set only where the temporary destination was made, not on a JMSReplyTo that names it.
    std::weak_ptr<TemporaryOwner> owner;
};

/// Reads a bare name, or a URI of that kind. Throws InvalidDestinationException.
DestinationData parseDestination(ObjectKind kind, std::string_view nameOrUri);
std::string formatUri(const DestinationData& destination);

/// Gives the library access to a destination's private data.
struct DestinationAccess {
    /// Throws InvalidDestinationException for a default-constructed destination.
    static const DestinationData& data(const jms::Destination& destination);
    /// Null for a default-constructed destination. Copies give the same pointer and the data never changes,
    /// so it can key a cache.
    static const std::shared_ptr<const DestinationData>& share(const jms::Destination& destination) noexcept {
        return destination.data_;
    }
    /// Takes the name as it is: no URI is parsed and nothing is checked. Narrow the result with as<T>().
    static jms::Destination make(DestinationData data);
};

} // namespace orchard::api
