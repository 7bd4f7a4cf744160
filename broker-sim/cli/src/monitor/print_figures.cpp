#include "monitor/printing.hpp"
#include "json/json.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

#include <cmath>

namespace orchard::cli {
namespace {

namespace pcf = wire::pcf;
using pcf::Unit;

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

std::string textOf(const pcf::Message& message, std::int32_t id) {
    const auto* text = message.find<std::string>(id);
    return text != nullptr ? *text : std::string{};
}

} // namespace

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

std::string printFigures(const jms::Message& publication, const MonitorFeed& feed, bool json) {
    const pcf::Message message = pcfOf(publication);
    const auto* microseconds = message.find<std::int64_t>(pcf::id::monitorInterval);
    const double seconds = microseconds != nullptr ? static_cast<double>(*microseconds) / 1e6 : 0;
    const std::string queue = textOf(message, pcf::id::queueName);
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
                        {"queueManager", textOf(message, pcf::id::queueManagerName)},
                        {"class", feed.className},
                        {"type", feed.typeName}};
    if (!queue.empty()) {
        members.emplace_back("queue", queue);
    }
    members.emplace_back("interval", std::round(seconds * 1000) / 1000);
    return toJson(members, "figures", figures);
}

} // namespace orchard::cli
