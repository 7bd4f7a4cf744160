#pragma once

#include "transport/conversation.hpp"

namespace orchard::mq {

/// Browses with MQGET, one message a call.
std::unique_ptr<api::Scan> openScan(Conversation& conversation, const jms::Queue& queue, const std::string& selector);

} // namespace orchard::mq
