#include "changes.hpp"

#include "format.hpp"

namespace orchard::store {
namespace {

namespace change = core::change;

/// The numbers are stored.
enum class Tag : std::uint8_t {
    WriteBody = 1,
    EraseBody,
    WriteEntry,
    EraseEntry,
    WriteRecord,
    EraseRecord,
    WriteRankedEntry
};

/// Enough to refuse a large batch without copying any of it.
std::size_t leastLength(const core::Batch& batch) {
    std::size_t length = 0;
    forEachChange(batch, Overloaded{[&](const change::WriteBody& body) { length += body.bytes->size(); },
                                    [&](const auto&) { length += sizeof(std::int64_t); }});
    return length;
}

} // namespace

std::optional<std::string> encodeBatch(const core::Batch& batch, std::size_t limit) {
    const auto isRelease = [](const core::Change& each) { return std::holds_alternative<change::ReleaseBody>(each); };
    if (leastLength(batch) > limit || std::ranges::any_of(batch, isRelease)) {
        return std::nullopt;
    }
    std::string bytes;
    wire::Writer writer(bytes, storedOrder);
    const auto write = [&writer](Tag tag, const auto&... fields) {
        const Overloaded writeField{[&](std::int64_t number) { writer.int64(number); },
                                    [&](const std::string& text) { writer.counted(text); }};
        writer.fill(1, static_cast<char>(tag));
        (writeField(fields), ...);
    };
    const auto writeEntry = [&](const core::StoredEntry& entry) {
        const Tag tag = hasAddedNumbers(entry) ? Tag::WriteRankedEntry : Tag::WriteEntry;
        std::apply([&](auto... numbers) { write(tag, entry.*numbers..., entry.envelope); }, entryNumbers);
        if (tag == Tag::WriteRankedEntry) {
            writer.int64(entry.rank);
            writer.int64(entry.messageKey);
        }
    };
    forEachChange(
        batch,
        Overloaded{[&](const change::WriteBody& body) { write(Tag::WriteBody, body.id, *body.bytes); },
                   [&](const change::EraseBody& body) { write(Tag::EraseBody, body.id); },
                   [](const change::ReleaseBody&) {}, writeEntry,
                   [&](const change::EraseEntry& entry) { write(Tag::EraseEntry, entry.queue, entry.sequence); },
                   [&](const core::Record& record) { write(Tag::WriteRecord, record.kind, record.key, record.value); },
                   [&](const change::EraseRecord& record) { write(Tag::EraseRecord, record.kind, record.key); }});
    return bytes.size() <= limit ? std::optional(std::move(bytes)) : std::nullopt;
}

core::Change readChange(wire::Reader& reader) {
    const auto text = [&reader] { return std::string(reader.counted()); };
    switch (const auto tag = static_cast<Tag>(reader.integer<std::uint8_t>(storedOrder))) {
    case Tag::WriteBody:
        return change::WriteBody{reader.int64(), std::make_shared<const std::string>(text())};
    case Tag::EraseBody:
        return change::EraseBody{reader.int64()};
    case Tag::WriteEntry:
    case Tag::WriteRankedEntry: {
        core::StoredEntry entry;
        for (const auto number : entryNumbers) {
            entry.*number = reader.int64();
        }
        entry.envelope = text();
        if (tag == Tag::WriteRankedEntry) {
            entry.rank = reader.int64();
            entry.messageKey = reader.int64();
        }
        return entry;
    }
    case Tag::EraseEntry:
        return change::EraseEntry{reader.int64(), reader.int64()};
    case Tag::WriteRecord:
        return core::Record{text(), text(), text()};
    case Tag::EraseRecord:
        return change::EraseRecord{text(), text()};
    }
    throw wire::WireError("a change is of an unknown kind");
}

core::Batch decodeBatch(std::string_view bytes) {
    core::Batch batch;
    for (wire::Reader reader(bytes, storedOrder); !reader.rest().empty();) {
        batch.push_back(readChange(reader));
    }
    return batch;
}

void NetChanges::add(const core::Batch& batch) {
    const auto eraseBody = [this](const change::EraseBody& body) {
        const bool isOlder = bodies.insert_or_assign(body.id, nullptr).second;
        freesSpace = freesSpace || isOlder;
    };
    forEachChange(
        batch, Overloaded{[this](const change::WriteBody& body) { bodies[body.id] = body.bytes; }, eraseBody,
                          [](const change::ReleaseBody&) {},
                          [this](const core::StoredEntry& entry) { entries[{entry.queue, entry.sequence}] = entry; },
                          [this](const change::EraseEntry& entry) { entries[{entry.queue, entry.sequence}].reset(); },
                          [this](const core::Record& record) { records[{record.kind, record.key}] = record.value; },
                          [this](const change::EraseRecord& record) { records[{record.kind, record.key}].reset(); }});
}

core::Batch NetChanges::asBatch() const {
    core::Batch batch;
    batch.reserve(size());
    for (const auto& [name, value] : records) {
        value ? batch.emplace_back(core::Record{name.first, name.second, *value})
              : batch.emplace_back(change::EraseRecord{name.first, name.second});
    }
    for (const auto& [place, entry] : entries) {
        entry ? batch.emplace_back(*entry) : batch.emplace_back(change::EraseEntry{place.first, place.second});
    }
    for (const auto& [id, bytes] : bodies) {
        bytes ? batch.emplace_back(change::WriteBody{id, bytes}) : batch.emplace_back(change::EraseBody{id});
    }
    return batch;
}

} // namespace orchard::store
