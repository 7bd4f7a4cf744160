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

Json toJson(std::string_view folder, const wire::Element& element) {
    // In the order of wire::FolderValue.
    constexpr std::array types{"null",  "boolean", "byte", "short",  "int",   "long",
                               "float", "double",  "char", "String", "byte[]"};
    const std::string text = element.text();
    Json property{{"folder", startOf(folder, longestValue)},
                  {"name", startOf(element.name, longestValue)},
                  {"value", startOf(text, longestValue)},
                  {"size", text.size()},
                  {"isCut", text.size() > longestValue}};
    try {
        const wire::FolderValue value = element.value();
        property["type"] = types.at(value.index());
        if (const bool* flag = std::get_if<bool>(&value)) {
            property["value"] = *flag ? "true" : "false";
        }
    } catch (const wire::WireError&) {
        property["type"] = "malformed";
    }
    return property;
}

void addProperties(Json& out, wire::Folders folders) {
    while (const std::optional<std::string_view> folder = folders.next()) {
        wire::FolderReader reader(*folder);
        while (const std::optional<wire::Element> element = reader.next()) {
            if (out["properties"].size() == mostProperties) {
                out["hasMoreProperties"] = true;
                return;
            }
            out["properties"].push_back(toJson(reader.name(), *element));
        }
    }
}

void addContent(Json& out, const wire::Descriptor& descriptor, std::string_view data) {
    out["properties"] = Json::array();
    try {
        const wire::MessageParts parts = wire::takeAllApart(descriptor, data);
        if (const auto& header = parts.deadLetter) {
            out["deadLetter"] =
                fmt::format("{}, for queue {} on {}", wire::describe(static_cast<wire::Reason>(header->reason)),
                            header->queue.view(), header->queueManager.view());
        }
        addProperties(out, parts.folders);
        addBody(out, parts);
    } catch (const wire::WireError&) { // A malformed header is shown as the bytes that it is.
        addBody(out, wire::MessageParts::whole(descriptor, data));
    }
}

Json toJson(const Snapshot& snapshot) {
    Json out{{"key", std::to_string(snapshot.key)}, {"size", snapshot.size}};
    if (!snapshot.content) {
        return out;
    }
    const wire::Descriptor& descriptor = snapshot.descriptor;
    out["topic"] = snapshot.content->topic();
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
    if (const auto& aside = snapshot.aside) {
        out["setAside"] = {{"reason", wire::describe(aside->reason)},
                           {"origin", aside->subscription.empty() ? aside->queue : aside->subscription},
                           {"at", aside->time},
                           {"failures", aside->failures}};
    }
    addContent(out, descriptor, snapshot.content->data());
    return out;
}

} // namespace

Snapshot snapshotOf(core::Queue& queue, core::Queue::Position position, core::Millis now) {
    Snapshot snapshot{position->first, position->second.message->size, {}, std::nullopt};
    if (snapshot.size <= longestRead) {
        snapshot.content = queue.content(position);
        snapshot.descriptor = core::descriptorOf(position->second, *snapshot.content, now);
        snapshot.aside = queue.asideOf(position->second, *snapshot.content);
    }
    return snapshot;
}

Json gatherMessages(EngineCalls& engine, std::size_t mostMessages,
                    const std::function<std::optional<Snapshot>()>& next) {
    std::vector<Snapshot> snapshots;
    std::size_t held = 0;
    engine.walk([&] {
        std::optional<Snapshot> snapshot = next();
        if (snapshot) {
            held += snapshot->content ? snapshot->size : 0;
            snapshots.push_back(std::move(*snapshot));
        }
        return snapshot && snapshots.size() < mostMessages && held < longestRead;
    });
    Json rows = Json::array();
    for (const Snapshot& snapshot : snapshots) {
        rows.push_back(toJson(snapshot));
    }
    return rows;
}

} // namespace orchard::console
