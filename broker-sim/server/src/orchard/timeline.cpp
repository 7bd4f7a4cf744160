#include "orchard/timeline.hpp"

namespace orchard::server {
namespace {

namespace extension = wire::extension;

constexpr std::size_t mostRuns = 100;

void save(core::Journal& journal, const extension::Checkpoint& checkpoint) {
    std::string value;
    wire::Writer writer(value, wire::ByteOrder::Little);
    extension::write(writer, checkpoint);
    journal.write(core::record::run, std::to_string(checkpoint.run), std::move(value));
}

} // namespace

Timeline::Timeline(core::QueueManager& manager) : journal_(manager.journal()) {
    for (const core::Record& record : manager.journal().takeRecovered(core::record::run)) {
        wire::Reader reader(record.value, wire::ByteOrder::Little);
        extension::readVerb(reader);
        const auto checkpoint = extension::read<Checkpoint>(reader);
        runs_[checkpoint.run] = checkpoint;
    }
    const std::int64_t run = runs_.empty() ? 1 : runs_.rbegin()->first + 1;
    save(journal_, runs_[run] = {run, static_cast<std::int64_t>(manager.env().newNumber())});
    for (; runs_.size() > mostRuns; runs_.erase(runs_.begin())) {
        journal_.erase(core::record::run, std::to_string(runs_.begin()->first));
    }
}

void Timeline::mark() {
    Checkpoint& current = runs_.rbegin()->second;
    earlierMark_ = std::exchange(current.batch, static_cast<std::int64_t>(journal_.latest()));
    save(journal_, current);
}

Timeline::Checkpoint Timeline::synced() const {
    Checkpoint checkpoint = runs_.rbegin()->second;
    if (!journal_.isSynced(static_cast<core::BatchNumber>(checkpoint.batch))) {
        checkpoint.batch = earlierMark_;
    }
    return checkpoint;
}

bool Timeline::includes(const Checkpoint& known) const {
    if (known.run < runs_.begin()->first) {
        return true; // The client knows no run, or one that is too old to check.
    }
    const auto found = runs_.find(known.run);
    return found != runs_.end() && found->second.runId == known.runId && found->second.batch >= known.batch;
}

} // namespace orchard::server
