#include "mapping/addresses.hpp"

namespace orchard::mq {
namespace {

using api::DestinationAccess;
using api::ObjectKind;
using api::Property;

/// Other clients mark nothing, so their temporary destinations are known by the shape of the name.
bool looksTemporary(const api::DestinationData& data) {
    const bool isTopic = data.kind == ObjectKind::Topic;
    const std::size_t digits = data.name.size() - (data.name.find_last_not_of("0123456789abcdefABCDEF") + 1);
    return data.name.starts_with(isTopic ? "TEMP/" : "AMQ.") && digits >= (isTopic ? 32 : 16);
}

bool lacksAnchor(const api::DestinationData& data) {
    return data.kind == ObjectKind::Topic && !data.settings.isSet(Property::BrokerPubQ);
}

/// Gives a topic that names no anchor the default one, so that no factory's applies.
void pinAnchor(api::DestinationData& data) {
    if (lacksAnchor(data)) {
        data.settings.set(Property::BrokerPubQ, data.settings.text(Property::BrokerPubQ));
    }
}

std::optional<jms::Destination> tryToParse(std::string_view uri) try {
    return jms::Destination{uri};
} catch (const jms::JMSException&) {
    return std::nullopt;
}

std::optional<jms::Destination> parse(std::string_view uri, UriMark mark) {
    std::optional<jms::Destination> parsed = tryToParse(uri);
    if (!parsed) { // Another client may write options that this one does not know.
        parsed = tryToParse(uri.substr(0, uri.rfind('?')));
    }
    if (!parsed) {
        return std::nullopt;
    }
    api::DestinationData data = DestinationAccess::data(*parsed);
    data.temporary = mark == UriMark::Temporary || looksTemporary(data);
    if (mark != UriMark::None) {
        pinAnchor(data);
    }
    return DestinationAccess::make(std::move(data));
}

} // namespace

std::string replyUri(const jms::Destination& replyTo, const std::string& factoryAnchor) {
    api::DestinationData data = DestinationAccess::data(replyTo);
    if (lacksAnchor(data) && !factoryAnchor.empty()) {
        data.settings.set(Property::BrokerPubQ, factoryAnchor);
    }
    return DestinationAccess::make(std::move(data)).toString();
}

UriMark replyMark(const jms::Destination& replyTo, const std::string& factoryAnchor) {
    const api::DestinationData& data = DestinationAccess::data(replyTo);
    return data.temporary                               ? UriMark::Temporary
           : lacksAnchor(data) && factoryAnchor.empty() ? UriMark::Absolute
                                                        : UriMark::None;
}

jms::Destination replyQueue(std::string_view name, std::string_view queueManager, bool withoutRfh2) {
    api::DestinationData data{.kind = ObjectKind::Queue, .name = std::string(name)};
    data.temporary = looksTemporary(data);
    if (!queueManager.empty()) {
        data.settings.set(Property::QManager, queueManager);
    }
    if (withoutRfh2) {
        data.settings.set(Property::TargClient, "MQ");
    }
    return DestinationAccess::make(std::move(data));
}

jms::Destination absoluteTopic(std::string topicString) {
    api::DestinationData data{.kind = ObjectKind::Topic, .name = std::move(topicString)};
    data.temporary = looksTemporary(data);
    pinAnchor(data);
    return DestinationAccess::make(std::move(data));
}

const std::optional<jms::Destination>& DestinationCache::find(const std::string& uri, UriMark mark) {
    constexpr std::size_t mostEntries = 1024, longestKept = 512;
    auto found = entries_.find(uri);
    if (found == entries_.end() || found->second.mark != mark) {
        if (entries_.size() >= mostEntries || uri.size() > longestKept) {
            entries_.clear();
        }
        found = entries_.insert_or_assign(uri, Entry{mark, parse(uri, mark)}).first;
    }
    return found->second.destination;
}

} // namespace orchard::mq
