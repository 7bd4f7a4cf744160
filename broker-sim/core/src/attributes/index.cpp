#include "core/attributes.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <unordered_map>

namespace orchard::core {
namespace {

struct KindIndex {
    std::vector<const Attribute*> sorted;
    std::unordered_map<std::string_view, const Attribute*> byName;
};
using Index = std::array<KindIndex, std::numeric_limits<Kinds>::digits>;

Index* buildIndex() {
    auto* index = new Index;
    for (std::size_t kind = 0; kind < index->size(); ++kind) {
        KindIndex& entry = (*index)[kind];
        for (const Attribute& attribute : attributeTable()) {
            if ((attribute.kinds & kindsOf(static_cast<ObjectKind>(kind))) != 0) {
                entry.sorted.push_back(&attribute);
                entry.byName.emplace(attribute.name, &attribute);
            }
        }
        std::ranges::sort(entry.sorted, {}, &Attribute::name);
    }
    return index;
}

const KindIndex& indexOf(ObjectKind kind) {
    // Never destroyed: an embedded queue manager may still run while the program exits.
    static const Index* const index = buildIndex();
    return index->at(static_cast<std::size_t>(kind));
}

} // namespace

bool Attribute::appliesTo(const Definition& definition) const {
    return definition.kind != ObjectKind::Channel || channelTypes.empty() ||
           (' ' + std::string(channelTypes) + ' ').find(' ' + std::string(definition.text("CHLTYPE")) + ' ') !=
               std::string::npos;
}

const std::vector<const Attribute*>& attributesOf(ObjectKind kind) {
    return indexOf(kind).sorted;
}

const Attribute* findAttribute(ObjectKind kind, std::string_view name) {
    const auto& byName = indexOf(kind).byName;
    const auto found = byName.find(name);
    return found == byName.end() ? nullptr : found->second;
}

std::string_view builtInDefault(ObjectKind kind, std::string_view attribute) {
    const Attribute* found = findAttribute(kind, attribute);
    return found == nullptr ? std::string_view() : found->initial;
}

} // namespace orchard::core
