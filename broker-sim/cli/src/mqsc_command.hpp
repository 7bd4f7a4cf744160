#pragma once

namespace CLI {
class App;
} // namespace CLI

namespace orchard::cli {

void addMqscCommand(CLI::App& app);

} // namespace orchard::cli
