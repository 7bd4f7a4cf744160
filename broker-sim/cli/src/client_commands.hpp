#pragma once

namespace CLI {
class App;
} // namespace CLI

namespace orchard::cli {

/// send, receive, browse, move, ping and bench.
void addClientCommands(CLI::App& app);

} // namespace orchard::cli
