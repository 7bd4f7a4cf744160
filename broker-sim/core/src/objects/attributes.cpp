#include "core/objects/attributes.hpp"

#include "wire/cipher_spec.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <limits>
#include <ranges>

namespace orchard::core {
namespace {

#define ORCHARD_QUOTE(...) #__VA_ARGS__
#define ORCHARD_QUOTE_EXPANDED(...) ORCHARD_QUOTE(__VA_ARGS__)
constexpr std::string_view nameList = ORCHARD_QUOTE_EXPANDED(ORCHARD_ATTRIBUTES);

constexpr auto attributeNames = [] {
    std::array<std::string_view, std::ranges::count(nameList, ',') + 1> names;
    std::size_t start = 0;
    for (std::string_view& name : names) {
        name = nameList.substr(start, nameList.find(',', start) - start);
        start += name.size() + std::string_view(", ").size();
    }
    return names;
}();
static_assert(std::ranges::is_sorted(attributeNames), "ORCHARD_ATTRIBUTES must be in alphabetical order");

struct KindIndex {
    std::vector<const Attribute*> sorted;
    std::array<const Attribute*, attributeNames.size()> byId{};
};
using Index = std::array<KindIndex, std::numeric_limits<Kinds>::digits>;

Index* buildIndex() {
    auto* index = new Index;
    for (std::size_t kind = 0; kind < index->size(); ++kind) {
        KindIndex& entry = (*index)[kind];
        for (const Attribute& attribute : attributeTable()) {
            if ((attribute.kinds & kindsOf(static_cast<ObjectKind>(kind))) != 0) {
                entry.sorted.push_back(&attribute);
                entry.byId.at(static_cast<std::size_t>(attribute.id)) = &attribute;
            }
        }
        std::ranges::sort(entry.sorted, {}, &Attribute::id);
    }
    return index;
}

const KindIndex& indexOf(ObjectKind kind) {
    // Never destroyed: an embedded queue manager may still run while the program exits.
    static const Index* const index = buildIndex();
    return index->at(static_cast<std::size_t>(kind));
}

bool isOfType(const Definition& definition, std::string_view types) {
    const std::optional<Attr> type = types.empty() ? std::nullopt : typeAttributeOf(definition.kind);
    return !type || std::ranges::count(api::split(types, " "), definition.text(*type)) > 0;
}

} // namespace

std::string_view nameOf(Attr attribute) {
    return attributeNames.at(static_cast<std::size_t>(attribute));
}

std::optional<Attr> attributeNamed(std::string_view name) {
    const auto* found = std::ranges::lower_bound(attributeNames, name);
    return found != attributeNames.end() && *found == name
               ? std::optional(static_cast<Attr>(found - attributeNames.begin()))
               : std::nullopt;
}

std::optional<std::int32_t> MqNumbers::numberOf(std::string_view value) const {
    for (const auto word : std::views::split(keywords, ' ')) {
        if (const std::string_view pair(word.begin(), word.end()); pair.substr(0, pair.find('=')) == value) {
            return api::parseInteger(pair.substr(value.size() + 1));
        }
    }
    // As in MQ, a counter starts again when it has nine digits full.
    constexpr std::int64_t wrap = 1'000'000'000;
    const std::optional<std::int64_t> number = api::parseInteger(value);
    return number ? std::optional(static_cast<std::int32_t>(*number % wrap)) : std::nullopt;
}

std::string MqNumbers::valueOf(std::int32_t number) const {
    std::string digits = std::to_string(number);
    for (const auto word : std::views::split(keywords, ' ')) {
        if (const std::string_view pair(word.begin(), word.end()); pair.substr(pair.find('=') + 1) == digits) {
            return std::string(pair.substr(0, pair.find('=')));
        }
    }
    return digits;
}

std::optional<wire::pcf::Parameter> MqNumbers::toPcf(std::string_view value, bool isList) const {
    if (isBytes()) {
        return {{selector, wire::pcf::Bytes{wire::fromHex(value).value_or("")}}};
    }
    if (!isInteger()) {
        return isList ? wire::pcf::Parameter{selector, itemsOf(value)}
                      : wire::pcf::Parameter{selector, std::string(value)};
    }
    wire::pcf::Integers numbers;
    for (const std::string& item : itemsOf(value)) {
        const std::optional<std::int32_t> number = numberOf(item);
        if (!number) {
            return std::nullopt;
        }
        numbers.push_back(*number);
    }
    if (isList) {
        return {{selector, std::move(numbers)}};
    }
    return numbers.empty() ? std::nullopt : std::optional(wire::pcf::Parameter{selector, numbers.front()});
}

std::optional<Attr> typeAttributeOf(ObjectKind kind) {
    return kind == ObjectKind::Channel    ? std::optional(Attr::CHLTYPE)
           : kind == ObjectKind::AuthInfo ? std::optional(Attr::AUTHTYPE)
           : kind == ObjectKind::Listener ? std::optional(Attr::TRPTYPE)
                                          : std::nullopt;
}

bool Attribute::appliesTo(const Definition& definition) const {
    return isOfType(definition, types);
}

Effect Attribute::effectOn(const Definition& definition) const {
    return isOfType(definition, actingTypes) ? effect : Effect::None;
}

std::string whyUnusable(const Definition& definition) {
    for (const auto& [id, value] : definition.attributes) {
        const Attribute* row = findAttribute(definition.kind, id);
        if ((row != nullptr && row->effect == Effect::Disables && value != row->initial) ||
            (id == Attr::CHLTYPE && (value == "SVR" || value == "RQSTR" || value == "AMQP")) ||
            (id == Attr::PROPCTL && definition.kind == ObjectKind::Channel && value == "NONE") ||
            (id == Attr::SSLCIPH && wire::isWithdrawnCipherSpec(value))) {
            return fmt::format("Orchard cannot serve {}({})", nameOf(id), value);
        }
    }
    return {};
}

MqIdentity mqIdentityOf(ObjectKind kind) {
    switch (kind) {
    case ObjectKind::QueueManager:
        return {5, 2015};
    case ObjectKind::LocalQueue:
        return {1, 2016, 1};
    case ObjectKind::ModelQueue:
        return {1, 2016, 2};
    case ObjectKind::AliasQueue:
        return {1, 2016, 3};
    case ObjectKind::RemoteQueue:
        return {1, 2016, 6};
    case ObjectKind::Topic:
        return {8, 2092};
    case ObjectKind::Channel:
    case ObjectKind::ClientChannel:
    case ObjectKind::ChannelRule:
        return {kind == ObjectKind::ChannelRule ? 1016 : 6, 3501};
    case ObjectKind::Listener:
        return {11, 3554};
    case ObjectKind::Namelist:
        return {2, 2010};
    case ObjectKind::Service:
        return {12, 2077};
    case ObjectKind::Process:
        return {3, 2012};
    case ObjectKind::AuthInfo:
        return {7, 2045};
    case ObjectKind::CommInfo:
        return {9, 2110};
    default:
        return {};
    }
}

const std::vector<const Attribute*>& attributesOf(ObjectKind kind) {
    return indexOf(kind).sorted;
}

const Attribute* findAttribute(ObjectKind kind, Attr attribute) {
    return indexOf(kind).byId[static_cast<std::size_t>(attribute)];
}

const Attribute* findAttribute(ObjectKind kind, std::string_view name) {
    const std::optional<Attr> attribute = attributeNamed(name);
    return attribute ? findAttribute(kind, *attribute) : nullptr;
}

const Attribute* findSelector(Kinds kinds, std::int32_t selector) {
    const auto found = std::ranges::find_if(attributeTable(), [&](const Attribute& row) {
        return row.mq.selector == selector && (row.kinds & kinds) != 0;
    });
    return selector != 0 && found != attributeTable().end() ? &*found : nullptr;
}

std::string_view builtInDefault(ObjectKind kind, Attr attribute) {
    const Attribute* found = findAttribute(kind, attribute);
    return found == nullptr ? std::string_view() : found->initial;
}

} // namespace orchard::core
