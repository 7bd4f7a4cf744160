#pragma once

#include "messages/commands.hpp"

namespace orchard::cli {

struct MonitorOptions {
    ConnectionOptions connection;
    std::string className;
    std::vector<std::string> types;
    std::vector<std::string> queues;
    /// A queue or topic to read event messages from, in place of figures.
    std::string events;
    std::optional<std::int64_t> count;
    std::optional<Seconds> wait;
    bool json = false;
};
void monitor(const MonitorOptions& options);

} // namespace orchard::cli
