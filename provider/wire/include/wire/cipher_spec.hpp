#pragma once

#include <string>
#include <string_view>

namespace orchard::wire {

/// What a channel's SSLCIPH, or a factory's SSLCIPHERSUITE, allows.
struct CipherSpec {
    std::string_view name;
    /// Java's name, which for a single suite is IANA's.
    std::string_view javaName;
    /// TLS versions, by their numbers on the wire.
    int lowestVersion = 0;
    int highestVersion = 0;

    /// Empty if any suite will do.
    std::string_view suite() const { return javaName.starts_with('*') ? std::string_view() : javaName; }
    bool allows(int version, std::string_view usedSuite) const {
        return version >= lowestVersion && version <= highestVersion && (suite().empty() || suite() == usedSuite);
    }
};

/// By either name, in any letter case; Java's may start with SSL_ for TLS_. Throws std::invalid_argument.
const CipherSpec& cipherSpecNamed(std::string_view name);
/// Whether it is one of MQ's that Orchard does not offer, as nearly all of them are weak.
bool isWithdrawnCipherSpec(std::string_view name);

} // namespace orchard::wire
