#pragma once

#include <string>
#include <string_view>

/// The few things that passwords, keys and tokens need from OpenSSL. They throw std::runtime_error.
namespace orchard::server {

std::string randomBytes(std::size_t count);
/// 32 bytes, by PBKDF2 with HMAC-SHA-256.
std::string deriveKey(std::string_view secret, std::string_view salt, int rounds);
/// Takes the same time wherever they differ.
bool areEqualSecrets(std::string_view left, std::string_view right);

} // namespace orchard::server
