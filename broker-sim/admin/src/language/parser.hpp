#pragma once

#include "language/condition.hpp"

#include <map>
#include <set>

namespace orchard::admin {

/// A well-formed command. Values are in the canonical form of core::Definition.
struct Request {

    const Form* form = nullptr;
    std::optional<std::string> name;
    std::map<Attr, std::string> attributes;
    std::map<std::string, std::string, std::less<>> options;
    /// For DISPLAY.
    std::set<std::string, std::less<>> wanted;
    bool wantsAll = false;
    std::optional<Condition> where;

    std::string_view option(std::string_view keyword, std::string_view otherwise = {}) const {
        const auto found = options.find(keyword);
        return found == options.end() ? otherwise : found->second;
    }
    std::string_view attribute(Attr id) const {
        const auto found = attributes.find(id);
        return found == attributes.end() ? std::string_view() : found->second;
    }
    bool says(std::string_view keyword) const { return option(keyword) == "YES"; }
    bool isGeneric() const { return name && name->ends_with('*'); }
};

/// Throws SyntaxError.
Request parse(std::string_view command);

} // namespace orchard::admin
