#include "monitor/printing.hpp"
#include "json/json.hpp"

#include <wire/reason.hpp>

#include <fmt/core.h>

#include <cmath>
#include <span>

namespace orchard::cli {
namespace {

namespace pcf = wire::pcf;
using pcf::Unit;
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

std::string withUnit(std::int64_t value, Unit unit, double seconds) {
    const auto number = static_cast<double>(value);
    switch (unit) {
    case Unit::Percent:
        return fmt::format("{:.2f}%", number / 100);
    case Unit::Hundredths:
        return fmt::format("{:.2f}", number / 100);
    case Unit::Megabytes:
        return fmt::format("{}MB", value);
    case Unit::Microseconds:
        return fmt::format("{} uSec", value);
    default:
        const bool hasRate = unit == Unit::Delta && seconds > 0 && number / seconds >= 0.5;
        return hasRate ? fmt::format("{} {:.0f}/sec", value, std::round(number / seconds)) : std::to_string(value);
    }
}

/// When the message was put, as in 2026-01-31T12:00:00.250Z.
std::string putTimeOf(const jms::Message& message) {
    std::string digits = message.getStringProperty("JMS_IBM_PutDate").value_or("") +
                         message.getStringProperty("JMS_IBM_PutTime").value_or("");
    digits.resize(16, '0');
    std::string time = "####-##-##T##:##:##.##0Z";
    for (const char digit : digits) {
        time[time.find('#')] = digit >= '0' && digit <= '9' ? digit : '0';
    }
    return time;
}

} // namespace

std::string printFigures(const jms::Message& publication, const MonitorFeed& feed, bool json) {
    const pcf::Message message = pcfOf(publication);
    const double seconds =
        static_cast<double>(valueOf<std::int64_t>(message.parameters, pcf::id::monitorInterval)) / 1e6;
    const std::string queue = valueOf<std::string>(message.parameters, pcf::id::queueName);
    const std::string margin = queue.empty() ? "" : fmt::format("{:<48} ", queue);
    NamedValues figures;
    std::vector<std::string> lines;
    for (const auto& [id, element] : feed.elements) {
        if (const auto* value = message.find<std::int64_t>(id)) {
            const bool isScaled = element.unit == Unit::Percent || element.unit == Unit::Hundredths;
            figures.emplace_back(element.description,
                                 isScaled ? jms::Value{static_cast<double>(*value) / 100} : *value);
            lines.push_back(
                fmt::format("{}{} {}", margin, element.description, withUnit(*value, element.unit, seconds)));
        }
    }
    if (!json) {
        return fmt::format("Publication received PutDate:{} PutTime:{} Interval:{:.3f} seconds\n{}\n",
                           publication.getStringProperty("JMS_IBM_PutDate").value_or(""),
                           publication.getStringProperty("JMS_IBM_PutTime").value_or(""), seconds,
                           api::joined(lines, "\n"));
    }
    NamedValues members{{"time", putTimeOf(publication)},
                        {"queueManager", valueOf<std::string>(message.parameters, pcf::id::queueManagerName)},
                        {"class", feed.className},
                        {"type", feed.typeName}};
    if (!queue.empty()) {
        members.emplace_back("queue", queue);
    }
    members.emplace_back("interval", std::round(seconds * 1000) / 1000);
    return toJson(members, "figures", figures);
}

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
    addParameters(values, event.parameters);
    if (json) {
        values.insert(values.begin(), {{"time", putTimeOf(message)}, {"reason", event.reason}, {"event", name}});
        return toJson(values);
    }
    std::string line = fmt::format("{} {} {}", putTimeOf(message), event.reason, name);
    for (const auto& [key, value] : values) {
        line += fmt::format(" {}={}", key, toJson(value)); // Quoting keeps a newline in a text from starting a line.
    }
    return line;
}

} // namespace orchard::cli
