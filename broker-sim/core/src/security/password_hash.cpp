#include "core/security/password_hash.hpp"

#include "wire/bytes.hpp"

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
    const std::int64_t rounds = api::parseInteger(takeField(text)).value_or(0);
    PasswordHash hash{.rounds = static_cast<int>(rounds), .salt = wire::fromHex(takeField(text)).value_or("")};
    hash.digest = wire::fromHex(text).value_or("");
    const bool isValid = isKnownScheme && rounds >= fewestRounds && rounds <= mostRounds &&
                         hash.salt.size() == saltSize && hash.digest.size() == digestSize;
    return isValid ? std::optional(std::move(hash)) : std::nullopt;
}

} // namespace orchard::core
