#include "names.hpp"

#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jndi/exceptions.hpp>

#include <algorithm>

namespace orchard::jndi {

std::string joinName(std::string_view context, std::string_view name) {
    if (context.size() + name.size() > maxNameLength) {
        throw InvalidNameException{
            fmt::format("the name {} is longer than the limit of {} bytes", api::quote(name), maxNameLength)};
    }
    const auto isControl = [](char c) { return static_cast<unsigned char>(c) < ' '; };
    std::string full{context};
    for (const std::string& level : api::split(name, "/")) {
        if (std::ranges::any_of(level, isControl) || !api::isValidUtf8(level)) {
            throw InvalidNameException{
                fmt::format("the name {} has a control character or is not UTF-8", api::quote(name))};
        }
        full.append(full.empty() ? "" : "/").append(level);
    }
    if (static_cast<std::size_t>(std::ranges::count(full, '/')) >= maxNameLevels) {
        throw InvalidNameException{
            fmt::format("the name {} has more than the limit of {} levels", api::quote(full), maxNameLevels)};
    }
    return full;
}

std::string parentName(std::string_view name) {
    const auto slash = name.rfind('/');
    return std::string{name.substr(0, slash == std::string_view::npos ? 0 : slash)};
}

std::optional<std::string> relativeName(std::string_view context, std::string_view name) {
    if (context.empty()) {
        return name.empty() ? std::nullopt : std::optional{std::string{name}};
    }
    if (name.size() > context.size() && name.starts_with(context) && name[context.size()] == '/') {
        return std::string{name.substr(context.size() + 1)};
    }
    return std::nullopt;
}

const TypeName* findType(std::string_view name) {
    const auto* type = std::ranges::find_if(typeNames, [word = api::trimmed(name)](const TypeName& row) {
        return api::equalsIgnoringCase(row.name, word) || api::equalsIgnoringCase(row.shortName, word);
    });
    return type == std::end(typeNames) ? nullptr : type;
}

const TypeName& plainType(api::ObjectKind kind) {
    return *std::ranges::find(typeNames, kind, &TypeName::kind);
}

api::Property nameProperty(api::ObjectKind destinationKind) {
    return destinationKind == api::ObjectKind::Queue ? api::Property::Queue : api::Property::Topic;
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates) {
    const std::string close = api::nearest(word, candidates);
    return close.empty() ? "" : fmt::format("; did you mean {}?", api::quote(close));
}

} // namespace orchard::jndi
