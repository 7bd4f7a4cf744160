#include "writing/format.hpp"

#include "reading/expression.hpp"

#include <api/catalogue.hpp>
#include <api/json.hpp>
#include <api/text.hpp>
#include <orchard/jndi/exceptions.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace orchard::jndi {

std::string formatString(std::string_view text) {
    if (!api::isValidUtf8(text)) { // The value is left out, because it may be a password.
        throw ConfigurationException{"a value is not valid UTF-8, so JSON cannot hold it"};
    }
    return api::jsonString(text);
}

std::string formatValue(const api::Settings& settings, api::Property property) {
    if (const std::string& expression = settings.origin(property)->expression; !expression.empty()) {
        return formatString(expression);
    }
    const std::string value = settings.text(property);
    const bool isNumber = api::describe(property).rule.kind == api::ValueRule::Kind::Number && api::parseInteger(value);
    return isNumber ? value : formatString(Expression::escaped(value));
}

std::string formatObject(const Object& object, std::string_view indent, std::string_view lineEnd) {
    constexpr std::size_t longestLine = 100;
    std::vector<api::Property> keys = object.settings.properties();
    std::ranges::stable_partition(keys, [&](api::Property key) { return key == nameProperty(object.type->kind); });

    std::vector<std::string> members{"\"type\": " + formatString(object.type->name)};
    for (const api::Property key : keys) {
        members.push_back(
            fmt::format("{}: {}", formatString(api::describe(key).name()), formatValue(object.settings, key)));
    }
    if (const std::string line = api::joined(members, ", "); line.size() <= longestLine) {
        return fmt::format("{{ {} }}", line);
    }
    const std::string outer = std::string{lineEnd}.append(indent);
    return fmt::format("{{{0}  {1}{0}}}", outer, api::joined(members, "," + outer + "  "));
}

std::string formatFile(const std::vector<Member>& members) {
    std::vector<std::string> lines;
    lines.reserve(members.size());
    for (const auto& [key, value] : members) {
        lines.push_back(fmt::format("\n  {}: {}", formatString(key), value));
    }
    return "{" + api::joined(lines, ",") + "\n}\n";
}

} // namespace orchard::jndi
