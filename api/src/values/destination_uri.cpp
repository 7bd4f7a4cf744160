#include <api/catalogue.hpp>
#include <api/destination_data.hpp>
#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>

namespace orchard::api {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::string_view topicScheme = "topic://";
constexpr std::string_view queueScheme = "queue://";
constexpr std::size_t maxQueueName = 48;
constexpr std::ptrdiff_t maxTopicCharacters = 10240;
constexpr int objectNameError = 2152;
constexpr int topicStringError = 2425;

/// `?` is a wildcard too, so it starts the properties only in front of `name=`.
bool startsProperties(std::string_view text) {
    constexpr std::string_view letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    if (!text.starts_with('?')) {
        return false;
    }
    const auto end = text.find_first_not_of(letters, 1);
    return end != none && end > 1 && text[end] == '=';
}

std::size_t findProperties(std::string_view text) {
    auto mark = text.find('?');
    while (mark != none && !startsProperties(text.substr(mark))) {
        mark = text.find('?', mark + 1);
    }
    return mark;
}

/// Character wildcards use `%` as their escape, so only %25 and %3F are URI escapes within a name.
bool startsNameEscape(std::string_view text) {
    return text.starts_with("%25") || text.starts_with("%3F");
}

std::string unescapedName(std::string_view text) {
    std::string name;
    name.reserve(text.size());
    for (auto mark = text.find('%'); mark != none; mark = text.find('%')) {
        const bool escape = startsNameEscape(text.substr(mark));
        name.append(text.substr(0, mark)).push_back(escape && text[mark + 1] == '3' ? '?' : '%');
        text.remove_prefix(mark + (escape ? 3 : 1));
    }
    return name.append(text);
}

void appendEscapedName(std::string& uri, std::string_view name) {
    for (auto mark = name.find_first_of("%?"); mark != none; mark = name.find_first_of("%?")) {
        const std::string_view rest = name.substr(mark);
        uri.append(name.substr(0, mark));
        uri.append(startsProperties(rest) ? "%3F" : startsNameEscape(rest) ? "%25" : rest.substr(0, 1));
        name.remove_prefix(mark + 1);
    }
    uri.append(name);
}

void readProperties(DestinationData& destination, std::string_view query) {
    for (const std::string& pair : split(query, "&")) {
        const auto equals = pair.find('=');
        if (equals == none) {
            throw jms::IllegalArgumentException{quote(pair) + " is not name=value"};
        }
        const PropertyInfo& property = requireProperty(pair.substr(0, equals), destination.kind);
        if (property.key == Property::Queue || property.key == Property::Topic) {
            throw jms::IllegalArgumentException{"the name goes in front of the ?"};
        }
        if (destination.settings.isSet(property.key)) {
            throw jms::IllegalArgumentException{property.name() + " is given twice"};
        }
        destination.settings.set(property.key, percentDecoded(pair.substr(equals + 1)));
    }
}

void readUri(DestinationData& destination, std::string_view afterScheme) {
    const auto mark = findProperties(afterScheme);
    std::string_view name = afterScheme.substr(0, mark);
    if (destination.kind == ObjectKind::Queue) {
        const auto slash = name.find('/');
        if (slash == none) {
            throw jms::IllegalArgumentException{"write queue:///NAME with three slashes, or queue://QMGR/NAME"};
        }
        if (slash != 0) {
            destination.settings.set(Property::QManager, percentDecoded(name.substr(0, slash)));
        }
        name.remove_prefix(slash + 1);
    }
    destination.name = unescapedName(name);
    if (mark != none) {
        readProperties(destination, afterScheme.substr(mark + 1));
    }
}

void checkQueueName(std::string_view name) {
    const auto isPlain = [](char c) { return c > ' ' && c < '\x7f' && c != '?'; };
    if (name.empty() || name.size() > maxQueueName || !std::ranges::all_of(name, isPlain)) {
        throw jms::InvalidDestinationException{quote(name) + " is not a queue name (2152 MQRC_OBJECT_NAME_ERROR): "
                                                             "give 1 to 48 letters, digits and . _ / %",
                                               objectNameError};
    }
}

void checkTopicString(std::string_view name) {
    const auto characters = std::ranges::count_if(name, [](char c) { return (c & 0xC0) != 0x80; });
    if (characters > maxTopicCharacters || findInvalidUtf8(name) != none || name.find('\0') != none) {
        throw jms::InvalidDestinationException{quote(name) + " is not a topic string (2425 MQRC_TOPIC_STRING_ERROR): "
                                                             "give up to 10240 characters of UTF-8, none of them NUL",
                                               topicStringError};
    }
}

} // namespace

DestinationData parseDestination(ObjectKind kind, std::string_view nameOrUri) {
    const bool isQueue = kind == ObjectKind::Queue;
    DestinationData destination{.kind = kind};
    if (startsWithIgnoringCase(nameOrUri, isQueue ? topicScheme : queueScheme)) {
        throw jms::InvalidDestinationException{
            fmt::format("{} is not the URI of a {}", quote(nameOrUri), kindName(kind))};
    }
    if (const auto scheme = isQueue ? queueScheme : topicScheme; startsWithIgnoringCase(nameOrUri, scheme)) {
        try {
            readUri(destination, nameOrUri.substr(scheme.size()));
        } catch (const jms::IllegalArgumentException& error) {
            throw jms::InvalidDestinationException{fmt::format("in the URI {}: {}", quote(nameOrUri), error.what())};
        }
    } else {
        destination.name = nameOrUri;
    }
    if (isQueue) {
        destination.name = std::string{trimmed(destination.name)}; // MQ pads names with blanks.
        checkQueueName(destination.name);
    } else {
        checkTopicString(destination.name);
    }
    return destination;
}

std::string formatUri(const DestinationData& destination) {
    const Settings& settings = destination.settings;
    std::string uri{destination.kind == ObjectKind::Queue ? queueScheme : topicScheme};
    if (destination.kind == ObjectKind::Queue) {
        uri.append(percentEncoded(settings.text(Property::QManager), "/?")).push_back('/');
    }
    appendEscapedName(uri, destination.name);

    char separator = '?';
    for (const Property key : settings.properties()) {
        const PropertyInfo& property = describe(key);
        // Every temporary topic has BROKERPUBQ set. Its default value is left out of the URI.
        const bool saysNothing =
            destination.temporary && key == Property::BrokerPubQ && settings.text(key) == property.defaultValue;
        if (key == Property::QManager || saysNothing) {
            continue;
        }
        uri.append(1, separator).append(property.uriName.empty() ? property.names.front() : property.uriName);
        uri.append("=").append(property.rule.words.empty() ? percentEncoded(settings.text(key), "&=")
                                                           : std::to_string(settings.number(key)));
        separator = '&';
    }
    return uri;
}

} // namespace orchard::api
