#include "mqsc/reply_json.hpp"

#include <api/json.hpp>
#include <api/text.hpp>

#include <algorithm>

namespace orchard::cli {
namespace {

/// What a client or a script supplied need not be UTF-8.
std::string stringOf(std::string_view text) {
    return api::jsonString(api::findInvalidUtf8(text) == std::string_view::npos ? text : admin::printable(text));
}

std::string arrayOf(const std::vector<std::string>& elements) {
    return '[' + api::joined(elements, ",") + ']';
}

std::string valueOf(const admin::Field& field) {
    if (field.type == admin::FieldType::Flag) {
        return field.value == "YES" ? "true" : "false";
    }
    if (field.type == admin::FieldType::List) {
        std::vector<std::string> items = api::split(field.value, ",");
        std::ranges::transform(items, items.begin(), stringOf);
        return arrayOf(items);
    }
    return field.type == admin::FieldType::Number && api::parseInteger(field.value) ? field.value
                                                                                    : stringOf(field.value);
}

std::string objectOf(const std::vector<admin::Field>& fields) {
    std::vector<std::string> members;
    members.reserve(fields.size());
    for (const admin::Field& field : fields) {
        members.push_back(stringOf(field.name) + ':' + valueOf(field));
    }
    return '{' + api::joined(members, ",") + '}';
}

} // namespace

std::string toJson(std::string_view command, std::size_t line, const admin::Reply& reply) {
    std::vector<std::string> messages;
    std::vector<std::string> objects;
    for (const admin::Record& record : reply.records) {
        if (std::string text = stringOf(record.text); messages.empty() || messages.back() != text) {
            messages.push_back(std::move(text));
        }
        if (!record.fields.empty()) {
            objects.push_back(objectOf(record.fields));
        }
    }
    return "{\"line\":" + std::to_string(line) + ",\"command\":" + stringOf(command) +
           ",\"ok\":" + (reply.succeeded() ? "true" : "false") +
           ",\"reason\":" + std::to_string(static_cast<int>(reply.reason)) + ",\"messages\":" + arrayOf(messages) +
           ",\"objects\":" + arrayOf(objects) + '}';
}

} // namespace orchard::cli
