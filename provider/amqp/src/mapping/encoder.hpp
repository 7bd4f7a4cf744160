#pragma once

#include "mapping/addresses.hpp"

#include <api/provider.hpp>

namespace orchard::amqp {

/// The largest encoded message, sent or received.
constexpr std::size_t longestMessage = 101 << 20;

struct Sending {
    const api::Envelope& envelope;
    std::string_view address;
    NodeKind kind;
    /// Adds a duplicate id, so that the broker drops a second copy.
    bool mayBeRepeated = false;
};

/// Throws JMSException.
std::string encode(const jms::Message& message, const Sending& sending, const Addresses& addresses);

} // namespace orchard::amqp
