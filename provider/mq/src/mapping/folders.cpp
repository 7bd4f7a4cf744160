#include "mapping/folders.hpp"

#include "mapping/bodies.hpp"
#include "mapping/reserved.hpp"

#include <api/text.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace orchard::mq {
namespace {

std::int64_t readNumber(const wire::Element& element) {
    if (const std::optional<std::int64_t> number = api::parseInteger(api::trimmed(element.rawText))) {
        return *number;
    }
    throw wire::WireError(fmt::format("the element {} does not hold a number", element.name));
}

bool isNull(const wire::Element& element) {
    return !element.attributes.empty() && element.attribute("xsi:nil") == "true";
}

/// Reads the two commonest types without a copy between variants. The text is known to be UTF-8.
void readValue(const wire::Element& element, jms::Value& value) {
    const std::string_view text = element.rawText;
    if (element.attributes.empty() && text.find('&') == std::string_view::npos) {
        value.emplace<std::string>(text);
        return;
    }
    if (element.attributes == " dt='i4'") {
        const auto [end, error] =
            std::from_chars(text.data(), text.data() + text.size(), value.emplace<std::int32_t>());
        if (error == std::errc() && end == text.data() + text.size()) {
            return;
        }
    }
    value = toValue(element.value());
}

/// Finds properties by name: by looking at each while they are few, then through an index.
class PropertyIndex {
public:
    explicit PropertyIndex(std::vector<api::NamedValue>& properties) : properties_{properties} {}

    jms::Value& operator[](std::string name) {
        constexpr std::size_t few = 32;
        std::size_t place = properties_.size();
        if (place < few) {
            place = static_cast<std::size_t>(std::ranges::find(properties_, name, &api::NamedValue::name) -
                                             properties_.begin());
        } else {
            for (std::size_t at = index_.size(); at < properties_.size(); ++at) {
                index_.emplace(properties_[at].name, at);
            }
            place = index_.try_emplace(name, place).first->second;
        }
        if (place == properties_.size()) {
            properties_.push_back({std::move(name), {}});
        }
        return properties_[place].value;
    }

private:
    std::vector<api::NamedValue>& properties_;
    std::unordered_map<std::string, std::size_t> index_;
};

} // namespace

ContentFolder::ContentFolder(std::string_view text) {
    std::string domain, set, format;
    wire::FolderReader reader(text);
    while (const std::optional<wire::Element> element = reader.next()) {
        if (element->name == "msgbody") {
            bodyIsNull = isNull(*element);
        } else if (element->name == "Msd") {
            domain = readText(*element);
        } else if (element->name == "Type" && !isNull(*element)) {
            type = readText(*element);
        } else if (element->name == "Set") {
            set = readText(*element);
        } else if (element->name == "Fmt") {
            format = readText(*element);
        }
    }
    if (const auto* known = std::ranges::find(wire::bodyDomains, domain); known != wire::bodyDomains.end()) {
        bodyType = static_cast<jms::BodyType>(known - wire::bodyDomains.begin());
    }
    type = wire::jmsType(domain, set, type, format);
}

JmsFolder::JmsFolder(std::string_view text) {
    wire::FolderReader reader(text);
    while (const std::optional<wire::Element> element = reader.next()) {
        const std::string_view name = isNull(*element) ? "" : element->name;
        if (name == "Dst") {
            destination = readText(*element);
        } else if (name == "Tms") {
            timestamp = readNumber(*element);
        } else if (name == "Dlv") {
            deliveryMode = readNumber(*element) == 2 ? jms::DeliveryMode::Persistent : jms::DeliveryMode::NonPersistent;
        } else if (name == "Rto") {
            replyTo = readText(*element);
        } else if (name == "Exp") {
            expiration = readNumber(*element);
        } else if (name == "Cid") {
            correlationId = api::Identifier(std::string_view(readText(*element)));
        } else if (name == "Gid") {
            groupId = readText(*element);
        } else if (name == "Seq") {
            groupSequence = static_cast<std::int32_t>(readNumber(*element));
        }
    }
}

std::optional<std::string> findElement(std::string_view folder, std::string_view name) {
    wire::FolderReader reader(folder);
    while (const std::optional<wire::Element> element = reader.next()) {
        if (element->name == name) {
            return readText(*element);
        }
    }
    return std::nullopt;
}

void readUserFolder(std::string_view folder, std::vector<api::NamedValue>& properties) {
    if (api::findInvalidUtf8(folder) != std::string_view::npos) {
        throw wire::WireError("the properties are not UTF-8");
    }
    constexpr std::size_t typicalElement = 24, mostReserved = 16;
    properties.reserve(std::min(folder.size() / typicalElement + 1, mostReserved));
    PropertyIndex places(properties);
    wire::FolderReader reader(folder);
    while (const std::optional<wire::Element> element = reader.next()) {
        std::string name = element->group.empty() ? "" : std::string(element->group) + '.';
        name += element->name;
        if (!fitsInTag(name)) {
            throw wire::WireError("a property's name holds markup");
        }
        // A sender must not be able to forge what the queue manager vouches for, such as JMSXUserID.
        if (findReserved(name) == nullptr) {
            readValue(*element, places[std::move(name)]);
        }
    }
}

void UserFolderCache::read(std::string_view folder, std::vector<api::NamedValue>& properties) {
    if (readValues(folder, properties)) {
        return;
    }
    properties.clear();
    readUserFolder(folder, properties);
    // Remembering costs a second parse, which is wasted where the properties keep changing.
    constexpr unsigned missesBetweenTries = 16;
    if (misses_++ % missesBetweenTries == 0) {
        remember(folder, properties);
    }
}

bool UserFolderCache::readValues(std::string_view folder, std::vector<api::NamedValue>& properties) const {
    if (places_.empty() || api::findInvalidUtf8(folder) != std::string_view::npos) {
        return false;
    }
    properties.reserve(places_.size());
    for (const Place& place : places_) {
        if (!folder.starts_with(place.tags)) {
            return false;
        }
        folder.remove_prefix(place.tags.size());
        const std::string_view text = folder.substr(0, folder.find('<'));
        folder.remove_prefix(text.size());
        if (!folder.starts_with("</")) {
            return false;
        }
        api::NamedValue& property = properties.emplace_back();
        property.name = place.name;
        readValue({.attributes = place.attributes, .rawText = text}, property.value);
    }
    return folder == lastTags_;
}

void UserFolderCache::remember(std::string_view folder, const std::vector<api::NamedValue>& properties) {
    lastTags_ = text_ = folder;
    places_.clear();
    wire::FolderReader reader(text_);
    while (const std::optional<wire::Element> element = reader.next()) {
        // An element such as <a/> has no place for a value, and one whose name is reserved or repeated no property.
        if (element->rawText.data() == nullptr || places_.size() == properties.size()) {
            return places_.clear();
        }
        const auto length = static_cast<std::size_t>(element->rawText.data() - lastTags_.data());
        places_.push_back({lastTags_.substr(0, length), properties[places_.size()].name, element->attributes});
        lastTags_.remove_prefix(length + element->rawText.size());
    }
}

} // namespace orchard::mq
