#include "wire/reason.hpp"

namespace orchard::wire {

std::string describe(Reason reason) {
    constexpr std::int32_t firstCommandReason = 3000;
    const auto code = static_cast<std::int32_t>(reason);
    const std::string start = std::to_string(code) + (code >= firstCommandReason ? " MQRCCF_" : " MQRC_");
    switch (reason) {
#define ORCHARD_CASE(number, name, text)                                                                               \
    case Reason::name:                                                                                                 \
        return start + (text);
        ORCHARD_REASONS(ORCHARD_CASE)
#undef ORCHARD_CASE
    }
    return std::to_string(code);
}

} // namespace orchard::wire
