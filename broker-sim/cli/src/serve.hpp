#pragma once

#include <optional>
#include <string>
#include <vector>

namespace orchard::cli {

struct ServeOptions {
    std::string name = "QM1";
    std::string dataFolder;
    std::string host = "127.0.0.1";
    int port = 1414;
    std::optional<int> httpPort;
    std::vector<std::string> httpHosts;
    bool insecure = false;
    std::vector<std::string> scripts;
    bool developerObjects = false;
    std::size_t memoryBudget = std::size_t{256} << 20;
    bool trace = false;
    std::string logLevel = "info";
    std::string logFormat = "plain";
};

/// Returns after SIGTERM or SIGINT. SIGHUP reloads the certificates.
void serve(const ServeOptions& options);

} // namespace orchard::cli
