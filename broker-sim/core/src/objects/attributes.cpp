#include "core/objects/attributes.hpp"

#include <algorithm>
#include <array>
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

std::optional<std::int32_t> MqNumbers::numberOf(std::string_view keyword) const {
    for (const auto word : std::views::split(keywords, ' ')) {
        if (const std::string_view pair(word.begin(), word.end()); pair.substr(0, pair.find('=')) == keyword) {
            return api::parseInteger(pair.substr(keyword.size() + 1));
        }
    }
    return std::nullopt;
}

bool Attribute::appliesTo(const Definition& definition) const {
    return definition.kind != ObjectKind::Channel || channelTypes.empty() ||
           std::ranges::count(api::split(channelTypes, " "), definition.text(Attr::CHLTYPE)) > 0;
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

const Attribute* findSelector(std::int32_t selector) {
    const auto found =
        std::ranges::find(attributeTable(), selector, [](const Attribute& row) { return row.mq.selector; });
    return selector != 0 && found != attributeTable().end() ? &*found : nullptr;
}

std::string_view builtInDefault(ObjectKind kind, Attr attribute) {
    const Attribute* found = findAttribute(kind, attribute);
    return found == nullptr ? std::string_view() : found->initial;
}

} // namespace orchard::core
