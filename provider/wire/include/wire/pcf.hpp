#pragma once

#include "wire/bytes.hpp"
#include "wire/options.hpp"
#include "wire/reason.hpp"

#include <variant>
#include <vector>

/// The programmable command format: commands to a queue manager, its responses, events and statistics.
namespace orchard::wire::pcf {

namespace type {
constexpr std::int32_t command = 1, response = 2, event = 7, extendedCommand = 16, statistics = 21, activity = 26;
}

/// The command that carries MQSC, its two parameters, and the value of the first.
constexpr std::int32_t escape = 38, escapeType = 1017, escapeText = 3014, mqsc = 1;

/// Malformed PCF, with the reason code that MQ documents for the fault.
class FormatError : public WireError {
public:
    FormatError(Reason reason, const std::string& text) : WireError(text), reason_(reason) {}
    Reason reason() const { return reason_; }

private:
    Reason reason_;
};

struct Parameter;
using Group = std::vector<Parameter>;
using Integers = std::vector<std::int32_t>;
using Longs = std::vector<std::int64_t>;
using Strings = std::vector<std::string>;

struct Bytes {
    std::string bytes;
    bool operator==(const Bytes&) const = default;
};

/// MQCFIF, MQCFSF or MQCFBF.
struct Filter {
    std::int32_t comparison = 0;
    std::variant<std::int32_t, std::string, Bytes> value;
    bool operator==(const Filter&) const = default;
};

struct Parameter {
    std::int32_t id = 0;
    std::variant<std::int32_t, std::string, std::int64_t, Group, Integers, Strings, Longs, Bytes, Filter> value;

    bool operator==(const Parameter&) const = default;
};

/// Null unless there is such a parameter with a value of this type.
template <class T>
const T* find(const Group& parameters, std::int32_t id) {
    const auto found = std::ranges::find(parameters, id, &Parameter::id);
    return found == parameters.end() ? nullptr : std::get_if<T>(&found->value);
}

/// MQCFH and what follows it.
struct Message {
    std::int32_t type = type::command;
    std::int32_t command = 0;
    std::int32_t sequence = 1;
    bool last = true;
    std::int32_t completion = 0;
    std::int32_t reason = 0;
    std::vector<Parameter> parameters;

    template <class T>
    const T* find(std::int32_t id) const {
        return pcf::find<T>(parameters, id);
    }
    bool operator==(const Message&) const = default;
};

/// Converts the strings from UTF-8. Throws CharsetError.
std::string encode(const Message& message, ByteOrder order, std::int32_t ccsid = utf8);
/// Takes either byte order, which the header shows. Strings are converted to UTF-8: from the character set that they
/// name, or else from `ccsid`. Throws FormatError.
Message decode(std::string_view bytes, std::int32_t ccsid = utf8);

/// Whether messages of this format hold PCF.
bool isFormat(std::string_view name);

} // namespace orchard::wire::pcf
