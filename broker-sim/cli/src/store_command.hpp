#pragma once

namespace CLI {
class App;
}

namespace orchard::cli {

/// Adds `store check` and `store backup`.
void addStoreCommand(CLI::App& app);

} // namespace orchard::cli
