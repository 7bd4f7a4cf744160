#include "language/parser.hpp"

#include "admin/language.hpp"
#include "core/base/limits.hpp"
#include "language/values.hpp"
#include "messages.hpp"

#include <algorithm>

namespace orchard::admin {
namespace {

using core::ValueType;

[[noreturn]] void refuseCommand(const std::vector<Parameter>& command) {
    constexpr SyntaxError::Kind kind = SyntaxError::UnknownCommand;
    const std::string verb(command.empty() ? "" : spelledOut(Position::Verb, command[0].keyword));
    const std::vector<std::string> objects = objectsOf(verb);
    const std::size_t verbEnd = command.empty() ? 0 : command[0].keywordEnd;
    if (verb.starts_with('#') || verb.starts_with("//")) {
        throw SyntaxError(verbEnd, "A comment starts with * in the first column.", kind);
    }
    if (objects.empty()) {
        throw SyntaxError(verbEnd,
                          fmt::format("{} is not a command.{} The commands are {} and END. To go on with a command on "
                                      "the next line, end the line with +.",
                                      api::quote(verb), suggestion(verb, allVerbs()), api::joined(allVerbs(), ", ")),
                          kind);
    }
    const std::string choice = fmt::format("{} takes one of {}.", verb, api::joined(objects, ", "));
    if (command.size() < 2) {
        throw SyntaxError(verbEnd, choice, kind);
    }
    const std::string& object = command[1].keyword;
    throw SyntaxError(
        command[1].keywordEnd,
        fmt::format("{} does not go with {}.{} {}", api::quote(object), verb, suggestion(object, objects), choice),
        kind);
}

std::optional<std::string> parseName(const Form& form, const Parameter& object) {
    if (object.values.empty()) {
        if (form.naming != Naming::None && !form.nameIsOptional) {
            throw SyntaxError(object.end, form.title + " needs a name in parentheses.");
        }
        return std::nullopt;
    }
    if (form.naming == Naming::None) {
        throw SyntaxError(object.end, form.title + " takes no name.");
    }
    if (form.naming == Naming::Text) {
        return canonicalValue(object, {ValueType::Text, 0, core::limits::topicLength});
    }
    Parameter stem = object;
    const bool isGeneric = form.naming == Naming::Generic && stem.values.back().ends_with('*');
    if (isGeneric) {
        stem.values.back().pop_back();
    }
    const std::string name = canonicalValue(stem, {ValueType::Name, 0, form.object() == "CHANNEL" ? 20 : 48});
    if (name.empty() && !isGeneric) {
        throw SyntaxError(object.end, "The name may not be blank.", SyntaxError::Value);
    }
    return isGeneric ? name + '*' : name;
}

/// Sorts the parameters after the object type into a request.
class ParameterReader {
public:
    explicit ParameterReader(Request& request) : request_(request), form_(*request.form) {}

    void read(Parameter parameter) {
        parameter.keyword = std::string(spelledOut(Position::Parameter, parameter.keyword));
        if (!readDisplayed(parameter) && !readOption(parameter) && !readAttribute(parameter)) {
            refuseKeyword(parameter);
        }
    }

private:
    bool readDisplayed(const Parameter& parameter) {
        if (form_.headings.empty()) {
            return false;
        }
        if (parameter.keyword == "WHERE") {
            requireFirst(!request_.where, parameter);
            request_.where.emplace(parameter, form_.headings);
        } else if (parameter.keyword == "ALL" && parameter.values.empty()) {
            request_.wantsAll = true;
        } else if (isHeading(parameter.keyword) && parameter.values.empty()) {
            request_.wanted.insert(parameter.keyword);
        } else {
            return false;
        }
        return true;
    }

    bool readOption(const Parameter& parameter) {
        return std::ranges::any_of(form_.options, [&](const Option& option) {
            return store(request_.options, option.name, parameter, option);
        });
    }

    bool readAttribute(const Parameter& parameter) {
        return form_.sets && std::ranges::any_of(core::attributesOf(*form_.sets), [&](const core::Attribute* row) {
                   return row->access != core::Access::ReadOnly &&
                          store(request_.attributes, row->id, parameter, {row->name(), row->domain, true});
               });
    }

    /// False if the parameter is another one.
    static bool store(auto& values, auto key, const Parameter& parameter, const Option& expected) {
        const auto& [name, domain, negatable] = expected;
        const bool isFlag = domain.type == ValueType::Flag;
        const bool isNegated = isFlag && negatable && parameter.keyword == "NO" + std::string(name);
        if (parameter.keyword != name && !isNegated) {
            return false;
        }
        if (isFlag && !parameter.values.empty()) {
            throw SyntaxError(parameter.end, fmt::format("{} takes no value. Write {}{}.", parameter.keyword, name,
                                                         negatable ? " or NO" + std::string(name) : ""));
        }
        std::string value = !isFlag ? canonicalValue(parameter, domain) : isNegated ? "NO" : "YES";
        requireFirst(values.emplace(key, std::move(value)).second, parameter);
        return true;
    }

    static void requireFirst(bool isFirst, const Parameter& parameter) {
        if (!isFirst) {
            throw SyntaxError(parameter.end, parameter.keyword + " repeats or contradicts an earlier parameter.");
        }
    }

    bool isHeading(std::string_view name) const {
        return std::ranges::find(form_.headings, name, &Heading::name) != form_.headings.end();
    }

    [[noreturn]] void refuseKeyword(const Parameter& parameter) const {
        const std::string& keyword = parameter.keyword;
        if (isHeading(keyword)) {
            throw SyntaxError(parameter.end, fmt::format("Name {} alone to see it, or filter with WHERE({} EQ value).",
                                                         keyword, keyword));
        }
        if (form_.sets && core::findAttribute(*form_.sets, keyword) != nullptr) {
            throw SyntaxError(parameter.keywordEnd,
                              keyword + " is set by the queue manager, and can only be displayed.");
        }
        if (keyword == "+" || keyword == "-") {
            throw SyntaxError(parameter.keywordEnd,
                              keyword + " continues a command only as the last thing on its line.");
        }
        const std::vector<std::string> names = namesOf(keywordsOf(form_));
        std::string hint = suggestion(keyword, names);
        if (hint.empty() && !names.empty()) {
            hint = fmt::format(" It takes {}.", api::joined(names, ", "));
        }
        throw SyntaxError(parameter.keywordEnd,
                          fmt::format("{} has no parameter {}.{}", form_.title, api::quote(keyword), hint));
    }

    Request& request_;
    const Form& form_;
};

} // namespace

Request parse(std::string_view command) {
    const std::vector<Parameter> parameters = lex(command);
    Request request{.form = findForm(parameters)};
    if (request.form == nullptr) {
        refuseCommand(parameters);
    }
    const Form& form = *request.form;
    if (!parameters[0].values.empty()) {
        throw SyntaxError(parameters[0].end, std::string(form.verb()) + " takes no value.");
    }
    if (!form.run) {
        return request;
    }
    request.name = parseName(form, parameters[1]);
    ParameterReader reader(request);
    std::for_each(parameters.begin() + 2, parameters.end(), [&](const Parameter& next) { reader.read(next); });
    for (const std::string_view name : form.required) {
        const std::optional<Attr> id = core::attributeNamed(name);
        if (!request.options.contains(name) && !(id && request.attributes.contains(*id))) {
            throw SyntaxError(command.size(), fmt::format("{} needs {}.", form.title, name));
        }
    }
    if (form.nameIsOptional && !request.name && form.naming == Naming::Text && !request.options.contains("SUBID")) {
        throw SyntaxError(parameters[1].end, form.title + " needs a name in parentheses, or SUBID.");
    }
    return request;
}

Reply checkSyntax(std::string_view command) try {
    parse(command);
    return {};
} catch (const SyntaxError& error) {
    return failure(error, command);
}

} // namespace orchard::admin
