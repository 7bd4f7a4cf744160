#include "core/objects/attribute_values.hpp"

#include <algorithm>

namespace orchard::core {

AttributeValues::AttributeValues(std::initializer_list<value_type> values) {
    for (const auto& [attribute, value] : values) {
        (*this)[attribute] = value;
    }
}

const SharedText* AttributeValues::find(Attr attribute) const {
    const auto place = std::ranges::lower_bound(*this, attribute, {}, &value_type::first);
    return place != end() && place->first == attribute ? &place->second : nullptr;
}

SharedText& AttributeValues::operator[](Attr attribute) {
    const auto place = std::ranges::lower_bound(*this, attribute, {}, &value_type::first);
    return (place != end() && place->first == attribute ? place : emplace(place, attribute, SharedText()))->second;
}

void AttributeValues::erase(Attr attribute) {
    std::erase_if(*this, [attribute](const value_type& item) { return item.first == attribute; });
}

void AttributeValues::shareWith(const AttributeValues& similar) {
    for (auto& [attribute, value] : *this) {
        if (const SharedText* other = similar.find(attribute); other != nullptr && *other == value) {
            value = *other;
        }
    }
    shrink_to_fit();
}

} // namespace orchard::core
