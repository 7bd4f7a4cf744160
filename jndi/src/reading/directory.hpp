#pragma once

#include "names.hpp"

#include <api/json.hpp>
#include <api/text_file.hpp>
#include <fmt/core.h>

#include <list>
#include <map>

namespace orchard::jndi {

constexpr std::size_t maxEntries = 100'000;
constexpr int maxLikeDepth = 32;

struct SourceFile {
    /// As it is shown in messages.
    std::string path;
    /// Absolute. Relative file names start here.
    std::string folder;
    api::TextFile content;
    api::Json root;
};

/// A value in a file.
struct Place {
    const SourceFile* file = nullptr;
    const api::Json* json = nullptr;
    /// Null for a file's root.
    const api::Json* parent = nullptr;

    Place member(const api::Json& child) const { return {file, &child, json}; }
    bool isNull() const { return json->type == api::Json::Type::Null; }
    /// `path:line`
    std::string where() const { return fmt::format("{}:{}", file->path, json->line); }
    /// `path:line: 'binding': why`
    std::string message(std::string_view binding, std::string_view why) const;
};

using Values = std::map<api::Property, Place>;

struct Binding {
    std::string name;
    /// Its object in the base, then those in the overlays.
    std::vector<Place> parts;
    int lastLayer = 0;
    /// Null if a mistake keeps it from being known.
    const TypeName* type = nullptr;
    const Binding* like = nullptr;
    bool inheritedFrom = false;
    /// Its own properties, nulls included.
    Values values;

    /// With those that it inherits, and without those that a null removes.
    Values effectiveValues() const;
};

struct Subcontext {
    /// The JSON objects that declare it. It has none if it is only implied by a longer name.
    std::vector<Place> places;
    /// Set if a folder stands for it.
    std::string folder;
};

/// What the files say, merged and checked, with `${...}` not yet read.
struct Directory {
    Directory() = default;
    Directory(const Directory&) = delete; // Its parts point at each other.
    Directory& operator=(const Directory&) = delete;

    /// Its paths, for messages.
    std::string title;
    std::list<SourceFile> files;
    std::map<std::string, Binding, std::less<>> bindings;
    /// The root is always here, under the empty name.
    std::map<std::string, Subcontext, std::less<>> contexts;
    std::vector<std::string> problems;

    /// Records a mistake. Throws ConfigurationException, with all so far, once there are too many to be of use.
    void report(std::string problem);
    /// Throws ConfigurationException if there is a mistake.
    void throwIfProblems() const;
    std::vector<std::string> bindingNames() const;
};

/// A file's content to use instead of what is on disk, so that a change is checked before it is written.
struct PendingFile {
    std::string path;
    /// Nothing if the file is to be deleted.
    std::optional<api::TextFile> content;
};

/// Reads a directory, or a base and its overlays, into an empty `directory`. Mistakes go to its `problems`.
void loadDirectory(Directory& directory, const std::vector<std::string>& paths, const PendingFile* pending = nullptr);

/// Adds the bindings and subcontexts of one file, which lies in `context`. A file that is itself one binding is
/// given the name `ownName`.
void collectNames(Directory& directory, const SourceFile& file, int layer, const std::string& context,
                  const std::string& ownName);
/// Adds a subcontext and those above it.
Subcontext& addSubcontext(Directory& directory, const std::string& name);
/// Works out each binding's type, `like` and properties, once all names are known.
void linkBindings(Directory& directory);

/// Whether it is `$schema` or `$comment`, which the directory ignores.
bool isAnnotation(const api::Json& member);

} // namespace orchard::jndi
