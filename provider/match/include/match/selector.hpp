#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

namespace orchard::match {

constexpr std::size_t maxSelectorBytes = 65536;
/// Brackets, NOT and signs inside one another. A chain of AND, OR or arithmetic is not nesting.
constexpr int maxSelectorNesting = 100;

/// One of MQ's byte strings.
struct Bytes {
    std::string_view bytes;
    bool operator==(const Bytes&) const = default;
};

/// What an identifier stands for. A byte or a short is given as int32; monostate is NULL.
using Value = std::variant<std::monostate, bool, std::int32_t, std::int64_t, float, double, std::string_view, Bytes>;

/// A comparison of JMSCorrelationID or JMSXGroupID with `ID:` and hex digits looks up these names instead. Their value
/// is `ID:` and 48 lower-case digits. The blank keeps them apart from the names of properties.
constexpr std::string_view correlationBytes = "JMSCorrelationID bytes", groupBytes = "JMSXGroupID bytes";

/// The headers and properties of one message.
class Fields {
public:
    virtual ~Fields() = default;
    /// A string must stay valid for as long as this object does.
    virtual Value lookup(std::string_view identifier) const = 0;
};

/// Bad selector text. what() gives the cause and the position.
class SelectorError : public std::runtime_error {
public:
    SelectorError(const std::string& message, std::size_t position) : runtime_error(message), position_(position) {}
    /// Counted in characters, from 1.
    std::size_t position() const { return position_; }

private:
    std::size_t position_;
};

/// `identifier = literal`, which every selected message must satisfy. It lets callers index selectors.
struct Equality {
    std::string identifier;
    std::variant<std::int64_t, std::string> literal;
    /// The selector asks nothing else.
    bool suffices = false;
};

/// A compiled JMS message selector. Immutable, and cheap to copy.
class Selector {
public:
    /// Selects everything.
    Selector() = default;
    /// Blank text selects everything. Throws SelectorError.
    explicit Selector(std::string_view text);

    bool selectsEverything() const { return program_ == nullptr; }
    /// No message can make this fail.
    bool matches(const Fields& fields) const;
    /// An equality that is the whole selector or one of its top-level AND terms.
    std::optional<Equality> requiredEquality() const;

private:
    struct Program;
    std::shared_ptr<const Program> program_;
};

/// The same text for selectors that differ only in spacing or the case of keywords. Throws SelectorError.
std::string normalSelector(std::string_view text);
/// Whether they differ only so. One that cannot be parsed is the same only as itself.
bool isSameSelector(std::string_view one, std::string_view other);

} // namespace orchard::match
