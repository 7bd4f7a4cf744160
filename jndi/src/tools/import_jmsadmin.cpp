#include "tools/foreign_properties.hpp"
#include "tools/imported.hpp"

#include <api/catalogue.hpp>
#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jndi/exceptions.hpp>

#include <span>

namespace orchard::jndi {
namespace {

constexpr auto none = std::string_view::npos;

enum class Verb { Define, Alter, Display, Delete, Copy, Move, Change, End };

struct VerbName {
    std::string_view name;
    std::string_view shortName;
    Verb verb;
};

constexpr VerbName verbs[] = {
    {"DEFINE", "DEF", Verb::Define}, {"ALTER", "ALT", Verb::Alter}, {"DISPLAY", "DIS", Verb::Display},
    {"DELETE", "DEL", Verb::Delete}, {"COPY", "CP", Verb::Copy},    {"MOVE", "MV", Verb::Move},
    {"CHANGE", "CHG", Verb::Change}, {"END", "END", Verb::End},
};

/// `KEYWORD` or `KEYWORD(value)`.
struct Token {
    std::string keyword;
    std::optional<std::string> value;
    /// All that stands between the parentheses.
    std::string_view written;
};

[[noreturn]] void fail(const std::string& why) {
    throw jms::IllegalArgumentException{why};
}

bool isComment(std::string_view line) {
    return line.find_first_of("*#/") == 0;
}

/// Takes a value and its closing parenthesis. Parentheses nest, unless the whole value is in quotes.
std::string takeValue(std::string_view& rest, const std::string& keyword) {
    rest = api::trimmed(rest);
    if (const auto end = rest.find_first_of("'\"") == 0 ? rest.find(rest.front(), 1) : none; end != none) {
        if (const std::string_view after = api::trimmed(rest.substr(end + 1)); after.starts_with(')')) {
            const std::string_view value = rest.substr(1, end - 1);
            rest = after.substr(1);
            return std::string{value};
        }
    }
    if (rest.starts_with("\u2018") || rest.starts_with("\u201C")) {
        fail(fmt::format("the value of {} is in curly quotes; remove them", api::quote(keyword)));
    }
    int depth = 1;
    for (std::size_t i = 0; i < rest.size(); ++i) {
        depth += rest[i] == '(' ? 1 : rest[i] == ')' ? -1 : 0;
        if (depth == 0) {
            const std::string_view value = api::trimmed(rest.substr(0, i));
            rest.remove_prefix(i + 1);
            return std::string{value};
        }
    }
    fail(fmt::format("the ( after {} is never closed", api::quote(keyword)));
}

std::vector<Token> tokenize(std::string_view rest) {
    if (!api::isValidUtf8(rest)) {
        fail("this command is not valid UTF-8; save the file as UTF-8");
    }
    std::vector<Token> tokens;
    for (rest = api::trimmed(rest); !rest.empty() && rest != ";"; rest = api::trimmed(rest)) {
        const std::string_view keyword = rest.substr(0, rest.find_first_of(" \t(;\xC2"));
        if (keyword.empty()) {
            fail("expected a keyword, as in DEFINE Q(name) QUEUE(name)");
        }
        Token& token = tokens.emplace_back(Token{api::upperCased(keyword)});
        rest = api::trimmed(rest.substr(keyword.size()));
        if (rest.starts_with('(')) {
            rest.remove_prefix(1);
            const std::string_view before = rest;
            token.value = takeValue(rest, token.keyword);
            token.written = before.substr(0, static_cast<std::size_t>(rest.data() - before.data()) - 1);
        }
    }
    return tokens;
}

Verb verbOf(const Token& token) {
    std::vector<std::string> names;
    for (const VerbName& row : verbs) {
        if (!token.value && (token.keyword == row.name || token.keyword == row.shortName)) {
            return row.verb;
        }
        names.emplace_back(row.name);
    }
    fail(fmt::format("{} is no JMSAdmin command{}", api::quote(token.keyword),
                     token.value ? "; end the line before it with + if it continues that one"
                                 : suggestion(token.keyword, names)));
}

/// Returns notes about properties that were left out or changed.
std::vector<std::string> setProperties(Object& object, std::span<const Token> tokens) {
    std::set<api::Property> seen;
    std::vector<std::string> notes;
    for (const Token& token : tokens) {
        if (const auto remark = token.value ? leaveOut(object.type->kind, token.keyword, *token.value) : std::nullopt) {
            notes.push_back(*remark);
            continue;
        }
        const api::PropertyInfo& property = api::requireProperty(token.keyword, object.type->kind);
        if (!token.value) {
            fail(property.name() + " needs a value in parentheses");
        }
        if (!seen.insert(property.key).second) {
            fail(property.name() + " is given twice");
        }
        if (token.value->empty()) {
            object.settings.clear(property.key);
        } else {
            object.settings.set(property.key, *token.value);
            notes.push_back(noteOnSpelling(property, token.written, object.settings));
        }
    }
    std::erase(notes, "");
    return notes;
}

class Interpreter {
public:
    explicit Interpreter(Imported& imported) : imported_{imported} {}

    /// Returns false after END.
    bool run(std::string_view command, const std::string& where) {
        where_ = where;
        try {
            const std::vector<Token> tokens = tokenize(command);
            const Verb verb = tokens.empty() ? Verb::Display : verbOf(tokens.front());
            if (verb != Verb::End && verb != Verb::Display) {
                execute(verb, std::span{tokens}.subspan(1));
            }
            return verb != Verb::End;
        } catch (const jms::JMSException& error) {
            throw ConfigurationException{fmt::format("{}: {}", where, error.what())};
        }
    }

private:
    void execute(Verb verb, std::span<const Token> tokens) {
        if (tokens.empty() || !tokens.front().value || tokens.front().value->empty()) {
            fail("the command needs a type and a name, as in Q(name)");
        }
        const std::size_t operands = verb == Verb::Copy || verb == Verb::Move ? 2 : 1;
        const bool isContext = tokens.front().keyword == "CTX";
        const bool takesProperties = !isContext && (verb == Verb::Define || verb == Verb::Alter);
        if (!takesProperties && (tokens.size() != operands || !tokens.back().value)) {
            fail(operands == 2 ? "the command takes two names, as in Q(old) Q(new)"
                               : "the command takes one name only");
        }
        if (isContext) {
            onContext(verb, *tokens.front().value);
            return;
        }
        const TypeName& type = typeOf(tokens.front());
        const std::string name = joinName(context_, *tokens.front().value);
        if (takesProperties) {
            Object& object = verb == Verb::Define ? add(name, {&type}) : existing(name, type);
            for (const std::string& remark : setProperties(object, tokens.subspan(1))) {
                note(fmt::format("{}: {}", api::quote(name), remark));
            }
        } else if (verb == Verb::Change) {
            fail("CHANGE takes CTX(name); ALTER changes an object");
        } else if (verb == Verb::Delete) {
            if (imported_.entries.erase(name) == 0) { // Scripts often begin by deleting their objects.
                note(api::quote(name) + " is deleted before it is defined; that was skipped");
            }
        } else {
            add(joinName(context_, *tokens.back().value), existing(name, type));
            if (verb == Verb::Move) {
                imported_.entries.erase(name);
            }
        }
    }

    void onContext(Verb verb, const std::string& operand) {
        const std::string name = joinName(context_, operand);
        if (verb == Verb::Change &&
            (api::equalsIgnoringCase(operand, "=UP") || api::equalsIgnoringCase(operand, "=INIT"))) {
            context_ = api::equalsIgnoringCase(operand, "=UP") ? parentName(context_) : "";
        } else if (verb == Verb::Change || verb == Verb::Define) {
            // A context that the script enters without defining it was made by an earlier one.
            if (!name.empty()) {
                imported_.contexts.insert(name);
            }
            context_ = verb == Verb::Change ? name : context_;
        } else if (verb == Verb::Delete) {
            const auto below = imported_.entries.lower_bound(name + '/');
            if (below != imported_.entries.end() && relativeName(name, below->first)) {
                fail(fmt::format("the context {} is not empty", api::quote(name)));
            }
            imported_.contexts.erase(name);
        } else {
            fail("a context can only be defined, changed to, displayed or deleted");
        }
    }

    const TypeName& typeOf(const Token& token) {
        const bool isXa = token.keyword.starts_with("XA");
        const TypeName* type = findType(std::string_view{token.keyword}.substr(isXa ? 2 : 0));
        if (type == nullptr) {
            fail(fmt::format("the type {} is not one of CF, QCF, TCF, their XA twins, Q, T and CTX",
                             api::quote(token.keyword)));
        }
        if (isXa) {
            note(api::quote(*token.value) + " becomes a plain factory, because Orchard has no XA");
        }
        return *type;
    }

    Object& add(const std::string& name, Object object) {
        if (name == context_) {
            fail("an object needs a name that is not empty");
        }
        const auto [entry, isNew] = imported_.entries.try_emplace(name, std::move(object), where_);
        if (!isNew) {
            fail(fmt::format("{} is already defined at {}; use ALTER, or DELETE it first", api::quote(name),
                             entry->second.where));
        }
        return entry->second.object;
    }

    Object& existing(const std::string& name, const TypeName& type) {
        const auto entry = imported_.entries.find(name);
        if (entry == imported_.entries.end() || entry->second.object.type->kind != type.kind) {
            fail(fmt::format("the script has defined no {} called {}", api::kindName(type.kind), api::quote(name)));
        }
        return entry->second.object;
    }

    void note(const std::string& text) { imported_.notes.push_back(fmt::format("{}: {}", where_, text)); }

    Imported& imported_;
    std::string context_;
    std::string where_;
};

} // namespace

void runJmsAdminScript(Imported& imported, std::string_view text, const std::string& path) {
    constexpr std::string_view prompt = "InitCtx>";
    Interpreter interpreter{imported};
    std::string command;
    std::string where;
    bool running = true;
    int number = 0;
    for (std::string_view line : linesOf(text)) {
        ++number;
        line = api::trimmed(line);
        line = api::trimmed(line.substr(line.starts_with(prompt) ? prompt.size() : 0));
        if (line.empty() || isComment(line)) {
            continue;
        }
        if (command.empty()) {
            where = fmt::format("{}:{}", path, number);
        }
        if (!running) {
            imported.notes.push_back(where + ": what follows END was left out");
            return;
        }
        const bool continues = line.ends_with('+') || line.ends_with('-');
        command.append(line.substr(0, line.size() - (continues ? 1 : 0)));
        if (!continues) {
            running = interpreter.run(std::exchange(command, {}), where);
        }
    }
    if (!command.empty()) {
        throw ConfigurationException{where + ": the command is continued, but the file ends; is it cut short?"};
    }
}

} // namespace orchard::jndi
