#pragma once

#include "writing/format.hpp"

#include <api/catalogue.hpp>

#include <map>
#include <set>

namespace orchard::jndi {

/// What an importer has read so far, by full name.
struct Imported {
    struct Entry {
        Object object;
        /// `path:line` of its definition.
        std::string where;
    };

    std::map<std::string, Entry> entries;
    std::set<std::string> contexts;
    std::vector<std::string> notes;
};

/// The lines of a text, without their ends, whether those are LF, CRLF or CR.
std::vector<std::string_view> linesOf(std::string_view text);

/// A warning if the value in `settings` is not letter for letter what Java programs use; else empty.
std::string noteOnSpelling(const api::PropertyInfo& property, std::string_view written, const api::Settings& settings);

// Both take decoded text, and throw ConfigurationException.
void runJmsAdminScript(Imported& imported, std::string_view text, const std::string& path);
void readBindingsFile(Imported& imported, std::string_view text, const std::string& path, const std::string& context);

} // namespace orchard::jndi
