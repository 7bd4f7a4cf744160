#pragma once

#include "core/security/password_hash.hpp"

/// Both functions are slow by design, so neither belongs on the event loop. They throw std::runtime_error.
namespace orchard::server {

constexpr std::size_t longestPassword = 1024;

/// With a new random salt. Refuses an empty password.
core::PasswordHash hashPassword(std::string_view password, int rounds = core::PasswordHash::usualRounds);
bool isPasswordOf(const core::PasswordHash& hash, std::string_view password);

} // namespace orchard::server
