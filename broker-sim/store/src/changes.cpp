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

/// What a node of a map takes, with the headers of its strings.
constexpr std::size_t entryWeight = 208, recordWeight = 192, bodyWeight = 64;

std::size_t variableBytesOf(const core::SharedBytes& bytes) {
    return bytes ? bytes->size() + bodyWeight : 0;
}

std::size_t variableBytesOf(const std::optional<core::StoredEntry>& entry) {
    return entry ? entry->envelope.size() : 0;
}

std::size_t variableBytesOf(const std::optional<std::string>& value) {
    return value ? value->size() : 0;
}

} // namespace

bool hasStoredForm(const core::Batch& batch) {
    return std::ranges::none_of(
        batch, [](const core::Change& each) { return std::holds_alternative<change::ReleaseBody>(each); });
}

void writeChange(wire::Writer& writer, const core::Change& change) {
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
    std::visit(
        Overloaded{[&](const change::WriteBody& body) { write(Tag::WriteBody, body.id, *body.bytes); },
                   [&](const change::EraseBody& body) { write(Tag::EraseBody, body.id); },
                   [](const change::ReleaseBody&) {}, writeEntry,
                   [&](const change::EraseEntry& entry) { write(Tag::EraseEntry, entry.queue, entry.sequence); },
                   [&](const core::Record& record) { write(Tag::WriteRecord, record.kind, record.key, record.value); },
                   [&](const change::EraseRecord& record) { write(Tag::EraseRecord, record.kind, record.key); }},
        change);
}

std::size_t weightOf(const core::Batch& batch) {
    const Overloaded weigh{
        [](const change::WriteBody& body) { return bodyWeight + variableBytesOf(body.bytes); },
        [](const core::StoredEntry& entry) { return entryWeight + entry.envelope.size(); },
        [](const change::EraseEntry&) { return entryWeight; },
        [](const core::Record& record) { return recordWeight + record.key.size() + record.value.size(); },
        [](const change::EraseRecord& record) { return recordWeight + record.key.size(); },
        [](const auto&) { return bodyWeight; }};
    std::size_t weight = 0;
    forEachChange(batch, [&](const auto& each) { weight += weigh(each); });
    return weight;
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

core::BodyId lastBodyOf(const core::Batch& batch) {
    core::BodyId last = 0;
    forEachChange(batch, Overloaded{[&](const change::WriteBody& body) { last = std::max(last, body.id); },
                                    [&](const core::StoredEntry& entry) { last = std::max(last, entry.body); },
                                    [](const auto&) {}});
    return last;
}

void BacklogTrend::add(const core::Batch& batch, std::size_t weight) {
    forEachChange(batch, Overloaded{[this](const change::WriteBody&) { ++written_; },
                                    [this](const change::EraseBody&) { ++erased_; }, [](const auto&) {}});
    weight_ += weight;
    if (weight_ >= NetChanges::mostWeight) { // A body that lasts longer reaches the tables anyway.
        isGrowing_ = written_ > 4 * erased_;
        weight_ = written_ = erased_ = 0;
    }
}

void NetChanges::add(const core::Batch& batch) {
    // Most keys come in ascending order. True if this one is new.
    const auto set = [this]<class Map>(Map& map, typename Map::key_type key, typename Map::mapped_type value) {
        const std::size_t before = map.size();
        auto& slot = map.try_emplace(map.end(), std::move(key))->second;
        variableBytes = variableBytes - variableBytesOf(slot) + variableBytesOf(value);
        slot = std::move(value);
        return map.size() > before;
    };
    const auto setRecord = [&](const auto& record, std::optional<std::string> value) {
        const bool isNew = set(records, {record.kind, record.key}, std::move(value));
        variableBytes += isNew ? record.key.size() : 0;
    };
    forEachChange(
        batch,
        Overloaded{[&](const change::WriteBody& body) { set(bodies, body.id, body.bytes); },
                   [&](const change::EraseBody& body) { freesSpace |= set(bodies, body.id, nullptr); },
                   [](const change::ReleaseBody&) {},
                   [&](const core::StoredEntry& entry) { set(entries, {entry.queue, entry.sequence}, entry); },
                   [&](const change::EraseEntry& entry) { set(entries, {entry.queue, entry.sequence}, std::nullopt); },
                   [&](const core::Record& record) { setRecord(record, record.value); },
                   [&](const change::EraseRecord& record) { setRecord(record, std::nullopt); }});
}

core::Batch NetChanges::asBatch() const {
    core::Batch batch;
    batch.reserve(size());
    for (const auto& [id, bytes] : bodies) {
        bytes ? batch.emplace_back(change::WriteBody{id, bytes}) : batch.emplace_back(change::EraseBody{id});
    }
    for (const auto& [key, entry] : entries) {
        entry ? batch.emplace_back(*entry) : batch.emplace_back(change::EraseEntry{key.first, key.second});
    }
    for (const auto& [key, value] : records) {
        value ? batch.emplace_back(core::Record{key.first, key.second, *value})
              : batch.emplace_back(change::EraseRecord{key.first, key.second});
    }
    return batch;
}

std::size_t NetChanges::weight() const {
    return variableBytes + records.size() * recordWeight + entries.size() * entryWeight + bodies.size() * bodyWeight;
}

} // namespace orchard::store
