#pragma once

#include "core/objects/attr.hpp"
#include "core/objects/shared_text.hpp"

#include <vector>

namespace orchard::core {

/// Values in the order of their attributes. A map would take five times the memory, for every subscription.
struct AttributeValues : std::vector<std::pair<Attr, SharedText>> {
    AttributeValues() = default;
    AttributeValues(std::initializer_list<value_type> values);

    /// Null if it is absent.
    const SharedText* find(Attr attribute) const;
    /// Adds it if need be.
    SharedText& operator[](Attr attribute);
    void erase(Attr attribute);
    /// Takes over the texts of `similar` that equal its own, and gives up its spare room.
    void shareWith(const AttributeValues& similar);
};

} // namespace orchard::core
