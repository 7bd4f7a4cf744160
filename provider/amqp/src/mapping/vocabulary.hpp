#pragma once

#include <orchard/jms/message.hpp>

#include <array>

/// The names and numbers of the JMS mapping for AMQP.
namespace orchard::amqp::vocabulary {

constexpr std::string_view bodyType = "x-opt-jms-msg-type", destinationKind = "x-opt-jms-dest",
                           replyKind = "x-opt-jms-reply-to", deliveryTime = "x-opt-delivery-time";

/// In the order of their numbers under `bodyType`.
inline constexpr std::array bodyTypes{jms::BodyType::None,  jms::BodyType::Object, jms::BodyType::Map,
                                      jms::BodyType::Bytes, jms::BodyType::Stream, jms::BodyType::Text};

constexpr std::string_view bytesContent = "application/octet-stream",
                           objectContent = "application/x-java-serialized-object";

/// Properties that travel in fields of their own.
constexpr std::string_view groupId = "JMSXGroupID", groupSequence = "JMSXGroupSeq", userId = "JMSXUserID";

/// Artemis drops a message in which this property has a value that it has lately seen at the same address.
constexpr std::string_view duplicateId = "_AMQ_DUPL_ID";

} // namespace orchard::amqp::vocabulary
