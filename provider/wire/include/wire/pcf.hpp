#pragma once

#include "wire/bytes.hpp"

#include <variant>
#include <vector>

/// The programmable command format: commands to a queue manager, its responses, events and statistics.
namespace orchard::wire::pcf {

namespace type {
constexpr std::int32_t command = 1, response = 2, event = 7, statistics = 21;
}

/// The command that carries MQSC, its two parameters, and the value of the first.
constexpr std::int32_t escape = 38, escapeType = 1017, escapeText = 3014, mqsc = 1;

struct Parameter;
using Group = std::vector<Parameter>;

struct Parameter {
    std::int32_t id = 0;
    /// MQCFIN, MQCFST, MQCFIN64 or MQCFGR. Any other structure is read as the empty alternative, and cannot be written.
    std::variant<std::monostate, std::int32_t, std::string, std::int64_t, Group> value;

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

/// Strings are marked as UTF-8.
std::string encode(const Message& message, ByteOrder order);
/// Takes either byte order, which the header shows. Strings keep their bytes. Throws WireError.
Message decode(std::string_view bytes);

} // namespace orchard::wire::pcf
