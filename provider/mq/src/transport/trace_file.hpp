#pragma once

#include <api/settings.hpp>
#include <wire/trace.hpp>

namespace orchard::mq {

/// For one socket. Null unless the factory has TRACEFILE. Throws JMSException.
std::unique_ptr<wire::Trace> openTrace(const api::Settings& factory);

} // namespace orchard::mq
