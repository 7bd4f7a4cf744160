#include "core/security/password_hash.hpp"

#include "wire/bytes.hpp"

#include <charconv>

namespace orchard::core {
namespace {

constexpr std::string_view scheme = "pbkdf2-sha256";

std::string_view takeField(std::string_view& text) {
    const std::string_view field = text.substr(0, text.find(':'));
    text.remove_prefix(std::min(field.size() + 1, text.size()));
    return field;
}

} // namespace

std::string PasswordHash::text() const {
    return std::string(scheme) + ':' + std::to_string(rounds) + ':' + wire::toHex(salt) + ':' + wire::toHex(digest);
}

std::optional<PasswordHash> PasswordHash::parse(std::string_view text) {
    const bool isKnownScheme = takeField(text) == scheme;
    const std::string_view digits = takeField(text);
    PasswordHash hash{.rounds = 0, .salt = wire::fromHex(takeField(text)).value_or("")};
    hash.digest = wire::fromHex(text).value_or("");
    const char* end = digits.data() + digits.size();
    const bool isValid = isKnownScheme && std::from_chars(digits.data(), end, hash.rounds).ptr == end &&
                         hash.rounds >= fewestRounds && hash.rounds <= mostRounds && hash.salt.size() == saltSize &&
                         hash.digest.size() == digestSize;
    return isValid ? std::optional(std::move(hash)) : std::nullopt;
}

} // namespace orchard::core
