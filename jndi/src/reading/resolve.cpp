#include "reading/resolve.hpp"

#include "reading/safeguards.hpp"

#include <api/text.hpp>
#include <orchard/jndi/exceptions.hpp>

#include <algorithm>

namespace orchard::jndi {
namespace {

using Kind = api::ValueRule::Kind;

std::string textOf(const api::PropertyInfo& property, const api::Json& json) {
    if (json.isScalar()) {
        return property.rule.kind == Kind::Secret ? json.text : std::string{api::trimmed(json.text)};
    }
    if (!property.takesArray() || json.isObject() || !std::ranges::all_of(json.children, &api::Json::isScalar)) {
        throw jms::IllegalArgumentException{fmt::format("it takes {}, not {}", api::describeValues(property.rule),
                                                        json.isObject() ? "an object" : "an array")};
    }
    std::vector<std::string> items;
    for (const api::Json& item : json.children) {
        items.push_back(item.text);
    }
    return api::joined(items, ",");
}

std::string checkedValue(const api::PropertyInfo& property, const std::string& text, const std::string& folder) {
    std::string value = api::standardValue(property, text);
    if (property.key == api::Property::Queue || property.key == api::Property::Topic) {
        api::parseDestination(property.key == api::Property::Queue ? api::ObjectKind::Queue : api::ObjectKind::Topic,
                              value);
    }
    if (property.rule.kind == Kind::File && !value.empty()) {
        const std::string path = property.key == api::Property::CcdtUrl ? api::pathOfFileUrl(value) : value;
        return path.starts_with('/') ? value : folder + "/" + path;
    }
    return value;
}

/// Evaluates one value. It owns all that it needs, because a factory keeps it for as long as it lives.
struct Evaluator {
    const api::PropertyInfo* property;
    Expression expression;
    std::string folder;
    std::string messagePrefix;

    std::string operator()() const {
        std::string text;
        try {
            Expression::Value value = expression.evaluate();
            requireSafeguardsKept(*property, value);
            text = std::move(value.text);
        } catch (const jms::JMSException& error) {
            throw ConfigurationException{fmt::format("{}{}: {}", messagePrefix, property->name(), error.what())};
        }
        try {
            return checkedValue(*property, text, folder);
        } catch (const jms::JMSException& error) {
            if (expression.readsFile() && property->effect != api::Effect::Refused) { // It may be a secret.
                throw ConfigurationException{fmt::format("{}{} takes {}, which its file does not hold", messagePrefix,
                                                         property->name(), api::describeValues(property->rule))};
            }
            const bool showSource = property->rule.kind != Kind::Secret && property->effect != api::Effect::Refused;
            throw ConfigurationException{messagePrefix + error.what() +
                                         (showSource ? fmt::format(" (from {})", api::quote(expression.text())) : "")};
        }
    }
};

} // namespace

Expression expressionAt(const api::PropertyInfo& property, const Place& place) try {
    return Expression{textOf(property, *place.json), place.file->folder};
} catch (const jms::IllegalArgumentException& error) {
    throw jms::IllegalArgumentException{fmt::format("{}: {}", property.name(), error.what())};
}

std::optional<std::string> problemWith(const api::PropertyInfo& property, const Place& place) try {
    if (!place.isNull()) {
        if (const Expression expression = expressionAt(property, place); expression.isConstant()) {
            checkedValue(property, expression.evaluate().text, place.file->folder);
        }
    }
    return std::nullopt;
} catch (const jms::JMSException& error) {
    return error.what();
}

bool isComplete(const Binding& binding) {
    if (binding.type->kind == api::ObjectKind::Factory) {
        return true;
    }
    const Values values = binding.effectiveValues();
    return values.contains(nameProperty(binding.type->kind)) || values.contains(api::Property::BrokerPubQ);
}

std::string incompleteMessage(const Binding& binding) {
    const api::ObjectKind kind = binding.type->kind;
    return binding.parts.front().message(binding.name, fmt::format("a {} needs a {} property", api::kindName(kind),
                                                                   api::describe(nameProperty(kind)).name()));
}

api::Settings resolve(const Binding& binding, const Values& values) {
    api::Settings settings;
    for (const auto& [key, place] : values) {
        const api::PropertyInfo& property = api::describe(key);
        const Evaluator evaluate{&property, expressionAt(property, place), place.file->folder,
                                 place.message(binding.name, "")};
        api::Settings::Origin origin;
        if (!evaluate.expression.isConstant()) {
            origin.expression = evaluate.expression.text();
            const bool mayChange = evaluate.expression.readsFile() || property.rule.kind == Kind::Secret;
            if (mayChange && binding.type->kind == api::ObjectKind::Factory) {
                origin.reload = evaluate;
            }
        }
        settings.set(key, evaluate(), std::move(origin));
    }
    return settings;
}

jms::Destination resolveDestination(const Binding& binding, const Values& values) {
    const api::ObjectKind kind = binding.type->kind;
    const api::Settings settings = resolve(binding, values);
    if (!settings.isSet(nameProperty(kind)) && !settings.isSet(api::Property::BrokerPubQ)) {
        throw ConfigurationException{incompleteMessage(binding)};
    }
    api::DestinationData data = api::parseDestination(kind, settings.text(nameProperty(kind)));
    for (const api::Property key : settings.properties()) {
        if (key != nameProperty(kind)) {
            data.settings.set(key, settings.text(key), *settings.origin(key));
        }
    }
    return api::DestinationAccess::make(std::move(data));
}

} // namespace orchard::jndi
