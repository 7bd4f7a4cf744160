#pragma once

#include <orchard/jms/export.hpp>

#include <functional>
#include <string_view>

namespace orchard::jms {

/// Each level includes those before it.
enum class LogLevel { Off, Error, Warning, Info, Debug };

/// Gets one line of text. It runs on any thread, on several at once, and perhaps under the library's locks, so it must
/// not use a connection or anything made from one. What it throws is ignored.
using LogHandler = std::function<void(LogLevel, std::string_view line)>;

/// Sends the library's log, up to that level, to the handler instead of standard error. `nullptr` undoes that.
/// Calls of the former handler that have begun may still be running when this returns.
ORCHARD_API void setLogHandler(LogHandler handler, LogLevel level = LogLevel::Info);

} // namespace orchard::jms
