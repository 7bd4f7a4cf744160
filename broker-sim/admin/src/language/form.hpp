#pragma once

#include "admin/lexer.hpp"
#include "admin/reply.hpp"
#include "core/objects/attributes.hpp"

#include <functional>
#include <optional>

namespace orchard::admin {

struct Job;

/// What stands in parentheses after the object type.
enum class Naming {
    None,
    Object,  ///< an object name
    Generic, ///< the same, or its start and `*`
    Text,    ///< anything
};

/// A parameter of a command that is not an attribute of the object. A flag is given by its name alone.
struct Option {
    std::string_view name;
    core::Domain domain;
    /// Whether the flag may also be written with NO in front.
    bool negatable = false;
};

/// Something that a DISPLAY command can show and filter by.
struct Heading {
    std::string_view name;
    core::Domain domain;
    /// Shown whatever is asked for.
    bool isKey = false;
};

/// Chooses among the forms of a command: it holds when the parameter has one of the blank-separated values.
struct When {
    /// Empty if it always holds.
    std::string_view parameter;
    std::string_view values;
};

/// One command of the language. Parsing, completion and the reference page follow from it.
struct Form {
    /// The verb and the object type, as in "DISPLAY QSTATUS".
    std::string title;
    Naming naming = Naming::Object;
    bool nameIsOptional = false;
    When when;
    /// It sets attributes of this kind of object.
    std::optional<core::ObjectKind> sets;
    std::vector<Option> options;
    std::vector<std::string_view> required;
    /// With these it also takes ALL and WHERE.
    std::vector<Heading> headings;
    /// Throws core::Refusal. A form without it is refused as not yet supported, whatever its parameters.
    std::function<Reply(const Job&)> run;

    std::string_view verb() const { return std::string_view(title).substr(0, title.find(' ')); }
    std::string_view object() const { return std::string_view(title).substr(title.find(' ') + 1); }
};

/// A command uses the first form that applies to it.
const std::vector<Form>& allForms();

enum class Position { Verb, Object, Parameter };
struct Synonym {
    Position position;
    std::string_view word;
    std::string_view meaning;
};
std::span<const Synonym> synonyms();
/// The full word that a synonym stands for; any other word as it is.
std::string_view spelledOut(Position position, std::string_view word);

std::vector<std::string> allVerbs();
std::vector<std::string> objectsOf(std::string_view verb);
/// Null if the command has no such verb and object type.
const Form* findForm(const std::vector<Parameter>& command);

/// A keyword that a form takes after its object type.
struct Keyword {
    std::string name;
    /// Null if it stands alone.
    const core::Domain* domain = nullptr;
};
std::vector<Keyword> keywordsOf(const Form& form);

/// Of headings or keywords.
std::vector<std::string> namesOf(const auto& items) {
    std::vector<std::string> names;
    for (const auto& item : items) {
        names.emplace_back(item.name);
    }
    return names;
}

} // namespace orchard::admin
