#pragma once

#include "monitor/metadata.hpp"

/// Text is a block of lines, and JSON one line. Neither has a final newline.
namespace orchard::cli {

/// As amqsrua prints it. Throws wire::WireError.
std::string printFigures(const jms::Message& publication, const MonitorFeed& feed, bool json);
/// A message that is no event is printed as `orchard receive --json` would.
std::string printEvent(const jms::Message& message, bool json);
/// One line for each call of an activity trace.
std::vector<std::string> printCalls(const jms::Message& message, bool json);

} // namespace orchard::cli
