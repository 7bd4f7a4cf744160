#pragma once

#include "mapping/addresses.hpp"

#include <api/message_data.hpp>

namespace orchard::amqp {

/// Reads the messages of one consumer or browser, whichever client wrote them.
class Decoder {
public:
    Decoder(const Addresses& addresses, jms::Destination source) : addresses_{addresses}, source_{std::move(source)} {}

    /// What has no counterpart in JMS is given as a bytes message that holds all that arrived, with what could be
    /// read of its headers.
    jms::Message decode(std::string_view bytes);

private:
    struct Sections;
    /// The last destination or reply address that was parsed. Most messages repeat it.
    struct Recent {
        std::string address;
        NodeKind kind = NodeKind::Queue;
        std::optional<jms::Destination> destination;
    };

    void readFields(const Sections& sections, api::MessageData& data);
    const jms::Destination& find(Recent& recent, std::string_view address, NodeKind kind);

    const Addresses& addresses_;
    const jms::Destination source_;
    Recent destination_;
    Recent replyTo_;
};

} // namespace orchard::amqp
