#include "api/message_view.hpp"

#include <wire/charset.hpp>
#include <wire/rfh2.hpp>

namespace orchard::console {
namespace {

constexpr std::size_t longestRead = (4 << 20) + (64 << 10);
constexpr std::size_t longestText = 32 << 10, longestBytes = 4 << 10, longestValue = 1 << 10, mostProperties = 100;

/// No more than `most` bytes, and no half of a character.
std::string_view startOf(std::string_view text, std::size_t most) {
    const auto continues = [&text](std::size_t at) { return at < text.size() && (text[at] & 0xC0) == 0x80; };
    for (int step = 0; step < 3 && continues(most); ++step) {
        --most;
    }
    return text.substr(0, most);
}

/// Shortens `shown` by up to three bytes, if the body was cut within a character.
std::optional<std::string> textOf(std::string_view& shown, const wire::MessageParts& parts) {
    const std::size_t mostCut = shown.size() < parts.body.size() ? 3 : 0;
    wire::Transcoder transcoder;
    for (std::size_t cut = 0; cut <= mostCut; ++cut, shown.remove_suffix(std::min<std::size_t>(shown.size(), 1))) {
        try {
            std::string text;
            transcoder.toUtf8(shown, parts.ccsid != 0 ? parts.ccsid : wire::utf8, parts.encoding, text);
            if (wire::isValidUtf8(text)) {
                return text;
            }
        } catch (const wire::CharsetError&) {
            continue;
        }
    }
    return std::nullopt;
}

void addBody(Json& out, const wire::MessageParts& parts) {
    std::string_view shown = parts.body.substr(0, longestText);
    if (auto text = parts.format.view() == wire::format::text ? textOf(shown, parts) : std::nullopt) {
        out["text"] = std::move(*text);
    } else {
        shown = parts.body.substr(0, longestBytes);
        out["hex"] = wire::toHex(shown);
    }
    out["format"] = parts.format.view();
    out["ccsid"] = parts.ccsid;
    out["size"] = parts.body.size();
    out["shown"] = shown.size();
}

void addProperties(Json& properties, wire::Folders folders) {
    while (const std::optional<std::string_view> folder = folders.next()) {
        wire::FolderReader reader(*folder);
        while (const std::optional<wire::Element> element = reader.next()) {
            if (properties.size() == mostProperties) {
                return;
            }
            properties.push_back({{"folder", startOf(reader.name(), longestValue)},
                                  {"name", startOf(element->name, longestValue)},
                                  {"value", startOf(element->text(), longestValue)}});
        }
    }
}

void addContent(Json& out, const wire::Descriptor& descriptor, std::string_view data) {
    Json& properties = out["properties"] = Json::array();
    try {
        const wire::MessageParts parts = wire::takeAllApart(descriptor, data);
        if (const auto& header = parts.deadLetter) {
            out["deadLetter"] = wire::describe(static_cast<wire::Reason>(header->reason)) + ", for queue " +
                                std::string(header->queue.view()) + " on " + std::string(header->queueManager.view());
        }
        addProperties(properties, parts.folders);
        addBody(out, parts);
    } catch (const wire::WireError&) { // A malformed header is shown as the bytes that it is.
        addBody(out, wire::MessageParts::whole(descriptor, data));
    }
}

Json toJson(const Sighting& sighting) {
    Json out{{"key", std::to_string(sighting.key)}, {"size", sighting.size}};
    if (!sighting.content) {
        return out;
    }
    const wire::Descriptor& descriptor = sighting.descriptor;
    out["topic"] = sighting.content->topic();
    out["descriptor"] = {{"messageId", wire::toHex(descriptor.messageId.view())},
                         {"correlationId", wire::toHex(descriptor.correlationId.view())},
                         {"putAt", descriptor.putTimeMillis().value_or(0)},
                         {"persistent", descriptor.persistence == wire::persistence::yes},
                         {"priority", descriptor.priority},
                         {"expiry", descriptor.expiry},
                         {"backouts", descriptor.backoutCount},
                         {"replyTo", descriptor.replyToQueue.view()},
                         {"user", descriptor.user.view()},
                         {"application", descriptor.application.view()}};
    if (const auto& aside = sighting.aside) {
        out["setAside"] = {{"reason", wire::describe(aside->reason)},
                           {"origin", aside->subscription.empty() ? aside->queue : aside->subscription},
                           {"at", aside->time},
                           {"failures", aside->failures}};
    }
    addContent(out, descriptor, sighting.content->data());
    return out;
}

} // namespace

Sighting sight(core::Queue& queue, core::Queue::Position position, core::Millis now) {
    Sighting sighting{position->first, position->second.message->size, {}, std::nullopt};
    if (sighting.size <= longestRead) {
        sighting.content = queue.content(position);
        sighting.descriptor = core::descriptorOf(position->second, *sighting.content, now);
        sighting.aside = queue.asideOf(position->second, *sighting.content);
    }
    return sighting;
}

Json gatherMessages(EngineCalls& engine, std::size_t mostMessages,
                    const std::function<std::optional<Sighting>()>& next) {
    std::vector<Sighting> sightings;
    std::size_t held = 0;
    engine.walk([&] {
        std::optional<Sighting> sighting = next();
        if (sighting) {
            held += sighting->content ? sighting->size : 0;
            sightings.push_back(std::move(*sighting));
        }
        return sighting && sightings.size() < mostMessages && held < longestRead;
    });
    Json rows = Json::array();
    for (const Sighting& sighting : sightings) {
        rows.push_back(toJson(sighting));
    }
    return rows;
}

} // namespace orchard::console
