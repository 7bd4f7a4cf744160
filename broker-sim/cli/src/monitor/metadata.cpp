#include "monitor/metadata.hpp"

namespace orchard::cli {
namespace {

namespace pcf = wire::pcf;

pcf::Group readRetained(const jms::Session& session, const std::string& topic) {
    // A retained publication is queued before the subscribe call returns, so there is no need to wait.
    const std::optional<jms::Message> message = session.createConsumer(jms::Topic{topic}).receiveNoWait();
    if (!message) {
        throw std::runtime_error{"the queue manager has retained nothing on '" + topic + "'; its log may say why"};
    }
    return pcfOf(*message).parameters;
}

std::vector<MonitorHeading> headingsOf(const pcf::Group& parameters, std::int32_t nameId) {
    std::vector<MonitorHeading> headings;
    for (const pcf::Parameter& parameter : parameters) {
        if (const auto* group = std::get_if<pcf::Group>(&parameter.value)) {
            headings.push_back({valueOf<std::string>(*group, nameId),
                                valueOf<std::string>(*group, pcf::id::monitorDescription),
                                valueOf<std::string>(*group, pcf::id::topicString),
                                valueOf<std::int32_t>(*group, pcf::id::monitorFlags) == pcf::monitorsObjects});
        }
    }
    return headings;
}

} // namespace

pcf::Message pcfOf(const jms::Message& message) {
    const auto body = message.is<jms::BytesMessage>() ? message.getBody<jms::Bytes>() : jms::Bytes{};
    return pcf::decode({reinterpret_cast<const char*>(body.data()), body.size()});
}

std::vector<MonitorHeading> readClasses(const jms::Session& session) {
    return headingsOf(readRetained(session, pcf::monitorClassesTopic), pcf::id::monitorClassName);
}

std::vector<MonitorHeading> readTypes(const jms::Session& session, const MonitorHeading& monitorClass) {
    return headingsOf(readRetained(session, monitorClass.topic), pcf::id::monitorTypeName);
}

MonitorFeed readFeed(const jms::Session& session, const MonitorHeading& monitorClass, const MonitorHeading& type) {
    const pcf::Group parameters = readRetained(session, type.topic);
    MonitorFeed feed{monitorClass.name, type.name, valueOf<std::string>(parameters, pcf::id::topicString)};
    for (const pcf::Parameter& parameter : parameters) {
        if (const auto* group = std::get_if<pcf::Group>(&parameter.value)) {
            feed.elements[valueOf<std::int32_t>(*group, pcf::id::monitorElement)] = {
                valueOf<std::string>(*group, pcf::id::monitorDescription),
                static_cast<pcf::Unit>(valueOf<std::int32_t>(*group, pcf::id::monitorUnit))};
        }
    }
    return feed;
}

} // namespace orchard::cli
