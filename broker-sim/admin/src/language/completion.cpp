#include "admin/language.hpp"
#include "language/form.hpp"

#include <api/text.hpp>

#include <algorithm>

namespace orchard::admin {
namespace {

std::vector<std::string> objectWords(const Parameter& verb) {
    std::vector<std::string> words;
    for (const Form& form : allForms()) {
        if (form.run && form.verb() == spelledOut(Position::Verb, verb.keyword)) {
            words.push_back(std::string(form.object()) + (form.naming == Naming::None ? "" : "("));
        }
    }
    return words;
}

std::vector<std::string> keywordWords(const Form& form) {
    std::vector<std::string> words;
    for (const Keyword& keyword : keywordsOf(form)) {
        words.push_back(keyword.name + (keyword.domain != nullptr ? "(" : ""));
    }
    return words;
}

std::vector<std::string> valueWords(const Form& form, std::string_view name) {
    std::vector<std::string> words = name == "WHERE" ? namesOf(form.headings) : std::vector<std::string>();
    for (const Keyword& keyword : keywordsOf(form)) {
        if (keyword.name == name && keyword.domain != nullptr) {
            for (const std::string& value : api::split(keyword.domain->keywords, " ")) {
                words.push_back(value + ')');
            }
        }
    }
    return words;
}

/// Throws SyntaxError.
std::vector<std::string> wordsAfter(std::string_view text) {
    const bool wantsValue = text.ends_with('(');
    const std::vector<Parameter> before = lex(text.substr(0, text.size() - (wantsValue ? 1 : 0)));
    if (const Form* form = findForm(before)) {
        return wantsValue ? valueWords(*form, before.back().keyword) : keywordWords(*form);
    }
    if (wantsValue || before.size() > 1) {
        return {};
    }
    if (before.size() == 1) {
        return objectWords(before.front());
    }
    std::vector<std::string> verbs = allVerbs();
    verbs.emplace_back("END");
    return verbs;
}

} // namespace

std::vector<std::string> completions(std::string_view commandSoFar) {
    const std::size_t start = commandSoFar.find_last_of(" \t,()") + 1;
    const std::string begun = api::upperCased(commandSoFar.substr(start));
    std::vector<std::string> words;
    try {
        words = wordsAfter(api::trimmed(commandSoFar.substr(0, start)));
    } catch (const SyntaxError&) {
        return {}; // As within quotes: no keyword can come here.
    }
    std::erase_if(words, [&](const std::string& word) { return !word.starts_with(begun); });
    std::ranges::sort(words);
    words.erase(std::unique(words.begin(), words.end()), words.end());
    return words;
}

} // namespace orchard::admin
