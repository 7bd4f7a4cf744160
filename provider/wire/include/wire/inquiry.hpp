#pragma once

#include "wire/bytes.hpp"

#include <map>
#include <vector>

/// MQINQ as a client uses it, for numbers and for names of 48 characters.
namespace orchard::wire {

namespace attribute {
constexpr std::int32_t ccsid = 2, definitionType = 7, queueType = 20, backoutThreshold = 22, commandLevel = 31,
                       platform = 32, firstText = 2001, baseName = 2002, deadLetterQueue = 2006, managerName = 2015,
                       backoutQueue = 2019, managerId = 2032;
}

struct Inquiry {
    std::vector<std::int32_t> selectors;
    /// The room for the answers.
    std::int32_t numbers = 0;
    std::int32_t characters = 0;
};
void write(Writer& writer, const Inquiry& inquiry);

/// The reply. What it lacks reads as 0 or as empty.
class Attributes {
public:
    Attributes() = default;
    /// Throws WireError.
    explicit Attributes(Reader& reply);

    std::int32_t number(std::int32_t selector) const;
    std::string name(std::int32_t selector) const;

private:
    std::map<std::int32_t, std::int32_t> numbers_;
    std::map<std::int32_t, std::string> names_;
};

} // namespace orchard::wire
