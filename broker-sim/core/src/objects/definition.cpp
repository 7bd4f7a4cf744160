#include "core/objects/definition.hpp"

#include "core/base/clock.hpp"
#include "core/base/memory_budget.hpp"
#include "core/objects/attributes.hpp"

#include <algorithm>

namespace orchard::core {

std::string_view Definition::text(Attr attribute) const {
    const std::optional<std::string_view> found = attributes.find(attribute);
    return found ? *found : builtInDefault(kind, attribute);
}

std::int64_t Definition::number(Attr attribute, std::int64_t otherwise) const {
    return api::parseInteger(text(attribute)).value_or(otherwise);
}

void Definition::markAltered(Millis wallTime) {
    set(Attr::ALTDATE, localTime(wallTime, "%Y-%m-%d"));
    set(Attr::ALTTIME, localTime(wallTime, "%H.%M.%S"));
}

void Definition::markDefined(const Definition* before, Millis wallTime) {
    markAltered(wallTime);
    set(Attr::CRDATE, before != nullptr ? before->text(Attr::CRDATE) : text(Attr::ALTDATE));
    set(Attr::CRTIME, before != nullptr ? before->text(Attr::CRTIME) : text(Attr::ALTTIME));
    if (before != nullptr) {
        state = before->state;
    }
}

std::size_t Definition::heapBytes() const {
    const auto bytesOf = [](const std::string& text) {
        return text.size() > std::string().capacity() ? heapCost(text.size() + 1) : 0;
    };
    std::size_t bytes = bytesOf(name) + attributes.heapBytes();
    if (const Sparse<RareState>& rare = state.rare) {
        bytes += heapCost(sizeof(RareState)) + rare->requested.heapBytes() + rare->excludedOrigin.heapBytes() +
                 rare->registration.identity.heapBytes() +
                 heapCost((rare->formerNames.size() + rare->versions.size()) * sizeof(std::int64_t));
        for (const std::vector<std::string>* texts : {&rare->blockedTopics, &rare->registration.members}) {
            for (const std::string& text : *texts) {
                bytes += sizeof text + bytesOf(text);
            }
        }
    }
    return bytes;
}

std::string Definition::encode() const {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    writer.int32(static_cast<std::int32_t>(kind));
    writer.counted(name);
    for (const auto& [attribute, value] : attributes) {
        writer.counted(nameOf(attribute));
        writer.counted(value);
    }
    state.write(writer, name);
    return bytes;
}

Definition Definition::decode(std::string_view bytes) {
    wire::Reader reader(bytes, wire::ByteOrder::Little);
    Definition definition{static_cast<ObjectKind>(reader.int32()), std::string(reader.counted()), {}};
    while (!reader.rest().empty()) {
        const std::string_view name = reader.counted();
        if (const std::optional<Attr> attribute = attributeNamed(name)) {
            definition.set(*attribute, reader.counted());
        } else {
            definition.state.read(name, reader.counted());
        }
    }
    return definition;
}

bool isValidObjectName(std::string_view name) {
    constexpr std::string_view allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789./_%";
    return !name.empty() && name.size() <= 48 && name.find_first_not_of(allowed) == std::string_view::npos;
}

std::vector<std::string> itemsOf(std::string_view list) {
    std::vector<std::string> items;
    while (!list.empty()) {
        items.emplace_back(list.substr(0, list.find(',')));
        list.remove_prefix(std::min(items.back().size() + 1, list.size()));
    }
    return items;
}

} // namespace orchard::core
