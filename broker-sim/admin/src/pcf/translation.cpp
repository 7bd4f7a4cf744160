#include "pcf/translation.hpp"

#include "commands/object_types.hpp"

#include <fmt/format.h>

namespace orchard::admin {
namespace {

using PcfParameter = wire::pcf::Parameter;
using PcfFilter = wire::pcf::Filter;

constexpr std::int32_t allAttributes = 1009, genericConnectionId = 7007;
constexpr core::MqNumbers comparisons{0, "LT=1 EQ=2 LE=3 GT=4 NE=5 GE=6 LK=18 NL=21 CT=10 EX=13 CTG=26 EXG=29"};

Refusal notTaken(const PcfParameter& parameter) {
    // In the order of the alternatives of a parameter, and then of a filter.
    constexpr std::array reasons{Reason::CfinParmIdError, Reason::CfstParmIdError, Reason::CfinParmIdError,
                                 Reason::CfgrParmIdError, Reason::CfilParmIdError, Reason::CfslParmIdError,
                                 Reason::CfilParmIdError, Reason::CfbsParmIdError, Reason::CfifParmIdError,
                                 Reason::CfsfParmIdError, Reason::CfbfParmIdError};
    const auto* filter = std::get_if<PcfFilter>(&parameter.value);
    return {reasons.at(parameter.value.index() + (filter != nullptr ? filter->value.index() : 0)),
            "the command takes no parameter {} of that type", parameter.id};
}

/// Programs pad their strings with blanks or zeros. In a topic or a subscription's name, blanks count.
std::string unpadded(std::string_view text, std::int32_t id) {
    constexpr std::int32_t topicString = 2094, subscriptionName = 3152, userData = 3159;
    text = text.substr(0, text.find('\0'));
    const bool keepsBlanks = id == topicString || id == subscriptionName || id == userData;
    return std::string(keepsBlanks ? text : text.substr(0, text.find_last_not_of(' ') + 1));
}

/// In the canonical form of core::Definition.
std::vector<std::string> valuesOf(const PcfParameter& parameter, const core::MqNumbers& mq) {
    constexpr std::int32_t unusedPlace = -1;
    const bool isText = !mq.isInteger() && !mq.isBytes();
    std::vector<std::string> values;
    if (const auto* number = std::get_if<std::int32_t>(&parameter.value); number != nullptr && mq.isInteger()) {
        values.push_back(mq.valueOf(*number));
    } else if (const auto* text = std::get_if<std::string>(&parameter.value); text != nullptr && isText) {
        values.push_back(unpadded(*text, parameter.id));
    } else if (const auto* bytes = std::get_if<wire::pcf::Bytes>(&parameter.value); bytes != nullptr && mq.isBytes()) {
        values.push_back(wire::toHex(bytes->bytes));
    } else if (const auto* numbers = std::get_if<wire::pcf::Integers>(&parameter.value);
               numbers != nullptr && mq.isInteger()) {
        for (const std::int32_t each : *numbers) {
            if (each != unusedPlace || mq.valueOf(each) != std::to_string(each)) {
                values.push_back(mq.valueOf(each));
            }
        }
    } else if (const auto* texts = std::get_if<wire::pcf::Strings>(&parameter.value); texts != nullptr && isText) {
        std::ranges::transform(*texts, std::back_inserter(values),
                               [&](const std::string& each) { return unpadded(each, parameter.id); });
    } else {
        throw notTaken(parameter);
    }
    return values.empty() ? std::vector<std::string>(1) : values;
}

const Term* findTerm(const std::vector<Term>& terms, std::int32_t id) {
    const auto found = std::ranges::find(terms, id, [](const Term& term) { return term.mq.selector; });
    return found != terms.end() ? &*found : nullptr;
}

class Translator {
public:
    Translator(const PcfCommand& command, const core::Objects& objects) : command_(command), objects_(objects) {}

    std::string translate(const wire::pcf::Group& parameters) {
        std::set<std::int32_t> seen;
        for (const PcfParameter& parameter : parameters) {
            const bool isFilter = std::holds_alternative<PcfFilter>(parameter.value);
            if (!isFilter && !seen.insert(parameter.id).second) {
                throw Refusal(core::MqNumbers{parameter.id}.isInteger() ? Reason::CfinDuplicateParm
                                                                        : Reason::CfstDuplicateParm,
                              "parameter {} is given twice", parameter.id);
            }
            isFilter ? takeFilter(parameter) : take(parameter);
        }
        std::string text = opening();
        for (const auto& [keyword, values] : given_) {
            std::vector<std::string> items;
            std::ranges::transform(values, std::back_inserter(items),
                                   [](const auto& each) { return admin::quoted(each); });
            text += ' ' + keyword + (values.empty() ? "" : '(' + api::joined(items, ",") + ')');
        }
        return command_.showsRows() ? text + displayed(text) : text;
    }

private:
    void takeFilter(const PcfParameter& parameter) {
        if (command_.selection == 0) {
            throw notTaken(parameter);
        }
        if (std::exchange(filter_, &parameter) != nullptr) {
            throw Refusal(Reason::TooManyFilters, "a command has at most one filter");
        }
    }

    void take(const PcfParameter& parameter) {
        const bool sets = command_.verb() != "DISPLAY" && command_.kinds != 0;
        const core::Attribute* attribute = sets ? core::findSelector(command_.kinds, parameter.id) : nullptr;
        if (parameter.id == genericConnectionId && command_.title == "DISPLAY CONN") {
            const std::string start = valuesOf(parameter, {parameter.id}).front();
            name_ = start.find_first_not_of('0') == std::string::npos ? "*" : start;
        } else if (parameter.id == command_.name && command_.name != 0) {
            name_ = valuesOf(parameter, {parameter.id}).front();
        } else if (parameter.id == command_.selection && command_.selection != 0) {
            selection_ = valuesOf(parameter, {parameter.id});
        } else if (const Term* option = findTerm(command_.options, parameter.id)) {
            takeOption(*option, valuesOf(parameter, option->mq));
        } else if (attribute != nullptr) {
            takeAttribute(parameter, *attribute);
        } else {
            throw notTaken(parameter);
        }
    }

    void takeOption(const Term& option, std::vector<std::string> values) {
        const bool isKeyword = !api::parseInteger(values.front());
        if (option.shape == Term::Shape::Value) {
            given_[std::string(option.name)] = std::move(values);
        } else if (!isKeyword) {
            throw Refusal(Reason::AttrValueError, "{} cannot be {}", option.name, values.front());
        } else if (option.shape == Term::Shape::Flag && values.front() == "YES") {
            given_[std::string(option.name)];
        }
    }

    void takeAttribute(const PcfParameter& parameter, const core::Attribute& attribute) {
        if (attribute.access == core::Access::ReadOnly) {
            throw notTaken(parameter);
        }
        std::vector<std::string> values = valuesOf(parameter, attribute.mq);
        if (attribute.domain.type != core::ValueType::Flag) {
            if (attribute.domain.type == core::ValueType::Text && values.size() > 1) { // a list of exits
                values = {api::joined(values, ",")};
            }
            given_[std::string(attribute.name())] = std::move(values);
        } else if (values.front() == "YES" || values.front() == "NO") {
            given_[(values.front() == "NO" ? "NO" : "") + std::string(attribute.name())];
        } else {
            throw Refusal(Reason::AttrValueError, "{} cannot be {}", attribute.name(), values.front());
        }
    }

    /// Takes it out of the options. Empty if it was not given.
    std::string extract(const std::string& keyword) {
        const auto node = given_.extract(keyword);
        return node ? node.mapped().front() : std::string();
    }

    std::string queueWord() {
        const std::string type = extract("TYPE");
        if (!type.empty() && type != "ALL") {
            if (!isKeywordOf("QLOCAL QMODEL QALIAS QREMOTE", type)) {
                throw Refusal(Reason::AttrValueError, "there is no queue type {}", type);
            }
            return type;
        }
        if (command_.verb() != "DELETE") {
            throw Refusal(Reason::ParmCountTooSmall, "the command needs the type of the queue");
        }
        const Definition* queue = objects_.find(ObjectKind::LocalQueue, name_.value_or(""));
        return std::string(typeOf(queue != nullptr ? queue->kind : ObjectKind::LocalQueue).word);
    }

    /// MQSC names users and groups by the option, and has no bits for the way in which they match.
    void adaptAuthorityOptions() {
        constexpr std::int64_t entitySet = 2, nameExplicit = 16;
        const std::string type = extract("ENTTYPE");
        if (const std::string entity = extract("ENTITY"); !entity.empty()) {
            given_[type == "GROUP" ? type : "PRINCIPAL"] = {entity};
        }
        if (const std::int64_t bits = api::parseInteger(extract("MATCH")).value_or(0);
            (bits & (entitySet | nameExplicit)) != 0) {
            given_["MATCH"] = {(bits & nameExplicit) != 0 ? "EXACT" : "MEMBERSHIP"};
        }
        for (const auto& [keyword, meansAny] : {std::pair("OBJTYPE", "ALL"), std::pair("PROFILE", "")}) {
            if (const auto found = given_.find(keyword); found != given_.end() && found->second.front() == meansAny) {
                given_.erase(found);
            }
        }
    }

    std::string opening() {
        std::string object(command_.object());
        if (object == "QUEUE" && command_.verb() != "DISPLAY") {
            object = queueWord();
        } else if (command_.title == "DELETE CHANNEL" && extract("CHLTYPE") == "CLNTCONN") {
            given_["CHLTABLE"] = {"CLNTTBL"};
        } else if (command_.title == "DISPLAY AUTHREC" || object == "ENTAUTH") {
            adaptAuthorityOptions();
        }
        if (command_.name != 0 && !name_ && !given_.contains("SUBID") && command_.title != "START LISTENER") {
            throw Refusal(Reason::ParmCountTooSmall, "the command needs parameter {}", command_.name);
        }
        return fmt::format("{} {}{}", command_.verb(), object, name_ ? '(' + admin::quoted(*name_) + ')' : "");
    }

    /// Absent unless the form shows such a heading.
    std::optional<Term> headingFor(const Form& form, std::int32_t id) const {
        std::optional<Term> found;
        if (const Term* own = findTerm(command_.headings, id)) {
            found = *own;
        } else if (const core::Attribute* attribute = core::findSelector(command_.kinds, id)) {
            found = {attribute->name(), attribute->mq};
        }
        return found && std::ranges::count(form.headings, found->name, &Heading::name) > 0 ? found : std::nullopt;
    }

    /// The attributes that are wanted, and the filter.
    std::string displayed(const std::string& soFar) const try {
        const Form& form = *findForm(lex(soFar));
        if (form.headings.empty()) {
            return {};
        }
        // One is always named, because a display that names none may show all.
        std::set<std::string_view> wanted{selection_ ? form.headings.front().name : "ALL"};
        for (const std::string& selector : selection_.value_or(std::vector<std::string>())) {
            const auto id = static_cast<std::int32_t>(api::parseInteger(selector).value_or(allAttributes));
            if (id <= 0 || (id > 4000 && !core::MqNumbers{id}.isBytes()) || id > 8000) {
                throw Refusal(Reason::SelectorError, "there is no attribute {}", id);
            }
            // Tools ask for what any MQ has, so one that Orchard lacks is left out of the answer.
            const std::optional<Term> heading = headingFor(form, id);
            wanted.insert(id == allAttributes ? "ALL" : heading ? heading->name : form.headings.front().name);
        }
        return fmt::format(" {}{}", fmt::join(wanted, " "), filter_ != nullptr ? condition(form) : "");
    } catch (const SyntaxError& error) {
        throw Refusal(Reason::AttrValueError, error.what());
    }

    std::string condition(const Form& form) const {
        const auto& filter = std::get<PcfFilter>(filter_->value);
        const std::optional<Term> heading = headingFor(form, filter_->id);
        const bool fits = heading && filter.value.index() == (heading->mq.isInteger() ? 0
                                                              : heading->mq.isBytes() ? 2
                                                                                      : 1);
        if (!fits) {
            throw notTaken(*filter_);
        }
        const std::string comparison = comparisons.valueOf(filter.comparison);
        if (api::parseInteger(comparison)) {
            constexpr std::array reasons{Reason::CfifOperatorError, Reason::CfsfOperatorError,
                                         Reason::CfbfOperatorError};
            throw Refusal(reasons.at(filter.value.index()), "there is no filter operator {}", comparison);
        }
        const PcfParameter operand =
            std::visit([this](const auto& value) { return PcfParameter{filter_->id, value}; }, filter.value);
        std::string value = valuesOf(operand, heading->mq).front();
        if (heading->shape == Term::Shape::Time) {
            std::ranges::replace(value, '.', ':');
        } else if (heading->name == "UNCOM" && value == "NO" && comparison != "EQ" && comparison != "NE") {
            value = "0";
        }
        return fmt::format(" WHERE({} {} {})", heading->name, comparison, admin::quoted(value));
    }

    const PcfCommand& command_;
    const core::Objects& objects_;
    std::optional<std::string> name_;
    /// Options and attributes. A flag has no values.
    std::map<std::string, std::vector<std::string>> given_;
    std::optional<std::vector<std::string>> selection_;
    const PcfParameter* filter_ = nullptr;
};

} // namespace

Translation translate(const wire::pcf::Message& request, const core::Objects& objects) {
    const auto command = std::ranges::find(pcfCommands(), request.command, &PcfCommand::code);
    if (command == pcfCommands().end()) {
        throw Refusal(Reason::CfhCommandError, "Orchard has no PCF command {}", request.command);
    }
    return {&*command, Translator(*command, objects).translate(request.parameters)};
}

} // namespace orchard::admin
