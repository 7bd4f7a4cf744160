#include "mapping/addresses.hpp"

#include <api/amqp_settings.hpp>
#include <api/catalogue.hpp>
#include <api/text.hpp>
#include <common/errors.hpp>
#include <common/naming.hpp>
#include <match/topic_pattern.hpp>

#include <algorithm>
#include <array>

namespace orchard::amqp {
namespace {

using api::DestinationAccess;
using api::Property;
using common::Reason;

/// `?` starts an address's parameters, and `::` names one of its queues.
constexpr std::string_view special = ".*#?:%";
/// Stands for an empty level. It is free for that, because no topic string holds a NUL.
constexpr std::string_view emptyLevel = "%00";

/// If `text` starts with an escape, the character that it stands for.
std::optional<char> escapeAt(std::string_view text) {
    const auto code = text.size() >= 3 && text[0] == '%' ? api::parseHex(text.substr(1, 2)) : std::nullopt;
    const auto character = static_cast<char>(code.value_or('-'));
    return character == '\0' || special.find(character) != std::string_view::npos ? std::optional{character}
                                                                                  : std::nullopt;
}

std::string escaped(std::string_view level) {
    std::string word{level.empty() ? emptyLevel : ""};
    for (; !level.empty(); level.remove_prefix(1)) {
        if (level[0] == '%' ? escapeAt(level).has_value() : special.find(level[0]) != std::string_view::npos) {
            word += '%';
            api::appendHex(word, static_cast<std::uint8_t>(level[0]));
        } else {
            word += level[0];
        }
    }
    return word;
}

std::string topicOf(std::string_view address) {
    std::string topic;
    while (!address.empty()) {
        const std::optional<char> character = escapeAt(address);
        if (character != '\0') {
            topic += character.value_or(address[0] == '.' ? '/' : address[0]);
        }
        address.remove_prefix(character ? 3 : 1);
    }
    return topic;
}

std::string addressOf(const auto& levels, bool withWildcards) {
    std::vector<std::string> words;
    for (const std::string_view level : levels) {
        words.push_back(withWildcards && level == "#" ? "#" : withWildcards && level == "+" ? "*" : escaped(level));
    }
    return api::joined(words, ".");
}

/// AMQP's wildcards match whole levels, so a character pattern can be mapped only if it ends in the level `*`.
std::string addressOfCharacters(std::string_view topic) {
    if (topic == "*") {
        return "#";
    }
    const bool openEnded = topic.ends_with("/*");
    try {
        const match::TopicPattern stem{topic.substr(0, topic.size() - (openEnded ? 2 : 0)),
                                       match::WildcardScheme::Character};
        if (!stem.hasWildcards()) {
            return (stem.stem().empty() ? std::string{emptyLevel} : addressOf(stem.stem(), false)) +
                   (openEnded ? ".*.#" : "");
        }
    } catch (const match::PatternError& error) {
        common::fail(Reason::TopicStringError, error.what());
    }
    common::fail(Reason::TopicStringError,
                 "WILDCARDFORMAT(CHAR_ONLY) cannot be mapped for {}: an AMQP broker's wildcards stand for "
                 "whole levels, so only a last level * can be used",
                 api::quote(topic));
}

} // namespace

NodeKind kindOf(const jms::Destination& destination) {
    const api::DestinationData& data = DestinationAccess::data(destination);
    return static_cast<NodeKind>((data.kind == api::ObjectKind::Topic ? 1 : 0) + (data.temporary ? 2 : 0));
}

std::string capabilityOf(NodeKind kind) {
    static constexpr std::array names{"queue", "topic", "temporary-queue", "temporary-topic"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string patternOf(std::string address) {
    std::ranges::replace(address, '*', '+');
    return topicOf(address);
}

Addresses::Addresses(const api::Settings& factory)
    : factory_{factory}, anchors_{api::parseAnchors(factory.text(Property::Anchors))} {}

std::string Addresses::anchorString(const jms::Destination& topic) const {
    const std::string object = common::anchorOf(factory_, topic);
    const auto found = anchors_.find(object);
    if (!object.empty() && found == anchors_.end()) {
        common::fail(Reason::UnknownObjectName,
                     "BROKERPUBQ names the topic object {}, and an AMQP broker has none: give its string "
                     "in the factory, as in \"ANCHORS\": \"{}=Price/Fruit\"",
                     object, object);
    }
    return object.empty() ? std::string{} : found->second;
}

std::string Addresses::topicString(const jms::Destination& topic) const {
    const std::string anchor = anchorString(topic);
    const std::string& name = DestinationAccess::data(topic).name;
    if (anchor.empty() && name.empty()) {
        common::fail(Reason::TopicStringError, "the topic has neither a string nor a BROKERPUBQ");
    }
    return anchor + (anchor.empty() || name.empty() ? "" : "/") + name;
}

std::string Addresses::target(const jms::Destination& destination) const {
    if (destination.is<jms::Topic>()) {
        const std::string topic = topicString(destination);
        return addressOf(match::splitLevels(topic), false);
    }
    const std::string& name = DestinationAccess::data(destination).name;
    // Even a refused attach would leave an address that bars every subscription with the same pattern.
    if (name.find_first_of("*#") != std::string::npos) {
        common::fail(Reason::UnknownObjectName, "no queue is named {}: an AMQP broker takes * and # for wildcards",
                     api::quote(name));
    }
    const auto moved = moved_.lock();
    const auto found = moved->find(name);
    return found != moved->end() ? found->second : name;
}

std::string Addresses::source(const jms::Destination& destination, bool characterWildcards) const {
    if (!destination.is<jms::Topic>()) {
        return target(destination);
    }
    const std::string topic = topicString(destination);
    const auto format = common::settingsFor(Property::WildcardFormat, factory_, destination)
                            .choice<api::WildcardFormat>(Property::WildcardFormat);
    return characterWildcards || format == api::WildcardFormat::CharOnly ? addressOfCharacters(topic)
                                                                         : addressOf(match::splitLevels(topic), true);
}

jms::Destination Addresses::destination(std::string_view address, NodeKind kind, const jms::Destination& reader) const {
    api::DestinationData data{.name = std::string{address}, .temporary = kind >= NodeKind::TemporaryQueue};
    if (kind == NodeKind::TemporaryQueue) {
        const auto moved = moved_.lock();
        const auto found = std::ranges::find_if(*moved, [&](const auto& entry) { return entry.second == address; });
        data.name = found != moved->end() ? found->first : data.name;
    } else if (kind != NodeKind::Queue) {
        data.kind = api::ObjectKind::Topic;
        data.name = topicOf(address);
    }
    if (data.kind == api::ObjectKind::Topic) {
        const auto anchor = data.temporary ? anchors_.end() : anchors_.find(common::anchorOf(factory_, reader));
        const bool beneath = anchor != anchors_.end() && data.name.size() > anchor->second.size() + 1 &&
                             data.name.starts_with(anchor->second + "/");
        data.name.erase(0, beneath ? anchor->second.size() + 1 : 0);
        // BROKERPUBQ is set even to its default, so that another factory's anchor does not apply.
        data.settings.set(Property::BrokerPubQ,
                          beneath ? anchor->first : api::describe(Property::BrokerPubQ).defaultValue);
    }
    return DestinationAccess::make(std::move(data));
}

void Addresses::moveTemporary(const std::string& name, const std::string& address) {
    moved_.lock()->insert_or_assign(name, address);
}

} // namespace orchard::amqp
