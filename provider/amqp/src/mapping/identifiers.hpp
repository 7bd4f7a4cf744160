#pragma once

#include "mapping/codec.hpp"

/// AMQP's ids have four types and JMS's only one. The JMS mapping spells the type into the text: `ID:AMQP_UUID:...`.
namespace orchard::amqp {

enum class IdRole { Message, Correlation };

/// Throws wire::WireError.
std::string idText(const Item& id, IdRole role);
/// The reverse, so that a reply's correlation id has the type of the request's id. Throws MessageFormatException.
void writeCorrelationId(Writer& writer, std::string_view text);

} // namespace orchard::amqp
