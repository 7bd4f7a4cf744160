#include "server/passwords.hpp"

#include "server/crypto.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace orchard::server {

core::PasswordHash hashPassword(std::string_view password, int rounds) {
    if (password.empty() || password.size() > longestPassword) {
        throw std::runtime_error(fmt::format("a password has 1 to {} bytes", longestPassword));
    }
    core::PasswordHash hash{.rounds = rounds, .salt = randomBytes(core::PasswordHash::saltSize)};
    hash.digest = deriveKey(password, hash.salt, rounds);
    return hash;
}

bool isPasswordOf(const core::PasswordHash& hash, std::string_view password) {
    // HMAC fills a short key up with zeros, so that "a" and "a\0" would count as one password.
    return areEqualSecrets(deriveKey(password, hash.salt, hash.rounds), hash.digest) && !password.ends_with('\0');
}

} // namespace orchard::server
