#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace orchard::match {

/// A pattern for the distinguished name in a certificate, such as `CN=app*, O=Acme`.
///
/// Each attribute of the pattern must be in the name, and repeated ones in the same order; the name may have more.
/// A value may start or end with `*`. The case of ASCII letters does not count. An empty pattern matches every name.
class NamePattern {
public:
    /// Throws std::invalid_argument.
    explicit NamePattern(std::string_view pattern);

    /// Takes a name as RFC 2253 writes it.
    bool matches(std::string_view name) const;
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
