#include "reference_page.hpp"

#include "commands/object_types.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

namespace orchard::admin {
namespace {

using core::Attribute;
using core::Effect;

constexpr std::string_view introduction = R"(# MQSC reference

This page is generated from the tables that the queue manager follows. [Administration](administration.md) explains
the language, the `orchard mqsc` command and what the attributes do together.
)";

constexpr std::string_view effectsKey = R"(
## Attributes

| Effect | Meaning |
|---|---|
| acts | The queue manager follows it |
| describes | It is meant for people, or reports a fact |
| none | It is stored and displayed, and a command that sets it says that it has no effect |
| refused | A value that would switch the feature on is refused as not yet supported |
| disables | It is stored. While it has any value but its default, the object is refused when it is used |
| discarded | It is a secret that Orchard has no use for. A command that sets it says that it was not kept |

The column PCF has the attribute's number in [PCF commands](pcf.md), MQINQ and MQSET.

DEFINE takes what it is not told from the object that LIKE names, or else from the type's default object. The defaults
below are those that this object ships with.
)";

std::string tableRow(const std::vector<std::string>& cells) {
    return fmt::format("| {} |\n", api::joined(cells, " | "));
}

std::string tableHead(const std::vector<std::string>& titles) {
    return fmt::format("\n{}|{}|\n", tableRow(titles),
                       api::joined(std::vector<std::string>(titles.size(), "---"), "|"));
}

std::string synopsis(const Form& form) {
    std::string text = form.title;
    text += form.naming == Naming::None ? "" : form.verb() == "DISPLAY" ? "(pattern)" : "(name)";
    if (const auto& [parameter, values] = form.when; !parameter.empty()) {
        text += ' ' + std::string(parameter) + '(' + api::joined(api::split(values, " "), ", ") + ')';
    }
    return '`' + text + '`';
}

std::string optionsOf(const Form& form) {
    std::vector<std::string> words;
    if (form.sets) {
        words.emplace_back("its attributes");
    }
    for (const Option& option : form.options) {
        const std::string name(option.name);
        if (option.domain.type == core::ValueType::Flag) {
            words.push_back(option.negatable ? fmt::format("{}, NO{}", name, name) : name);
        } else if (option.name != form.when.parameter) {
            words.push_back(name + '(' + describeValues(option.domain) + ')');
        }
    }
    for (const std::string_view name : form.required) {
        words.push_back(std::string(name) + " is required");
    }
    return api::joined(words, "; ");
}

std::string headingsOf(const Form& form) {
    if (form.headings.empty()) {
        return {};
    }
    if (form.object() == "QUEUE" || std::ranges::count(objectTypes(), form.object(), &ObjectType::word) > 0) {
        return "its attributes";
    }
    return api::joined(namesOf(form.headings), ", ");
}

std::string commandsSection() {
    std::map<std::string, std::string> rows;
    std::vector<std::string> refused;
    for (const Form& form : allForms()) {
        const std::string name = synopsis(form);
        if (form.run) {
            rows.emplace(std::string(form.object()) + ' ' + name, tableRow({name, optionsOf(form), headingsOf(form)}));
        } else {
            refused.push_back(form.when.parameter.empty() ? '`' + form.title + '`' : name);
        }
    }
    std::string text = "\n## Commands\n" + tableHead({"Command", "Takes", "Shows"});
    for (const auto& [order, row] : rows) {
        text += row;
    }
    std::ranges::sort(refused);
    return fmt::format("{}\nExcept in the forms above, these commands are refused as not yet supported: {}.\n", text,
                       api::joined(refused, ", "));
}

std::string synonymsSection() {
    std::vector<std::string> pairs;
    for (const Synonym& synonym : synonyms()) {
        pairs.push_back(fmt::format("{} for {}", synonym.word, synonym.meaning));
    }
    return fmt::format("\n## Synonyms\n\n{}.\n", api::joined(pairs, ", "));
}

std::string listOf(std::string_view types) {
    return api::joined(api::split(types, " "), ", ");
}

std::string effectOf(const Attribute& attribute) {
    constexpr std::array words{"acts", "describes", "none", "refused", "disables", "discarded"};
    const std::string word = words.at(static_cast<std::size_t>(attribute.effect));
    return attribute.actingTypes.empty() ? word : word + " for " + listOf(attribute.actingTypes);
}

std::string shippedDefault(const ObjectType& type, const Attribute& attribute) {
    const auto shipped = std::ranges::find_if(core::systemObjects(), [&](const Definition& each) {
        return each.kind == type.kind && each.name == type.defaultObject;
    });
    const std::string value(shipped != core::systemObjects().end() ? shipped->text(attribute.id) : attribute.initial);
    const bool isFlag = attribute.domain.type == core::ValueType::Flag;
    return isFlag ? (value == "YES" ? "" : "NO") + std::string(attribute.name()) : value;
}

std::string attributesSection(const ObjectType& type) {
    std::string text = fmt::format("\n### {}{}\n", type.word,
                                   type.when.parameter.empty() ? "" : " of type " + std::string(type.when.values));
    text += tableHead({"Attribute", "Values", "Default", "Effect", "Meaning", "PCF"});
    for (const Attribute* attribute : core::attributesOf(type.kind)) {
        const bool isReadOnly = attribute->access == core::Access::ReadOnly;
        text +=
            tableRow({std::string(attribute->name()), isReadOnly ? "display only" : describeValues(attribute->domain),
                      isReadOnly ? "" : shippedDefault(type, *attribute), effectOf(*attribute),
                      std::string(attribute->description) +
                          (attribute->types.empty() ? "" : ". Only " + listOf(attribute->types)) +
                          (attribute->access == core::Access::Fixed ? ". Cannot be altered" : ""),
                      attribute->mq.selector == 0 ? "" : std::to_string(attribute->mq.selector)});
    }
    return text;
}

std::string systemObjectsSection() {
    std::string text = "\n## The objects of a new queue manager\n" + tableHead({"Type", "Names"});
    for (const ObjectType& type : objectTypes()) {
        std::vector<std::string> names;
        for (const Definition& shipped : core::systemObjects()) {
            if (shipped.kind == type.kind) {
                names.push_back(shipped.name);
            }
        }
        text += names.empty() ? "" : tableRow({std::string(type.word), api::joined(names, ", ")});
    }
    return text;
}

} // namespace

std::string referencePage() {
    std::string page = std::string(introduction) + commandsSection() + synonymsSection() + systemObjectsSection();
    page += effectsKey;
    for (const ObjectType& type : objectTypes()) {
        page += attributesSection(type);
    }
    page += attributesSection({.kind = ObjectKind::User, .word = "USER"});
    page += attributesSection({.kind = ObjectKind::ChannelRule, .word = "CHLAUTH"});
    return page;
}

} // namespace orchard::admin
