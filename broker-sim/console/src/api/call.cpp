#include "api/call.hpp"

#include <unistd.h>

namespace orchard::console {
namespace {

http::Error badArgument(const char* name, const std::string& what) {
    return {http::BadRequest, fmt::format("the argument {} must be {}", api::quote(name), what)};
}

} // namespace

Json argumentsOf(const http::Request& request) {
    if (request.method != "POST") {
        return request.query;
    }
    // A form on another site cannot send this type.
    if (!api::startsWithIgnoringCase(request.header("CONTENT-TYPE"), "application/json")) {
        throw http::Error(http::UnsupportedMediaType, "the body must be application/json");
    }
    const auto limitNesting = [count = 0](int depth, Json::parse_event_t, const Json&) mutable {
        constexpr int deepest = 2, mostParts = 2000;
        if (depth > deepest || ++count > mostParts) {
            throw http::Error(http::BadRequest, "the body is nested too deeply, or has too many members");
        }
        return true;
    };
    Json arguments = Json::parse(request.body, limitNesting, false);
    if (!arguments.is_object()) {
        throw http::Error(http::BadRequest, "the body is not a JSON object");
    }
    return arguments;
}

std::optional<std::string> Call::optionalText(const char* name) const {
    const auto value = arguments.find(name);
    if (value == arguments.end() || value->is_null()) {
        return std::nullopt;
    }
    if (!value->is_string()) {
        throw badArgument(name, "a string");
    }
    return value->get<std::string>();
}

std::string Call::text(const char* name) const {
    std::optional<std::string> value = optionalText(name);
    if (!value) {
        throw badArgument(name, "given");
    }
    return std::move(*value);
}

std::int64_t Call::number(const char* name, std::int64_t otherwise, std::int64_t most) const {
    const auto value = arguments.find(name);
    if (value == arguments.end()) {
        return otherwise;
    }
    const auto parsed = api::parseInteger(value->is_string() ? value->get<std::string>() : value->dump());
    if (!parsed || *parsed < 0 || *parsed > most) {
        throw badArgument(name, fmt::format("a whole number from 0 to {}", most));
    }
    return *parsed;
}

bool Call::flag(const char* name) const {
    const auto value = arguments.find(name);
    return value != arguments.end() && value->is_boolean() ? value->get<bool>()
                                                           : choice(name, {"false", "true"}) == "true";
}

std::string Call::choice(const char* name, const std::vector<std::string>& choices) const {
    std::string value = optionalText(name).value_or(choices.front());
    if (std::ranges::find(choices, value) == choices.end()) {
        throw badArgument(name, "one of " + api::joined(choices, ", "));
    }
    return value;
}

core::Peer Call::peer() const {
    return {.principal = principal,
            .application = "Orchard console",
            .channel = engine.gateway().channel(),
            .address = fmt::format("{}({})", request.peer.host, request.peer.port),
            .processId = getpid()};
}

} // namespace orchard::console
