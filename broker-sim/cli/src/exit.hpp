#pragma once

#include <stdexcept>
#include <string>

namespace orchard::cli {

constexpr int exitFailure = 1;
constexpr int exitUsage = 2;
/// Fewer messages came than --count asks for.
constexpr int exitShortOfCount = 3;
/// A salvage has made a usable data folder, but not of everything.
constexpr int exitPartial = 3;
/// The database has lost confirmed work. A service manager must not start it again, which would accept that.
constexpr int exitGoneBackInTime = 4;

/// Ends the command with its own exit code. The message, if there is one, goes to standard error.
/// Any other exception exits with exitFailure.
class Exit : public std::runtime_error {
public:
    explicit Exit(int code, const std::string& message = {}) : runtime_error{message}, code_{code} {}

    int code() const noexcept { return code_; }

private:
    int code_;
};

class UsageError : public Exit {
public:
    explicit UsageError(const std::string& message) : Exit{exitUsage, message} {}
};

} // namespace orchard::cli
