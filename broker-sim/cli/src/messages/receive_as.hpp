#pragma once

#include "messages/commands.hpp"

#include <orchard/jms/message.hpp>

#include <functional>

namespace orchard::cli {

/// When fewer messages come than --count asks for.
constexpr int exitShortOfCount = 3;

/// As receive(), but writes what `print` makes of each message.
void receiveAs(const ReceiveOptions& options, const std::function<std::string(const jms::Message&)>& print);

} // namespace orchard::cli
