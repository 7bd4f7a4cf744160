#include <api/catalogue.hpp>
#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

namespace orchard::api {
namespace {

using NameIndex = std::unordered_multimap<std::string, const PropertyInfo*>;

const NameIndex& nameIndex() {
    static const auto* const index = [] {
        auto* names = new NameIndex;
        for (const PropertyInfo& row : catalogue()) {
            for (const std::string_view name : row.names) {
                names->emplace(name, &row);
            }
            if (!row.uriName.empty()) {
                names->emplace(upperCased(row.uriName), &row);
            }
        }
        return names;
    }();
    return *index;
}

std::string advice(std::string_view name, ObjectKind kind) {
    for (const ObjectKind other : {ObjectKind::Factory, ObjectKind::Topic, ObjectKind::Queue}) {
        if (findProperty(name, other) != nullptr) {
            return "it belongs on a " + kindName(other);
        }
    }
    std::vector<std::string> names;
    for (const PropertyInfo& row : catalogue()) {
        if (row.appliesTo(kind)) {
            names.insert(names.end(), row.names.begin(), row.names.end());
        }
    }
    const std::string close = nearest(name, names);
    if (close.empty()) {
        return "docs/reference/properties.md lists the properties";
    }
    const std::string longName = findProperty(close, kind)->name();
    return fmt::format("did you mean {}{}?", close, close == longName ? "" : fmt::format(" ({})", longName));
}

} // namespace

std::string kindName(ObjectKind kind) {
    return kind == ObjectKind::Factory ? "connection factory" : kind == ObjectKind::Queue ? "queue" : "topic";
}

const PropertyInfo* findProperty(std::string_view name, ObjectKind kind) {
    for (auto [row, end] = nameIndex().equal_range(upperCased(trimmed(name))); row != end; ++row) {
        if (row->second->appliesTo(kind)) {
            return row->second;
        }
    }
    return nullptr;
}

const PropertyInfo& requireProperty(std::string_view name, ObjectKind kind) {
    if (const PropertyInfo* row = findProperty(name, kind)) {
        return *row;
    }
    throw jms::IllegalArgumentException{
        fmt::format("a {} has no property {}; {}", kindName(kind), quote(name), advice(trimmed(name), kind))};
}

} // namespace orchard::api
