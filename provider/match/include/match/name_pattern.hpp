#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orchard::match {

/// A pattern for the distinguished name in a certificate, such as `CN=app*, O=Acme`, under IBM's rules for SSLPEER.
///
/// A value may start or end with `*`. The case of ASCII letters does not count. An empty pattern matches every name.
/// Names are as RFC 2253 writes them. Only a name's last SERIALNUMBER counts, since a certificate's own serial number
/// is written after its subject, which may have an attribute of that name too.
class NamePattern {
public:
    /// Throws std::invalid_argument.
    explicit NamePattern(std::string_view pattern);
    /// Throws std::invalid_argument if no certificate could match.
    void requireSatisfiable() const;

    /// The name may have more attributes than the pattern. OUs, and DCs, are compared in turn from the left.
    /// Any other attribute of the pattern must be in the name just once.
    bool matches(std::string_view name) const;
    /// Whether the pattern's values are in the name, in any order and among others. For rules that block, which a
    /// certificate must not escape by having a second CN or a further OU.
    bool occursIn(std::string_view name) const;
    /// Higher for a pattern that says more: CN counts before OU, and OU before O.
    std::vector<std::size_t> specificity() const;

    struct Part {
        std::string type;
        std::string value;
        bool anyStart = false;
        bool anyEnd = false;
    };

private:
    std::vector<Part> parts_;
};

} // namespace orchard::match
