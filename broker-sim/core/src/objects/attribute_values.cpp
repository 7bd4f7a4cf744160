#include "core/objects/attribute_values.hpp"

#include <cstring>

namespace orchard::core {
namespace {

/// An item is its attribute, a byte for its length, and its text. After this byte the length follows in full.
constexpr unsigned char longLength = 255;

template <class Number>
Number unpack(const char*& place) {
    Number number;
    std::memcpy(&number, std::exchange(place, place + sizeof number), sizeof number);
    return number;
}

void packNumber(std::string& packed, auto number) {
    packed.append(reinterpret_cast<const char*>(&number), sizeof number);
}

void packItem(std::string& packed, const AttributeValues::Item& item) {
    packNumber(packed, item.first);
    if (item.second.size() < longLength) {
        packNumber(packed, static_cast<unsigned char>(item.second.size()));
    } else {
        packNumber(packed, longLength);
        packNumber(packed, item.second.size());
    }
    packed += item.second;
}

} // namespace

AttributeValues::Item AttributeValues::Iterator::operator*() const {
    const char* place = place_;
    const auto attribute = unpack<Attr>(place);
    const auto shortLength = unpack<unsigned char>(place);
    const std::size_t length = shortLength == longLength ? unpack<std::size_t>(place) : shortLength;
    return {attribute, {place, length}};
}

AttributeValues::Iterator& AttributeValues::Iterator::operator++() {
    const std::string_view value = (**this).second;
    place_ = value.data() + value.size();
    return *this;
}

AttributeValues::AttributeValues(std::initializer_list<Item> items) {
    for (const auto& [attribute, value] : items) {
        set(attribute, value);
    }
}

std::optional<std::string_view> AttributeValues::find(Attr attribute) const {
    for (const auto& [each, value] : *this) {
        if (each >= attribute) {
            return each == attribute ? std::optional(value) : std::nullopt;
        }
    }
    return std::nullopt;
}

void AttributeValues::set(Attr attribute, std::string_view value) {
    const std::string_view all = packed_;
    std::size_t before = 0;
    std::size_t after = 0;
    for (const auto& [each, text] : *this) {
        if (each > attribute) {
            break;
        }
        after = static_cast<std::size_t>(text.data() - all.data()) + text.size();
        before = each < attribute ? after : before;
    }
    std::string packed(all.substr(0, before));
    packItem(packed, {attribute, value});
    packed_ = packed.append(all.substr(after));
}

void AttributeValues::erase(Attr attribute) {
    eraseIf([attribute](const Item& item) { return item.first == attribute; });
}

void AttributeValues::eraseIf(const std::function<bool(const Item&)>& isUnwanted) {
    std::string packed;
    for (const Item& item : *this) {
        if (!isUnwanted(item)) {
            packItem(packed, item);
        }
    }
    packed_ = packed;
}

} // namespace orchard::core
