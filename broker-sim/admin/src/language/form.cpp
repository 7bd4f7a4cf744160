#include "language/form.hpp"

#include "commands/families.hpp"

#include <algorithm>

namespace orchard::admin {
namespace {

constexpr Synonym synonymTable[] = {
    {Position::Verb, "ALT", "ALTER"},         {Position::Verb, "DEF", "DEFINE"},
    {Position::Verb, "DIS", "DISPLAY"},       {Position::Verb, "REF", "REFRESH"},
    {Position::Verb, "RES", "RESOLVE"},       {Position::Verb, "STA", "START"},
    {Position::Object, "CHL", "CHANNEL"},     {Position::Object, "CHS", "CHSTATUS"},
    {Position::Object, "LSTR", "LISTENER"},   {Position::Object, "NL", "NAMELIST"},
    {Position::Object, "PRO", "PROCESS"},     {Position::Object, "Q", "QUEUE"},
    {Position::Object, "QA", "QALIAS"},       {Position::Object, "QC", "QCLUSTER"},
    {Position::Object, "QL", "QLOCAL"},       {Position::Object, "QM", "QMODEL"},
    {Position::Object, "QR", "QREMOTE"},      {Position::Object, "QS", "QSTATUS"},
    {Position::Object, "SEC", "SECURITY"},    {Position::Object, "TPS", "TPSTATUS"},
    {Position::Parameter, "TARGQ", "TARGET"},
};

std::vector<Form>* makeForms() {
    auto* forms = new std::vector<Form>;
    for (const auto add :
         {addDefiningCommands, addSubscriptionCommands, addDisplayCommands, addTopicStatusCommands,
          addQueueStatusCommands, addConnectionStatusCommands, addTransactionCommands, addControlCommands,
          addChannelCommands, addNetworkCommands, addUserCommands, addAuthorityCommands, addChannelRuleCommands,
          addDumpCommand, addExplainCommands, addUnsupportedCommands}) {
        add(*forms);
    }
    std::ranges::stable_partition(*forms, [](const Form& form) { return !form.when.parameter.empty(); });
    return forms;
}

bool applies(const Form& form, const std::vector<Parameter>& command) {
    return form.when.parameter.empty() || std::ranges::any_of(command, [&](const Parameter& parameter) {
               return parameter.keyword == form.when.parameter && parameter.values.size() == 1 &&
                      isKeywordOf(form.when.values, parameter.values.front());
           });
}

void addKeyword(std::vector<Keyword>& keywords, std::string_view name, const core::Domain& domain, bool negatable) {
    const bool isFlag = domain.type == core::ValueType::Flag;
    keywords.push_back({std::string(name), isFlag ? nullptr : &domain});
    if (isFlag && negatable) {
        keywords.push_back({"NO" + std::string(name)});
    }
}

} // namespace

const std::vector<Form>& allForms() {
    // Never destroyed: an embedded queue manager may still run while the program exits.
    static const std::vector<Form>* const forms = makeForms();
    return *forms;
}

std::span<const Synonym> synonyms() {
    return synonymTable;
}

std::string_view spelledOut(Position position, std::string_view word) {
    for (const Synonym& synonym : synonymTable) {
        if (synonym.position == position && synonym.word == word) {
            return synonym.meaning;
        }
    }
    return word;
}

std::vector<std::string> allVerbs() {
    std::set<std::string> verbs;
    for (const Form& form : allForms()) {
        verbs.emplace(form.verb());
    }
    return {verbs.begin(), verbs.end()};
}

std::vector<std::string> objectsOf(std::string_view verb) {
    std::set<std::string> objects;
    for (const Form& form : allForms()) {
        if (form.verb() == verb) {
            objects.emplace(form.object());
        }
    }
    return {objects.begin(), objects.end()};
}

const Form* findForm(const std::vector<Parameter>& command) {
    if (command.size() < 2) {
        return nullptr;
    }
    const std::string title = fmt::format("{} {}", spelledOut(Position::Verb, command[0].keyword),
                                          spelledOut(Position::Object, command[1].keyword));
    const auto found = std::ranges::find_if(
        allForms(), [&](const Form& form) { return form.title == title && applies(form, command); });
    return found == allForms().end() ? nullptr : &*found;
}

std::vector<Keyword> keywordsOf(const Form& form) {
    static constexpr core::Domain condition;
    std::vector<Keyword> keywords;
    for (const Option& option : form.options) {
        addKeyword(keywords, option.name, option.domain, option.negatable);
    }
    if (form.sets) {
        for (const core::Attribute* attribute : core::attributesOf(*form.sets)) {
            if (attribute->access != core::Access::ReadOnly) {
                addKeyword(keywords, attribute->name(), attribute->domain, true);
            }
        }
    }
    if (!form.headings.empty()) {
        keywords.push_back({"ALL"});
        keywords.push_back({"WHERE", &condition});
    }
    for (const Heading& heading : form.headings) {
        keywords.push_back({std::string(heading.name)});
    }
    return keywords;
}

} // namespace orchard::admin
