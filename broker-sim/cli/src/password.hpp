#pragma once

#include <string>

namespace orchard::cli {

/// The first line of `file` if that is given, else ORCHARD_PASSWORD, else what is typed at the terminal.
std::string obtainPassword(const std::string& user, const std::string& file);
/// Asked for twice if standard input is a terminal, and otherwise its first line.
std::string obtainNewPassword();

} // namespace orchard::cli
