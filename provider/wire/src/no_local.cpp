#include "wire/no_local.hpp"

namespace orchard::wire {
namespace {

constexpr std::string_view termJoint = " AND ", termOpening = "( XMSC_CLIENT_ID IS NULL OR XMSC_CLIENT_ID <> '",
                           termClosing = "' )";

} // namespace

std::string withNoLocal(std::string_view selector, std::string_view clientId) {
    return std::string(selector)
        .append(selector.empty() ? "" : termJoint)
        .append(termOpening)
        .append(clientId)
        .append(termClosing);
}

std::optional<std::string> takeNoLocal(std::string& selector) {
    const std::size_t start = selector.rfind(termOpening);
    if (start == std::string::npos) {
        return std::nullopt;
    }
    const std::string_view own = std::string_view(selector).substr(0, start);
    const std::string_view rest = std::string_view(selector).substr(start + termOpening.size());
    if (!rest.ends_with(termClosing) || !(own.empty() || own.ends_with(termJoint))) {
        return std::nullopt;
    }
    std::string clientId(rest.substr(0, rest.size() - termClosing.size()));
    selector.resize(own.empty() ? 0 : own.size() - termJoint.size());
    return clientId;
}

} // namespace orchard::wire
