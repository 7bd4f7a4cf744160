#include "admin/escape.hpp"

#include "core/base/refusal.hpp"

namespace orchard::admin {
namespace {

namespace pcf = wire::pcf;

/// Orchard's own parameters, far from MQ's numbers. A field's id is the first one plus its type.
constexpr std::int32_t wantsFields = 0x4F520000, recordText = 0x4F520001, firstField = 0x4F520010;
constexpr std::int32_t lastField = firstField + static_cast<std::int32_t>(FieldType::Flag);

/// Leaves room for the headers within the least MAXMSGL that a queue manager can have.
constexpr std::size_t responseLength = 30000;
constexpr std::size_t parameterOverhead = 24;
constexpr std::int32_t completionFailed = 2;

pcf::Message& addEmptyResponse(std::vector<pcf::Message>& responses) {
    return responses.emplace_back(pcf::Message{.type = pcf::type::response,
                                               .command = pcf::escape,
                                               .sequence = static_cast<std::int32_t>(responses.size() + 1),
                                               .last = false,
                                               .parameters = {{pcf::escapeType, pcf::mqsc}}});
}

/// Cuts between lines. As with MQ, a response's text has no final newline.
std::vector<pcf::Message> textResponses(std::string_view text) {
    std::vector<pcf::Message> responses;
    do {
        std::size_t end = text.rfind('\n', responseLength);
        end = end != std::string_view::npos ? end : std::min(text.find('\n'), text.size());
        addEmptyResponse(responses).parameters.push_back({pcf::escapeText, std::string(text.substr(0, end))});
        text.remove_prefix(std::min(end + 1, text.size()));
    } while (!text.empty());
    return responses;
}

std::vector<pcf::Message> fieldResponses(const Reply& reply) {
    std::vector<pcf::Message> responses;
    addEmptyResponse(responses);
    std::size_t used = 0;
    const auto add = [&](std::int32_t id, std::string text) {
        const std::size_t size = text.size() + parameterOverhead;
        if (used > 0 && used + size > responseLength) {
            addEmptyResponse(responses);
            used = 0;
        }
        used += size;
        responses.back().parameters.push_back({id, std::move(text)});
    };
    for (const Record& record : reply.records) {
        add(recordText, record.text);
        for (const Field& field : record.fields) {
            add(firstField + static_cast<std::int32_t>(field.type), field.name + '=' + field.value);
        }
    }
    return responses;
}

} // namespace

pcf::Message toRequest(const Escape& escape) {
    pcf::Message request{.command = pcf::escape,
                         .parameters = {{pcf::escapeType, pcf::mqsc}, {pcf::escapeText, escape.command}}};
    if (escape.form == ReplyForm::Fields) {
        request.parameters.push_back({wantsFields, 1});
    }
    return request;
}

Escape fromRequest(const pcf::Message& request) {
    const auto* type = request.find<std::int32_t>(pcf::escapeType);
    const auto* text = request.find<std::string>(pcf::escapeText);
    if (type == nullptr || *type != pcf::mqsc || text == nullptr) {
        throw core::Refusal(wire::Reason::CommandFailed, "An escape command needs the escape type MQSC and a text");
    }
    // Programs in C pad their strings with zeros.
    return {text->substr(0, text->find_last_not_of('\0') + 1),
            request.find<std::int32_t>(wantsFields) != nullptr ? ReplyForm::Fields : ReplyForm::Text};
}

std::vector<pcf::Message> toResponses(const Reply& reply, ReplyForm form) {
    std::vector<pcf::Message> responses = form == ReplyForm::Text ? textResponses(reply.text()) : fieldResponses(reply);
    for (pcf::Message& response : responses) {
        response.completion = reply.succeeded() ? 0 : completionFailed;
        response.reason = static_cast<std::int32_t>(reply.reason);
    }
    responses.back().last = true;
    return responses;
}

void addResponse(Reply& reply, const pcf::Message& response) {
    if (reply.succeeded()) {
        reply.reason = static_cast<wire::Reason>(response.reason);
    }
    for (const pcf::Parameter& parameter : response.parameters) {
        const auto* text = std::get_if<std::string>(&parameter.value);
        if (text == nullptr) {
            continue;
        }
        if (parameter.id == pcf::escapeText || parameter.id == recordText) {
            reply.records.push_back({*text, {}});
        } else if (parameter.id >= firstField && parameter.id <= lastField && !reply.records.empty()) {
            const std::size_t equals = text->find('=');
            reply.records.back().fields.push_back(
                {text->substr(0, equals), text->substr(equals + 1), static_cast<FieldType>(parameter.id - firstField)});
        }
    }
}

} // namespace orchard::admin
