#include "pcf/responses.hpp"

#include "wire/pcf_ids.hpp"

#include <fmt/core.h>
#include <numeric>

namespace orchard::admin {
namespace {

wire::pcf::Message responseWith(wire::pcf::Group parameters, wire::Reason reason = wire::Reason::None) {
    return {.type = wire::pcf::type::response,
            .last = false,
            .completion = reason == wire::Reason::None ? 0 : 2,
            .reason = static_cast<std::int32_t>(reason),
            .parameters = std::move(parameters)};
}

/// As in MQ, the cause comes first, and then a response that only says that the command has failed.
void addFailure(std::vector<wire::pcf::Message>& responses, wire::Reason reason, const std::string& text) {
    responses.push_back(responseWith({{wire::pcf::id::errorText, text}}, reason));
    if (reason != wire::Reason::CommandFailed) {
        responses.push_back(responseWith({}, wire::Reason::CommandFailed));
    }
}

std::optional<wire::pcf::Parameter> shaped(const Term& term, std::string value, bool isList) {
    if (term.shape == Term::Shape::Time) {
        std::ranges::replace(value, ':', '.');
    } else if (term.shape == Term::Shape::Pair) {
        return term.mq.toPcf(value.empty() ? "-1,-1" : value, true);
    }
    std::optional<wire::pcf::Parameter> parameter = term.mq.toPcf(value, isList);
    if (parameter && term.shape == Term::Shape::Bits) {
        const auto bits = std::get<wire::pcf::Integers>(parameter->value);
        parameter->value = std::reduce(bits.begin(), bits.end(), 0, std::bit_or());
    }
    return parameter;
}

} // namespace

std::optional<wire::pcf::Parameter> PcfResponses::parameterOf(const Field& field) const {
    const bool isList = field.type == FieldType::List;
    if (const auto own = std::ranges::find(command_->headings, field.name, &Term::name);
        own != command_->headings.end()) {
        return shaped(*own, field.value, isList);
    }
    const std::optional<Attr> id = core::attributeNamed(field.name);
    for (core::Kinds left = id ? command_->kinds : 0; left != 0; left &= left - 1) {
        const core::Attribute* row = core::findAttribute(static_cast<core::ObjectKind>(std::countr_zero(left)), *id);
        if (auto parameter = row != nullptr ? row->mq.toPcf(field.value, isList) : std::nullopt) {
            return parameter;
        }
    }
    return std::nullopt;
}

wire::pcf::Group PcfResponses::parametersOf(const Record& row) const {
    const auto prefix = std::ranges::find(row.fields, "EXTCONN", &Field::name);
    wire::pcf::Group parameters;
    for (const Field& field : row.fields) {
        // MQSC shows a connection's id in two parts.
        const bool isSecondPart = field.name == "CONN" && prefix != row.fields.end();
        if (auto parameter = parameterOf(isSecondPart ? Field{field.name, prefix->value + field.value} : field)) {
            parameters.push_back(std::move(*parameter));
        }
    }
    return parameters;
}

void PcfResponses::addToLists(const Record& row) {
    constexpr std::size_t mostBytesOfARow = 48 + sizeof(std::int32_t);
    listed_ += mostBytesOfARow;
    for (std::size_t index = 0; index < lists_.size() && listed_ < longest_; ++index) {
        const auto field = std::ranges::find(row.fields, command_->lists[index].name, &Field::name);
        lists_[index].append(lists_[index].empty() ? "" : ",").append(field->value);
    }
}

wire::Reason PcfResponses::reasonOf(const Reply& failure) const {
    using enum wire::Reason;
    const std::string_view number = std::string_view(failure.records.back().text).substr(0, 7);
    if (failure.hasSyntaxError()) {
        const std::string_view text = failure.records.back().text;
        return number == "AMQ8413"                                    ? CfstStringLengthErr
               : number == "AMQ8569"                                  ? FilterError
               : number == "AMQ8425"                                  ? AttrValueError
               : text.find(" has no parameter ") != std::string::npos ? ParmConflict
               : text.find(" needs ") != std::string::npos            ? ParmCountTooSmall
                                                                      : AttrValueError;
    }
    switch (command_ != nullptr ? failure.reason : None) {
    case UnknownObjectName:
        return command_->ifNone;
    case ObjectAlreadyExists:
        return command_->object() == "CHLAUTH" ? ChlauthAlreadyExists : CommandObjectAlreadyExists;
    case SubAlreadyExists:
        return CommandSubAlreadyExists;
    case ObjectInUse:
        return command_->object() == "LISTENER" ? ListenerRunning : ObjectOpen;
    case QTypeError:
    case ObjectTypeError:
        return ObjectWrongType;
    default:
        return number == "AMQ8730" ? ListenerRunning : number == "AMQ8731" ? ListenerStopped : failure.reason;
    }
}

std::vector<wire::pcf::Message> PcfResponses::operator()(const Reply& part, bool isLast) {
    std::vector<wire::pcf::Message> responses;
    lists_.resize(command_ != nullptr ? command_->lists.size() : 0);
    for (const Record& record : part.records) {
        if (record.fields.empty() || command_ == nullptr) {
            continue;
        }
        if (!lists_.empty()) {
            addToLists(record);
        } else if (auto earlier = std::exchange(held_, parametersOf(record))) {
            responses.push_back(responseWith(std::move(*earlier)));
        }
    }
    if (!isLast) {
        return responses;
    }
    if (held_) {
        responses.push_back(responseWith(std::move(*held_)));
    }
    if (listed_ >= longest_) {
        addFailure(responses, wire::Reason::MsgTooBigForQ, "the names do not fit into one message; ask for fewer");
    } else if (!lists_.empty() && (part.succeeded() || part.reason == wire::Reason::UnknownObjectName)) {
        wire::pcf::Group& lists = responses.emplace_back(responseWith({})).parameters;
        for (std::size_t index = 0; index < lists_.size(); ++index) {
            lists.push_back(command_->lists[index].mq.toPcf(lists_[index], true).value());
        }
    } else if (!part.succeeded()) {
        addFailure(responses, reasonOf(part), part.records.back().text);
    } else if (responses.empty()) {
        responses.push_back(responseWith({}));
    }
    return responses;
}

} // namespace orchard::admin
