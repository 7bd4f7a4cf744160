#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::core {

/// Of two patterns that match, the one with the greater value says more.
using Specificity = std::vector<std::size_t>;

bool isValidProfile(std::string_view profile);
bool isValidChannelProfile(std::string_view profile);

/// For both kinds of profile. From the left, a character counts before `?`, that before `*`, and that before `**`.
Specificity specificityOf(std::string_view profile);

/// An IPv4 or IPv6 address in which a part may be a range, as in `10.1.2.16-31`, and `*` stands for one or more parts.
class AddressPattern {
public:
    /// Throws std::invalid_argument.
    explicit AddressPattern(std::string_view pattern);

    bool matches(std::string_view numericAddress) const;
    Specificity specificity() const;

private:
    struct Range {
        std::uint32_t least;
        std::uint32_t most;
    };
    /// Four or eight; none for `*`, which matches both families.
    std::vector<Range> parts_;
};

} // namespace orchard::core
