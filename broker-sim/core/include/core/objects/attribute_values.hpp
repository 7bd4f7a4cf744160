#pragma once

#include "core/objects/attr.hpp"
#include "core/objects/shared_text.hpp"

#include <functional>

namespace orchard::core {

/// Values in the order of their attributes, packed in one block that copies share. Every subscription has two of these.
/// A change to any value ends the views of all.
class AttributeValues {
public:
    using Item = std::pair<Attr, std::string_view>;

    class Iterator {
    public:
        using value_type = Item;
        using difference_type = std::ptrdiff_t;

        Iterator() = default;
        explicit Iterator(const char* place) : place_(place) {}
        Item operator*() const;
        Iterator& operator++();
        Iterator operator++(int) { return std::exchange(*this, ++Iterator(*this)); }
        bool operator==(const Iterator&) const = default;

    private:
        const char* place_ = nullptr;
    };

    AttributeValues() = default;
    AttributeValues(std::initializer_list<Item> items);

    Iterator begin() const { return packed_.empty() ? Iterator() : Iterator(packed_.view().data()); }
    Iterator end() const {
        return packed_.empty() ? Iterator() : Iterator(packed_.view().data() + packed_.view().size());
    }
    std::optional<std::string_view> find(Attr attribute) const;
    std::size_t heapBytes() const { return packed_.heapBytes(); }
    bool isSharedWith(const AttributeValues& other) const { return begin() == other.begin(); }
    bool operator==(const AttributeValues&) const = default;

    void set(Attr attribute, std::string_view value);
    void erase(Attr attribute);
    void eraseIf(const std::function<bool(const Item&)>& isUnwanted);

private:
    SharedText packed_;
};

} // namespace orchard::core
