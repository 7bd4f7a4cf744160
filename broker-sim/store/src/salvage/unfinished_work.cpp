#include "unfinished_work.hpp"

#include <core/storage/record_kind.hpp>
#include <core/storage/work_part.hpp>

namespace orchard::store {

UnfinishedWork::UnfinishedWork(const Database& database)
    : reader_(database), rows_(database), wasFound_(!reader_.read(core::record::committing.name, "", 1).empty()) {
    forEachPart([this](const core::Record& part) {
        wasFound_ = true;
        if (part.kind == core::record::prepared.name) {
            return;
        }
        const std::string work = part.key.substr(0, part.key.find(' '));
        const std::vector<core::Record> marks = reader_.read(core::record::committing.name, work, 1);
        if (marks.empty() || marks.front().key != work) {
            rows_.apply(core::change::EraseRecord{part.kind, part.key});
        }
    });
}

void UnfinishedWork::forEachPut(const std::function<void(const core::StoredEntry&)>& take) {
    forEachPart(
        [&](const core::Record& part) { std::ranges::for_each(core::WorkPart::decode(part.value).puts, take); });
}

void UnfinishedWork::revisePuts(const std::function<bool(core::StoredEntry&)>& keeps) {
    forEachPart([&](core::Record record) {
        core::WorkPart part = core::WorkPart::decode(record.value);
        for (core::StoredEntry& put : std::exchange(part.puts, {})) {
            if (keeps(put)) {
                part.puts.push_back(std::move(put));
            }
        }
        record.value = part.encode();
        rows_.apply(record);
    });
}

void UnfinishedWork::forEachPart(const std::function<void(core::Record)>& take) {
    for (const core::RecordKind kind : {core::record::partOfWork, core::record::prepared}) {
        std::string key;
        for (std::vector<core::Record> parts; !(parts = reader_.read(kind.name, key, 1)).empty();) {
            key = parts.front().key + '\0';
            take(std::move(parts.front()));
        }
    }
}

} // namespace orchard::store
