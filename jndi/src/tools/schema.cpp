#include <orchard/jndi/tools.hpp>

#include "names.hpp"
#include "tools/effects.hpp"

#include <api/text.hpp>

#include <nlohmann/json.hpp>

namespace orchard::jndi {
namespace {

using Json = nlohmann::ordered_json;
using Kind = api::ValueRule::Kind;

/// JSON Schema has no way to ignore letter case, so each letter becomes a class.
std::string anyCase(const std::vector<std::string>& words) {
    std::vector<std::string> patterns;
    for (const std::string& word : words) {
        std::string& pattern = patterns.emplace_back();
        for (const char c : api::upperCased(word)) {
            pattern +=
                c >= 'A' && c <= 'Z' ? std::string{'[', c, static_cast<char>(c - 'A' + 'a'), ']'} : std::string{c};
        }
    }
    return "^\\s*(" + api::joined(patterns, "|") + ")\\s*$";
}

Json matching(const std::string& pattern) {
    return {{"type", "string"}, {"pattern", pattern}};
}

Json reference(const std::string& name) {
    return {{"$ref", "#/$defs/" + name}};
}

/// What editors offer comes first; the other spellings that the loader takes follow.
Json wordsOrNumbers(const api::ValueRule& rule) {
    std::vector<std::string> words;
    Json listed = Json::array();
    for (const api::Word& word : rule.words) {
        words.emplace_back(word.name);
        listed.push_back(word.name);
        if (std::find(listed.begin(), listed.end(), Json(word.code)) == listed.end()) {
            listed.push_back(word.code);
        }
    }
    Json options = Json::array();
    if (std::ranges::any_of(words, [](const std::string& word) { return word == "NO" || word == "DISABLED"; })) {
        words.insert(words.end(), {"YES", "NO", "ENABLED", "DISABLED", "TRUE", "FALSE", "ON", "OFF"});
        options.push_back({{"type", "boolean"}});
    }
    if (!words.empty()) {
        options.insert(options.begin(), Json{{"enum", listed}});
        options.push_back(matching(anyCase(words)));
    }
    if (rule.kind == Kind::Number) {
        options.push_back({{"type", "integer"}, {"minimum", rule.least}, {"maximum", rule.most}});
    }
    options.push_back(reference("otherValue"));
    return options;
}

Json propertySchema(const api::PropertyInfo& property) {
    Json schema{{"description", (neverActs(property) ? "No effect. " : "") + explanation(property)}};
    if (property.rule.kind == Kind::Number || property.rule.kind == Kind::Choice) {
        schema["anyOf"] = wordsOrNumbers(property.rule);
    } else if (property.takesArray()) {
        schema["type"] = {"string", "array", "null"};
    } else {
        schema["type"] = {"string", "number", "null"};
    }
    if (!property.defaultValue.empty()) {
        schema["default"] = property.defaultValue;
    }
    return schema;
}

std::string definitionName(const api::PropertyInfo& property) {
    return (property.key == api::Property::FactoryCcsid ? "factory." : "") + property.name();
}

/// `type` is not required, because `like` or a base directory may give it.
Json bindingSchema(api::ObjectKind kind) {
    std::vector<std::string> types;
    for (const TypeName& type : typeNames) {
        if (type.kind == kind) {
            types.insert(types.end(), {std::string{type.name}, std::string{type.shortName}});
        }
    }
    const Json type{{"anyOf", {Json{{"enum", types}}, matching(anyCase(types))}}};
    const Json like{{"description", "A binding to inherit from."}, {"type", {"string", "null"}}};
    Json named{{"type", type}, {"like", like}};
    Json patterns{{anyCase({"type"}), type}, {anyCase({"like"}), like}, {"^\\$(schema|comment)$", true}};
    for (const api::PropertyInfo& property : api::catalogue()) {
        if (property.appliesTo(kind)) {
            std::vector<std::string> names{property.names.begin(), property.names.end()};
            if (!property.uriName.empty()) {
                names.emplace_back(property.uriName);
            }
            named[property.name()] = patterns[anyCase(names)] = reference(definitionName(property));
        }
    }
    return {
        {"type", "object"}, {"properties", named}, {"patternProperties", patterns}, {"additionalProperties", false}};
}

} // namespace

std::string directorySchema() {
    const Json entry{
        {"anyOf",
         {reference("factory"), reference("queue"), reference("topic"), reference("context"), Json{{"type", "null"}}}}};
    Json definitions{
        {"context",
         {{"type", "object"},
          {"patternProperties", {{"^\\$(schema|comment)$", true}}},
          {"additionalProperties", entry}}},
        {"factory", bindingSchema(api::ObjectKind::Factory)},
        {"queue", bindingSchema(api::ObjectKind::Queue)},
        {"topic", bindingSchema(api::ObjectKind::Topic)},
        {"otherValue",
         {{"description", "A substitution, a quoted number, or null to remove the property."},
          {"type", {"string", "null"}},
          {"pattern", "\\$\\{|^\\s*[-+]?[0-9]+\\s*$"}}},
    };
    for (const api::PropertyInfo& property : api::catalogue()) {
        definitions[definitionName(property)] = propertySchema(property);
    }
    const Json schema{{"$schema", "https://json-schema.org/draft/2020-12/schema"},
                      {"title", "Orchard directory"},
                      {"$ref", "#/$defs/context"},
                      {"$defs", definitions}};
    return schema.dump(2) + "\n";
}

} // namespace orchard::jndi
