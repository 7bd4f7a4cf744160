#pragma once

namespace CLI {
class App;
}

namespace orchard::cli {

/// Adds `directory check|show|import|schema`. Their callbacks throw std::exception on failure.
void addDirectoryCommand(CLI::App& app);

} // namespace orchard::cli
