#include "core/context.hpp"

namespace orchard::core {

Context::Context(Store& durableStore, const CoreOptions& options)
    : name(options.name), store(durableStore), log(options.log), now(options.now), lastUnique(options.seed),
      memory(options.memoryBudget), messages(store, journal, memory) {}

wire::Id Context::newId(std::string_view tag) {
    wire::Id id = wire::Id::from(tag);
    std::ranges::copy(wire::Chars<12>(name).raw, id.raw.begin() + 4);
    ++lastUnique;
    for (std::size_t byte = 0; byte < 8; ++byte) {
        id.raw[23 - byte] = static_cast<char>(lastUnique >> (8 * byte));
    }
    return id;
}

void Context::saveClock() {
    std::string value;
    wire::Writer writer(value, wire::ByteOrder::Little);
    writer.int64(now);
    writer.int64(wallLead);
    journal.add(Record{clockRecordKind, {}, std::move(value)});
}

void Context::restoreClock(const Record& record) {
    wire::Reader reader(record.value, wire::ByteOrder::Little);
    const Millis savedAt = reader.int64();
    const Millis savedLead = reader.int64();
    const Millis wall = wallNow();
    // Only the wall clock knows how long the queue manager was down. If it says less than nothing, it was set back.
    now = std::max(wall - savedLead, savedAt);
    wallLead = wall - now;
}

} // namespace orchard::core
