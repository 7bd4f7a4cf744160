#include "writing/format.hpp"

#include "reading/expression.hpp"

#include <api/catalogue.hpp>
#include <api/json.hpp>
#include <api/text.hpp>

#include <algorithm>

namespace orchard::jndi {

std::string formatConstant(api::Property property, const std::string& value) {
    const bool isNumber = api::describe(property).rule.kind == api::ValueRule::Kind::Number && api::parseInteger(value);
    return isNumber ? value : api::jsonString(Expression::escaped(value));
}

std::string formatValue(const api::Settings& settings, api::Property property) {
    const std::string& expression = settings.origin(property)->expression;
    return expression.empty() ? formatConstant(property, settings.text(property)) : api::jsonString(expression);
}

std::string formatObject(const Object& object, std::string_view indent, std::string_view lineEnd) {
    constexpr std::size_t longestLine = 100;
    std::vector<api::Property> keys = object.settings.properties();
    std::ranges::stable_partition(keys, [&](api::Property key) { return key == nameProperty(object.type->kind); });

    std::vector<std::string> members{"\"type\": " + api::jsonString(object.type->name)};
    for (const api::Property key : keys) {
        members.push_back(api::jsonString(api::describe(key).name()) + ": " + formatValue(object.settings, key));
    }
    if (const std::string line = api::joined(members, ", "); line.size() <= longestLine) {
        return "{ " + line + " }";
    }
    const std::string outer = std::string{lineEnd}.append(indent);
    return "{" + outer + "  " + api::joined(members, "," + outer + "  ") + outer + "}";
}

std::string formatFile(const std::vector<Member>& members) {
    std::vector<std::string> lines;
    lines.reserve(members.size());
    for (const auto& [key, value] : members) {
        lines.push_back("\n  " + api::jsonString(key) + ": " + value);
    }
    return "{" + api::joined(lines, ",") + "\n}\n";
}

} // namespace orchard::jndi
