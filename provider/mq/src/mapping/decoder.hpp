#pragma once

#include <api/message_data.hpp>
#include <api/settings.hpp>
#include <wire/structures.hpp>

namespace orchard::mq {

/// Maps what one consumer or browser gets to JMS messages. docs/messages.md describes the mapping.
class MessageDecoder {
public:
    /// Parsed headers of recent messages, which speed up similar ones. Decoders that take turns may share it.
    struct Caches;
    static std::shared_ptr<Caches> makeCaches();

    /// `source` is what the consumer was made on, and `queueManager` the name of the one it is connected to.
    MessageDecoder(const api::Settings& factory, const jms::Destination& source, std::string_view queueManager,
                   std::shared_ptr<Caches> caches = makeCaches());
    MessageDecoder(MessageDecoder&&) noexcept;
    MessageDecoder& operator=(MessageDecoder&&) noexcept;
    ~MessageDecoder();

    /// A received message, complete but for its acknowledger. The redelivery marks come from the backout count.
    /// Nothing is refused: what cannot be decoded is given as bytes.
    jms::Message decode(const wire::Descriptor& descriptor, std::string_view data);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace orchard::mq
