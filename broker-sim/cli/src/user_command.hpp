#pragma once

namespace CLI {
class App;
} // namespace CLI

namespace orchard::cli {

void addUserCommand(CLI::App& app);

} // namespace orchard::cli
