#pragma once

#include "connection_options.hpp"

#include <chrono>

namespace orchard::cli {

struct MqscOptions {
    ConnectionOptions connection;
    /// Standard input if empty.
    std::string file;
    bool checkOnly = false;
    bool noEcho = false;
    bool json = false;
    bool dump = false;
    std::chrono::seconds wait{60};
};

/// Throws Exit unless every command succeeded.
void mqsc(const MqscOptions& options);

} // namespace orchard::cli
