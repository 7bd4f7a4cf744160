#include "monitor/printing.hpp"
#include "json/json.hpp"

#include <core/objects/attributes.hpp>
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
                               {pcf::event::mqscCommand, "MQRC_COMMAND_MQSC"},
                               {pcf::event::pcfCommand, "MQRC_COMMAND_PCF"},
                               {pcf::event::objectCreated, "MQRC_CONFIG_CREATE_OBJECT"},
                               {pcf::event::objectChanged, "MQRC_CONFIG_CHANGE_OBJECT"},
                               {pcf::event::objectDeleted, "MQRC_CONFIG_DELETE_OBJECT"},
                               {pcf::event::objectRefreshed, "MQRC_CONFIG_REFRESH_OBJECT"}};

constexpr std::pair<pcf::Operation, const char*> callNames[] = {
    {pcf::Operation::Connect, "MQCONNX"}, {pcf::Operation::Disconnect, "MQDISC"}, {pcf::Operation::Open, "MQOPEN"},
    {pcf::Operation::Close, "MQCLOSE"},   {pcf::Operation::Put, "MQPUT"},         {pcf::Operation::Get, "MQGET"},
    {pcf::Operation::Inquire, "MQINQ"},   {pcf::Operation::Set, "MQSET"},         {pcf::Operation::Commit, "MQCMIT"},
    {pcf::Operation::Backout, "MQBACK"},  {pcf::Operation::Subscribe, "MQSUB"}};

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
                                   {pcf::id::mqscText, "mqsc"},
                                   {pcf::id::command, "command"},
                                   {pcf::id::eventOrigin, "origin"},
                                   {pcf::id::eventApplication, "application"},
                                   {pcf::id::objectType, "objectType"},
                                   {pcf::id::subscribeOptions, "options"},
                                   {pcf::id::baseTransmissionQueue, "transmissionQueue"},
                                   {pcf::id::processId, "pid"},
                                   {pcf::id::handle, "handle"},
                                   {pcf::id::objectName, "object"},
                                   {pcf::id::objectString, "topic"},
                                   {pcf::id::messageLength, "length"},
                                   {pcf::id::messageId, "messageId"},
                                   {pcf::id::connectionId, "connection"}};

/// Those that MQ always gives, and that say nothing more to a person.
constexpr std::int32_t unshown[] = {pcf::id::errorNumber,          pcf::id::errorInteger1,
                                    pcf::id::errorInteger2,        pcf::id::errorText2,
                                    pcf::id::errorText3,           pcf::id::eventQueueManager,
                                    pcf::id::eventAccountingToken, pcf::id::eventIdentity,
                                    pcf::id::eventApplicationType, pcf::id::eventApplicationOrigin,
                                    pcf::id::sequenceNumber,       pcf::id::operation,
                                    pcf::id::operationDate,        pcf::id::operationTime,
                                    pcf::id::completion,           pcf::id::reason};

std::optional<std::string> nameOf(std::span<const Name> names, std::int32_t number) {
    const auto found = std::ranges::find(names, number, &Name::first);
    return found != names.end() ? std::optional<std::string>{found->second} : std::nullopt;
}

void addParameters(NamedValues& values, const pcf::Group& parameters) {
    for (const pcf::Parameter& parameter : parameters) {
        const core::Attribute* attribute = core::findSelector(~core::Kinds{0}, parameter.id);
        const bool isTarget = parameter.id == pcf::id::baseObjectName &&
                              pcf::find<std::string>(parameters, pcf::id::queueName) != nullptr;
        const std::optional<std::string> known = isTarget ? "target" : nameOf(parameterNames, parameter.id);
        const auto* text = std::get_if<std::string>(&parameter.value);
        if (std::ranges::count(unshown, parameter.id) > 0 || (known && text != nullptr && text->empty())) {
            continue;
        }
        const std::string name =
            known.value_or(attribute != nullptr ? std::string(attribute->name()) : std::to_string(parameter.id));
        if (const auto* group = std::get_if<pcf::Group>(&parameter.value)) {
            addParameters(values, *group);
        } else if (text != nullptr) {
            values.emplace_back(name, *text);
        } else if (const auto* number = std::get_if<std::int32_t>(&parameter.value)) {
            const std::string word =
                !known && attribute != nullptr ? attribute->mq.valueOf(*number) : std::to_string(*number);
            values.emplace_back(name, word == std::to_string(*number) ? jms::Value{*number} : jms::Value{word});
        } else if (const auto* bytes = std::get_if<pcf::Bytes>(&parameter.value)) {
            values.emplace_back(name, wire::toHex(bytes->bytes));
        } else if (const auto* names = std::get_if<pcf::Strings>(&parameter.value)) {
            values.emplace_back(name, api::joined(*names, ","));
        } else if (const auto* wide = std::get_if<std::int64_t>(&parameter.value)) {
            values.emplace_back(name, *wide);
        }
    }
}

std::string withValues(std::string line, const NamedValues& values) {
    for (const auto& [key, value] : values) {
        line += fmt::format(" {}={}", key, toJson(value)); // Quoting keeps a newline in a text from starting a line.
    }
    return line;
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
    return withValues(fmt::format("{} {} {}", putTimeOf(message), event.reason, name), values);
}

std::vector<std::string> printCalls(const jms::Message& message, bool json) {
    const pcf::Message trace = pcfOf(message);
    pcf::Group head = trace.parameters;
    std::erase_if(head, [json](const pcf::Parameter& each) {
        return json ? each.id == pcf::id::activity
                    : each.id != pcf::id::applicationName && each.id != pcf::id::processId;
    });
    std::vector<std::string> lines;
    for (const pcf::Parameter& parameter : trace.parameters) {
        const auto* call = std::get_if<pcf::Group>(&parameter.value);
        if (call == nullptr) {
            continue;
        }
        const auto operation = valueOf<std::int32_t>(*call, pcf::id::operation);
        const auto* known =
            std::ranges::find(callNames, pcf::Operation{operation}, [](const auto& each) { return each.first; });
        const std::string name = known != std::end(callNames) ? known->second : std::to_string(operation);
        const std::string time = valueOf<std::string>(*call, pcf::id::operationDate) + ' ' +
                                 valueOf<std::string>(*call, pcf::id::operationTime);
        NamedValues values{{"reason", valueOf<std::int32_t>(*call, pcf::id::reason)}};
        addParameters(values, *call);
        addParameters(values, head);
        if (json) {
            values.insert(values.begin(), {{"time", time}, {"call", name}});
        }
        lines.push_back(json ? toJson(values) : withValues(time + ' ' + name, values));
    }
    return lines;
}

} // namespace orchard::cli
