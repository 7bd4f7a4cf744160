#pragma once

#include <orchard/jndi/exceptions.hpp>

#include <vector>

/// What `orchard directory` does. No output holds a password or anything read through `${file:...}`.
namespace orchard::jndi {

/// What a tool found. The wording of its lines is for people, and may change.
struct Report {
    std::string output;
    /// Mistakes, each with its file and line.
    std::vector<std::string> errors;
    /// What is worth knowing but does not stop the directory from working.
    std::vector<std::string> notes;
};

/// Looks up every binding of a directory, or of a base and its overlay, and reads the files that they name.
/// The notes list the properties that have no effect; the output counts the bindings.
ORCHARD_API Report checkDirectory(const std::vector<std::string>& paths);
/// The output is JSON with `like`, overlays and `${...}` resolved.
ORCHARD_API Report showDirectory(const std::vector<std::string>& paths);
/// The output is the JSON for a JMSAdmin script, a .bindings file or a folder of the latter. The notes say what
/// was left out. Throws ConfigurationException.
ORCHARD_API Report importDirectory(const std::string& path);

/// A JSON Schema (draft 2020-12) of a directory file.
ORCHARD_API std::string directorySchema();
/// Every property, as Markdown.
ORCHARD_API std::string propertyReference();

} // namespace orchard::jndi
