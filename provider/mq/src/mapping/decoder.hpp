#pragma once

#include "mapping/folders.hpp"

#include <api/settings.hpp>
#include <wire/rfh2.hpp>

namespace orchard::mq {

/// Maps what one consumer or browser gets to JMS messages. docs/reference/messages.md describes the mapping.
class MessageDecoder {
public:
    /// Parsed headers of recent messages, which speed up similar ones. Decoders that take turns may share it.
    struct Caches;
    static std::shared_ptr<Caches> makeCaches();

    /// `source` is what the consumer was made on, and `queueManager` the name of the one it is connected to.
    MessageDecoder(const api::Settings& factory, const jms::Destination& source, std::string_view queueManager,
                   std::shared_ptr<Caches> caches = makeCaches());

    /// A received message, complete but for its acknowledger. The redelivery marks come from the backout count.
    /// Nothing is refused: what cannot be decoded is given as bytes.
    jms::Message decode(const wire::Descriptor& descriptor, std::string_view data);

private:
    enum class Attempt { AsSent, BodyAsBytes, AllAsBytes };
    struct FolderTexts;

    jms::Message decodeAs(const wire::Descriptor& descriptor, std::string_view bytes, Attempt attempt);
    jms::Message decodeLeniently(const wire::Descriptor& descriptor, std::string_view bytes);
    void readBody(const wire::MessageParts& parts, jms::BodyType type, api::MessageData& data);
    void readDestination(const FolderTexts& texts, const JmsFolder& folder, api::MessageData& data);
    void readReplyTo(const wire::Descriptor& descriptor, const FolderTexts& texts, const JmsFolder& folder,
                     bool hasRfh2, api::MessageData& data);

    std::shared_ptr<Caches> caches_;
    std::string queueManager_;
    /// The queue that is read, which is the destination of a message that names none.
    std::optional<jms::Destination> queue_;
    api::ReplyToStyle replyToStyle_;
    bool matchesTargetClient_;
    bool showsDescriptor_;
    bool keepsHeadersInBody_;
};

} // namespace orchard::mq
