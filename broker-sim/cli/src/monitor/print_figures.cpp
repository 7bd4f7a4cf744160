#include "monitor/printing.hpp"

#include <api/json.hpp>
#include <api/text.hpp>

#include <QString>

namespace orchard::cli {
namespace {

namespace pcf = wire::pcf;
using api::jsonString;
using pcf::Unit;

std::string decimal(double number, int places) {
    return QString::number(number, 'f', places).toStdString();
}

std::string numberOf(std::int64_t value, Unit unit) {
    return unit == Unit::Percent || unit == Unit::Hundredths ? decimal(static_cast<double>(value) / 100, 2)
                                                             : std::to_string(value);
}

std::string suffixOf(std::int64_t value, Unit unit, double seconds) {
    switch (unit) {
    case Unit::Percent:
        return "%";
    case Unit::Megabytes:
        return "MB";
    case Unit::Microseconds:
        return " uSec";
    case Unit::Delta: {
        const double rate = seconds > 0 ? static_cast<double>(value) / seconds : 0;
        return rate >= 0.5 ? ' ' + decimal(rate, 0) + "/sec" : "";
    }
    default:
        return {};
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
    const std::string margin = queue.empty() ? "" : QString::fromStdString(queue).leftJustified(48).toStdString() + ' ';
    std::vector<std::string> figures;
    for (const auto& [id, element] : feed.elements) {
        if (const auto* value = message.find<std::int64_t>(id)) {
            const std::string number = numberOf(*value, element.unit);
            figures.push_back(json ? jsonString(element.description) + ':' + number
                                   : margin + element.description + ' ' + number +
                                         suffixOf(*value, element.unit, seconds));
        }
    }
    if (!json) {
        return "Publication received PutDate:" + publication.getStringProperty("JMS_IBM_PutDate").value_or("") +
               " PutTime:" + publication.getStringProperty("JMS_IBM_PutTime").value_or("") +
               " Interval:" + decimal(seconds, 3) + " seconds\n" + api::joined(figures, "\n") + '\n';
    }
    return "{\"time\":" + jsonString(putTimeOf(publication)) +
           ",\"queueManager\":" + jsonString(textOf(message, pcf::id::queueManagerName)) +
           ",\"class\":" + jsonString(feed.className) + ",\"type\":" + jsonString(feed.typeName) +
           (queue.empty() ? "" : ",\"queue\":" + jsonString(queue)) + ",\"interval\":" + decimal(seconds, 3) +
           ",\"figures\":{" + api::joined(figures, ",") + "}}";
}

} // namespace orchard::cli
