#pragma once

#include "transport/channel.hpp"

namespace orchard::amqp {

std::unique_ptr<api::Scan> openScan(Channel& channel, const jms::Queue& queue, const std::string& selector);

} // namespace orchard::amqp
