#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace orchard::match {

enum class WildcardScheme {
    Topic,     ///< `#` and `+` as whole levels
    Character, ///< `*` and `?` anywhere, escaped by `%`
};

class PatternError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

/// Cuts at every `/`, keeping empty levels. The empty string is the root and has no level.
std::vector<std::string_view> splitLevels(std::string_view topic);

/// Whether `topic` is `top` or lies below it.
inline bool isWithin(std::string_view topic, std::string_view top) {
    return topic.starts_with(top) && (top.empty() || topic.size() == top.size() || topic[top.size()] == '/');
}

/// A subscription's topic string. Immutable, and cheap to copy.
class TopicPattern {
public:
    /// Throws PatternError.
    TopicPattern(std::string_view text, WildcardScheme scheme);

    bool hasWildcards() const { return parts_->program != nullptr; }
    /// The whole levels in front of the first one with a wildcard, unescaped. Every matching topic starts with them.
    const std::vector<std::string>& stem() const { return parts_->stem; }
    /// Takes at most pattern x topic steps.
    bool matches(std::string_view topic) const;

private:
    struct Program;
    struct Parts {
        std::vector<std::string> stem;
        std::shared_ptr<const Program> program;
    };
    std::shared_ptr<const Parts> parts_;
};

} // namespace orchard::match
