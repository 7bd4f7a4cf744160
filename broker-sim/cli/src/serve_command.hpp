#pragma once

namespace CLI {
class App;
}

namespace orchard::cli {

/// `orchard serve`
void addServeCommand(CLI::App& app);

} // namespace orchard::cli
