#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace orchard::core {

/// What is kept of a password: PBKDF2 with HMAC-SHA-256. The core stores it, and never computes it.
struct PasswordHash {
    static constexpr std::size_t saltSize = 16, digestSize = 32;
    static constexpr int fewestRounds = 1000, usualRounds = 600'000, mostRounds = 10'000'000;

    int rounds = usualRounds;
    std::string salt;
    std::string digest;

    /// `pbkdf2-sha256:ROUNDS:SALT:DIGEST`, with the last two in hexadecimal.
    std::string text() const;
    static std::optional<PasswordHash> parse(std::string_view text);
};

} // namespace orchard::core
