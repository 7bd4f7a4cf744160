#include "folder_values.hpp"

namespace orchard::match {
namespace {

/// Makes the list with `fill` unless that was done before, and finds the last value with this key.
template <class Key, class Mapped>
const Mapped* findIn(std::optional<std::vector<std::pair<Key, Mapped>>>& list, const Key& key, auto fill) {
    constexpr auto keyOf = &std::pair<Key, Mapped>::first;
    if (!list) {
        try {
            fill(list.emplace());
        } catch (const wire::WireError&) {
            list->clear();
        }
        if (!std::ranges::is_sorted(*list, {}, keyOf)) {
            std::ranges::stable_sort(*list, {}, keyOf);
        }
    }
    const auto behind = std::ranges::upper_bound(*list, key, {}, keyOf);
    return behind != list->begin() && std::prev(behind)->first == key ? &std::prev(behind)->second : nullptr;
}

} // namespace

void FolderValues::forEachElement(bool ofUser, auto visit) {
    wire::Folders folders = folders_;
    while (const std::optional<std::string_view> folder = folders.next()) {
        if (ofUser && (folder->starts_with("<mcd>") || folder->starts_with("<jms>"))) {
            continue;
        }
        wire::FolderReader reader(*folder);
        if ((reader.name() == "usr") != ofUser) {
            continue;
        }
        while (const std::optional<wire::Element> element = reader.next()) {
            std::string_view name = element->name;
            if (!element->group.empty()) {
                name = joinedNames_.emplace_front(std::string(element->group).append(1, '.').append(name));
            }
            visit(reader.name(), name, *element);
        }
    }
}

const wire::FolderValue* FolderValues::property(std::string_view name) {
    return findIn(properties_, name, [this](auto& list) {
        forEachElement(true, [&list](std::string_view, std::string_view each, const wire::Element& element) {
            list.emplace_back(each, element.value());
        });
    });
}

const wire::Element* FolderValues::element(std::string_view folder, std::string_view name) {
    return findIn(elements_, Path(folder, name), [this](auto& list) {
        forEachElement(false, [&list](std::string_view itsFolder, std::string_view each, const wire::Element& element) {
            list.emplace_back(Path(itsFolder, each), element);
        });
    });
}

} // namespace orchard::match
