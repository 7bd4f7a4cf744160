#include "queued/forwarding.hpp"

#include "queued/command.hpp"
#include "wire/folder.hpp"

namespace orchard::core::queued {

void appendCommandFolder(wire::Rfh2Writer& header, std::string& out, std::string_view topic, const Stamp& stamp,
                         wire::Folders folders) {
    // `Stream/#` matches `Stream` too, which is shorter than its prefix.
    const auto from = [topic](std::size_t start) { return topic.substr(std::min(start, topic.size())); };
    header.beginFolder(commandFolder);
    wire::appendText(out, "Command", "Publish");
    wire::appendText(out, "Topic", from(stamp.streamLength + stamp.pointLength));
    if (stamp.pointLength > 0) {
        wire::appendText(out, "SubPoint", from(stamp.streamLength).substr(0, stamp.pointLength - 1U));
    }
    if (stamp.retained && stamp.informsIfRetained) {
        wire::appendText(out, "PubOpt", "IsRetainedPub");
    }
    while (const std::optional<std::string_view> folder = folders.next()) {
        wire::FolderReader reader(*folder);
        while (const std::optional<wire::Element> element =
                   reader.name() == commandFolder ? reader.next() : std::nullopt) {
            if (!isInstruction(element->name)) {
                wire::appendText(out, element->name, element->text());
            }
        }
    }
    header.endFolder(commandFolder);
}

MessageRef withPersistence(Context& context, const MessageRef& original, bool persistent) {
    if (original->persistent == persistent) {
        return original;
    }
    const Content content = context.messages.content(*original);
    wire::Descriptor descriptor = content.descriptor();
    descriptor.persistence = persistent ? wire::persistence::yes : wire::persistence::no;
    MessageRef copy = context.messages.add(Content(descriptor, content.topic(), content.data()));
    copy->persistent = persistent;
    copy->expiresAt = original->expiresAt;
    copy->groupKey = original->groupKey;
    copy->correlationKey = original->correlationKey;
    copy->batch = original->batch;
    return copy;
}

} // namespace orchard::core::queued
