#include "monitor/printing.hpp"
#include "json/json.hpp"

#include <wire/reason.hpp>

#include <fmt/core.h>

#include <span>

namespace orchard::cli {
namespace {

namespace pcf = wire::pcf;
using Name = std::pair<std::int32_t, const char*>;

constexpr Name eventNames[] = {{pcf::event::queueManagerActive, "MQRC_Q_MGR_ACTIVE"},
                               {pcf::event::queueManagerNotActive, "MQRC_Q_MGR_NOT_ACTIVE"},
                               {pcf::event::depthHigh, "MQRC_Q_DEPTH_HIGH"},
                               {pcf::event::depthLow, "MQRC_Q_DEPTH_LOW"},
                               {pcf::event::channelStoppedByUser, "MQRC_CHANNEL_STOPPED_BY_USER"},
                               {pcf::event::channelStarted, "MQRC_CHANNEL_STARTED"},
                               {pcf::event::channelStopped, "MQRC_CHANNEL_STOPPED"},
                               {pcf::event::channelTlsError, "MQRC_CHANNEL_SSL_ERROR"},
                               {pcf::event::mqscCommand, "MQRC_COMMAND_MQSC"}};

constexpr Name parameterNames[] = {{pcf::id::queueManagerName, "queueManager"},
                                   {pcf::id::baseObjectName, "queue"},
                                   {pcf::id::queueName, "queue"},
                                   {pcf::id::topicName, "topicObject"},
                                   {pcf::id::topicString, "topic"},
                                   {pcf::id::objectQueueManager, "remoteQueueManager"},
                                   {pcf::id::timeSinceReset, "secondsSinceReset"},
                                   {pcf::id::highDepth, "highDepth"},
                                   {pcf::id::enqueued, "puts"},
                                   {pcf::id::dequeued, "gets"},
                                   {pcf::id::reasonQualifier, "qualifier"},
                                   {pcf::id::openOptions, "options"},
                                   {pcf::id::user, "user"},
                                   {pcf::id::eventUser, "user"},
                                   {pcf::id::applicationType, "applicationType"},
                                   {pcf::id::applicationName, "application"},
                                   {pcf::id::channelName, "channel"},
                                   {pcf::id::connectionName, "address"},
                                   {pcf::id::transmissionQueue, "transmissionQueue"},
                                   {pcf::id::errorText, "cause"},
                                   {pcf::id::mqscText, "mqsc"}};

std::optional<std::string> nameOf(std::span<const Name> names, std::int32_t number) {
    const auto found = std::ranges::find(names, number, &Name::first);
    return found != names.end() ? std::optional<std::string>{found->second} : std::nullopt;
}

void addParameters(NamedValues& values, const pcf::Group& parameters) {
    for (const pcf::Parameter& parameter : parameters) {
        const std::string name = nameOf(parameterNames, parameter.id).value_or(std::to_string(parameter.id));
        if (const auto* group = std::get_if<pcf::Group>(&parameter.value)) {
            addParameters(values, *group);
        } else if (const auto* text = std::get_if<std::string>(&parameter.value)) {
            values.emplace_back(name, *text);
        } else if (const auto* number = std::get_if<std::int32_t>(&parameter.value)) {
            values.emplace_back(name, *number);
        } else if (const auto* wide = std::get_if<std::int64_t>(&parameter.value)) {
            values.emplace_back(name, *wide);
        }
    }
}

} // namespace

std::string printEvent(const jms::Message& message, bool json) {
    pcf::Message event;
    try {
        event = pcfOf(message);
    } catch (const wire::WireError&) {
        event = {};
    }
    if (event.type != pcf::type::event) {
        // It has left the queue, so all of it is shown. It is always JSON, so that its body cannot look like an event.
        return messageToJson(message);
    }
    const std::string described = wire::describe(static_cast<wire::Reason>(event.reason));
    const std::string name = nameOf(eventNames, event.reason).value_or(described.substr(described.find(' ') + 1));
    NamedValues values;
    if (json) {
        values = {{"time", putTimeOf(message)}, {"reason", event.reason}, {"event", name}};
    }
    addParameters(values, event.parameters);
    if (json) {
        return toJson(values);
    }
    std::string line = fmt::format("{} {} {}", putTimeOf(message), event.reason, name);
    for (const auto& [key, value] : values) {
        line += fmt::format(" {}={}", key, toJson(value)); // Quoting keeps a newline in a text from starting a line.
    }
    return line;
}

} // namespace orchard::cli
