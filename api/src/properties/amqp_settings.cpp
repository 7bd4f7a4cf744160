#include <api/amqp_settings.hpp>
#include <api/catalogue.hpp>
#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace orchard::api {
namespace {

using P = Property;

/// Any other property that acts is refused unless it has its default, so a new one is never ignored.
constexpr std::array mapped{P::Provider,
                            P::HostName,
                            P::Port,
                            P::ConnectionNameList,
                            P::LocalAddress,
                            P::ApplicationName,
                            P::ConnectTimeout,
                            P::SendTimeout,
                            P::ClientReconnectOptions,
                            P::ClientReconnectTimeout,
                            P::UserId,
                            P::Password,
                            P::SslCaFile,
                            P::SslCertFile,
                            P::SslKeyFile,
                            P::SslKeyPassword,
                            P::SslCipherSuite,
                            P::SslPeerName,
                            P::ClientId,
                            P::CloneSupp,
                            P::SendCheckCount,
                            P::AsyncException,
                            P::TempTopicPrefix,
                            P::Description,
                            P::WildcardFormat,
                            P::BrokerPubQ,
                            P::Anchors,
                            P::Queue,
                            P::Topic,
                            P::Expiry,
                            P::PutAsyncAllowed,
                            P::ReadAheadAllowed,
                            P::ReadAheadClosePolicy};

bool isMapped(const PropertyInfo& property, const Settings& settings) {
    switch (property.key) {
    case P::Transport:
        return settings.choice<Transport>(property.key) == Transport::Client;
    case P::QManager:
        return settings.text(property.key).starts_with('*');
    case P::Persistence:
    case P::Priority:
        return settings.number(property.key) != asQueueDefault;
    case P::SubChange:
        return settings.choice<SubChange>(property.key) != SubChange::Update;
    case P::RedeliveryDelay: // AUTO, or no delay of the client's.
        return settings.number(property.key) <= 0;
    case P::Multicast: // DISABLED or ASCF.
        return settings.number(property.key) <= 0;
    case P::MsgBody:
        return settings.choice<MessageBody>(property.key) != MessageBody::Mq;
    default:
        return (property.effect != Effect::Acts && property.effect != Effect::ActsOverTcp) ||
               std::ranges::find(mapped, property.key) != mapped.end() ||
               settings.text(property.key) == property.defaultValue;
    }
}

std::string_view causeOf(Property property) {
    switch (property) {
    case P::Transport:
        return "an AMQP broker is reached over TCP";
    case P::QManager:
    case P::Channel:
    case P::CcdtUrl:
        return "an AMQP broker has no queue manager's name and no channels";
    case P::SubChange:
        return "AMQP cannot change a selector and keep the backlog";
    case P::RedeliveryDelay:
    case P::RedeliveryMaxDelay:
        return "the broker decides that, in Artemis by redelivery-delay and max-redelivery-delay";
    case P::TempModel:
    case P::TempQPrefix:
        return "the broker defines and names temporary queues";
    case P::Persistence:
    case P::Priority:
        return "an AMQP queue has no defaults to take";
    case P::Ccsid:
    case P::Encoding:
        return "AMQP's text is UTF-8 and its numbers are big-endian";
    default:
        return "it belongs to MQ's protocol";
    }
}

} // namespace

std::string whyNotOnAmqp(Property property, const Settings& settings) {
    const PropertyInfo& info = describe(property);
    if (!settings.isSet(property) || isMapped(info, settings)) {
        return {};
    }
    return fmt::format("{} {} cannot be mapped to PROVIDER amqp, because {}: remove it", info.name(),
                       quote(settings.text(property)), causeOf(property));
}

std::map<std::string, std::string> parseAnchors(std::string_view list) {
    std::map<std::string, std::string> anchors;
    for (const std::string& entry : split(list, ",")) {
        const std::size_t equals = std::min(entry.find('='), entry.size());
        const std::string object{trimmed(entry.substr(0, equals))};
        const std::string written{trimmed(entry.substr(std::min(equals + 1, entry.size())))};
        // Either would be a valid topic string, on which publications would be confirmed and reach nobody.
        if (written.find('=', written.find_first_of("; \t\r\n")) != std::string::npos) {
            throw jms::IllegalArgumentException{"put commas between the entries, or write %3D for an = in a string"};
        }
        if (written.starts_with('\'') || written.starts_with('"')) {
            throw jms::IllegalArgumentException{"write the topic strings without quotes"};
        }
        const std::string topic = percentDecoded(written);
        if (object.empty() || topic.empty() || topic.find('\0') != std::string::npos ||
            findInvalidUtf8(topic) != std::string::npos) {
            throw jms::IllegalArgumentException{quote(entry) + " is not OBJECT=topic string"};
        }
        if (!anchors.emplace(object, topic).second) {
            throw jms::IllegalArgumentException{fmt::format("the topic object {} is given twice", quote(object))};
        }
    }
    return anchors;
}

} // namespace orchard::api
