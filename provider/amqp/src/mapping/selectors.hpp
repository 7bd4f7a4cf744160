#pragma once

#include <string>
#include <string_view>

namespace orchard::amqp {

/// A valid selector, with JMS's headers under Artemis's own names. Artemis does this itself for a queue, but takes a
/// subscription's selector as it stands, and then such a header is null in every message. Throws JMSException.
std::string inArtemisTerms(std::string_view selector);

/// For a queue, Artemis changes the texts 'PERSISTENT' and 'NON_PERSISTENT' whatever they are compared with.
/// Throws JMSException if that would change a valid selector's meaning.
void checkForArtemisQueue(std::string_view selector);

} // namespace orchard::amqp
