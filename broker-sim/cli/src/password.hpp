#pragma once

#include <string>

namespace orchard::cli {

/// The first line of `file` if that is given, else ORCHARD_PASSWORD, else what is typed at the terminal.
std::string obtainPassword(const std::string& user, const std::string& file);

} // namespace orchard::cli
