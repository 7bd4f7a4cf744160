// Input: a subject on the first line, then a text that is tried as a selector and as each kind of pattern.

#include "fuzz.hpp"

#include <match/name_pattern.hpp>
#include <match/selector.hpp>
#include <match/topic_pattern.hpp>

#include <algorithm>
#include <array>
#include <limits>

namespace orchard::fuzz {
namespace {

/// The first letter of an identifier chooses its type, and numbers lie at the edges of their ranges.
class EdgeFields final : public match::Fields {
public:
    explicit EdgeFields(std::string_view text)
        : values_{match::Value{},
                  text,
                  true,
                  std::numeric_limits<std::int32_t>::min(),
                  std::numeric_limits<std::int64_t>::min(),
                  std::numeric_limits<std::int64_t>::max(),
                  std::numeric_limits<float>::quiet_NaN(),
                  std::numeric_limits<double>::max()} {}

    match::Value lookup(std::string_view identifier) const override {
        return values_.at(static_cast<unsigned char>(identifier.front()) % values_.size());
    }

private:
    std::array<match::Value, 8> values_;
};

void trySelector(std::string_view text, std::string_view subject) try {
    const match::Selector selector(text);
    const EdgeFields fields(subject);
    const std::optional<match::Equality> equality = selector.requiredEquality();
    if (selector.matches(fields) && equality && std::holds_alternative<std::string>(equality->literal)) {
        require(fields.lookup(equality->identifier) == match::Value{std::get<std::string>(equality->literal)},
                "a selected message satisfies the required equality");
    }
} catch (const match::SelectorError& error) {
    require(error.position() <= text.size() + 1, "an error lies within the selector");
}

void tryTopicPattern(std::string_view text, match::WildcardScheme scheme, std::string_view topic) try {
    const match::TopicPattern pattern(text, scheme);
    if (pattern.matches(topic)) {
        const std::vector<std::string_view> levels = match::splitLevels(topic);
        require(std::ranges::mismatch(pattern.stem(), levels).in1 == pattern.stem().end(),
                "a matching topic starts with the stem");
    }
} catch (const match::PatternError&) {
    return;
}

void tryNamePattern(std::string_view text, std::string_view name) try {
    match::NamePattern(text).matches(name);
} catch (const std::invalid_argument&) {
    return;
}

} // namespace

void test(std::string_view input) {
    const std::string_view subject = takeLine(input);
    trySelector(input, subject);
    tryTopicPattern(input, match::WildcardScheme::Topic, subject);
    tryTopicPattern(input, match::WildcardScheme::Character, subject);
    tryNamePattern(input, subject);
}

} // namespace orchard::fuzz
