#include "messages/message_json.hpp"
#include "monitor/printing.hpp"

#include <api/json.hpp>
#include <wire/reason.hpp>

#include <span>

namespace orchard::cli {
namespace {

namespace pcf = wire::pcf;
using api::jsonString;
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

/// Texts are quoted in both forms, so that none can pass for a line of its own.
void addParameters(std::string& out, const pcf::Group& parameters, bool json) {
    for (const pcf::Parameter& parameter : parameters) {
        std::string value;
        if (const auto* group = std::get_if<pcf::Group>(&parameter.value)) {
            addParameters(out, *group, json);
        } else if (const auto* text = std::get_if<std::string>(&parameter.value)) {
            value = jsonString(*text);
        } else if (const auto* number = std::get_if<std::int32_t>(&parameter.value)) {
            value = std::to_string(*number);
        } else if (const auto* wide = std::get_if<std::int64_t>(&parameter.value)) {
            value = std::to_string(*wide);
        }
        if (!value.empty()) {
            const std::string name = nameOf(parameterNames, parameter.id).value_or(std::to_string(parameter.id));
            out += json ? ',' + jsonString(name) + ':' : ' ' + name + '=';
            out += value;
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
        // It has been taken, so all of it is shown, but never bare: its body could pass for an event.
        return toJsonLine(message);
    }
    const std::string described = wire::describe(static_cast<wire::Reason>(event.reason));
    const std::string name = nameOf(eventNames, event.reason).value_or(described.substr(described.find(' ') + 1));
    const std::string reason = std::to_string(event.reason);
    std::string out = json ? "{\"time\":" + jsonString(putTimeOf(message)) + ",\"reason\":" + reason +
                                 ",\"event\":" + jsonString(name)
                           : putTimeOf(message) + ' ' + reason + ' ' + name;
    addParameters(out, event.parameters, json);
    return json ? out + '}' : out;
}

} // namespace orchard::cli
