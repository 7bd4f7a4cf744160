#pragma once

#include "core/base/environment.hpp"
#include "core/base/peer.hpp"
#include "core/messages/entry.hpp"
#include "core/objects/definition.hpp"

namespace orchard::core {

/// The application type of what the queue manager puts itself.
constexpr std::int32_t queueManagerApplication = 7;

/// One message to put or publish. Its descriptor is complete: no priority or persistence is left to a default.
struct Put {
    const wire::Descriptor& descriptor;
    std::string_view data;
    /// wire::putOption bits.
    std::int32_t options = 0;
    std::int32_t level = 9;
    /// Null for the queue manager's own messages.
    const Peer* sender = nullptr;
    /// Holds the message back, in place of any delivery time that its folders have.
    Millis delay = 0;
    /// For a put on a transmission queue.
    const Remote* remote = nullptr;
    /// Set for a publication from another queue manager.
    std::string_view provenance = {};
    /// It is an earlier retained publication, which that queue manager has sent for a new subscription.
    bool isReplay = false;
    /// The user of the channel that has brought it.
    const Principal* channelUser = nullptr;
    /// The queued subscriber who published it with OtherSubsOnly.
    std::string_view excludedIdentity = {};
    /// The queued command that publishes it, for Envelope::sender of the retained copy.
    std::string_view command = {};
    /// The CAPEXPRY of the alias or remote queue that was named, or 0.
    Millis longestLife = 0;
    /// It is the copy for a STREAMQ, and is not copied again.
    bool isDuplicate = false;
};

/// A new message, with what its descriptor and folders say of its expiry, group and delivery time.
Entry makeEntry(const Clock& clock, MessagePool& messages, const Put& put, const Content& content);

/// Gives the message the keys by which gets find it.
void setKeys(Message& message, const wire::Descriptor& descriptor);

/// A complete descriptor for a non-persistent message that the queue manager itself makes now.
wire::Descriptor ownDescriptor(Environment& env, const char* format);

/// An object's CAPEXPRY, or 0 if it has none.
Millis longestLifeOf(const Definition& object);

/// Records on whose authority a command is carried out or a report is put. The descriptor's user is too short, and can
/// be forged.
void noteSender(Entry& entry, const Principal& sender);
/// The user `nobody`, for a message that came some other way than by a put.
Principal senderOf(const Entry& entry);

} // namespace orchard::core
