#include "recovery.hpp"

namespace orchard::core {
namespace {

/// The recovered messages by body id. An open-addressed table takes a third of the memory of an unordered_map.
class MessageTable {
public:
    /// The place of that message; the caller fills it if it is empty.
    MessageRef& at(BodyId id) {
        if (count_ * 4 >= places_.size() * 3) {
            for (MessageRef& message : std::exchange(places_, std::vector<MessageRef>(places_.size() * 2))) {
                if (message) {
                    MessageRef& place = find(message->id);
                    place = std::move(message);
                }
            }
        }
        MessageRef& place = find(id);
        count_ += place ? 0 : 1;
        return place;
    }

private:
    MessageRef& find(BodyId id) {
        constexpr std::uint64_t goldenRatio = 0x9E3779B97F4A7C15;
        for (std::size_t index = static_cast<std::uint64_t>(id) * goldenRatio >> 32;; ++index) {
            if (MessageRef& place = places_[index & (places_.size() - 1)]; !place || place->id == id) {
                return place;
            }
        }
    }

    std::vector<MessageRef> places_ = std::vector<MessageRef>(64);
    std::size_t count_ = 0;
};

} // namespace

void recoverQueues(Store& store, Objects& objects, Queues& queues) {
    Journal& journal = queues.services().journal;
    std::unordered_map<QueueId, std::shared_ptr<Queue>> byId;
    std::unordered_map<QueueId, std::int64_t> watermarks;
    // The store gives every record before the first entry.
    bool haveRecordsEnded = false;
    const auto endRecords = [&] {
        if (std::exchange(haveRecordsEnded, true)) {
            return;
        }
        for (const Record& saved : journal.takeRecovered(record::clock)) {
            queues.services().env.clock.restore(saved.value);
        }
        objects.restore();
        for (const Record& unfinished : journal.takeRecovered(record::erasing)) {
            journal.erase(record::erasing, unfinished.key); // Its entries go in this batch too.
        }
        for (const Definition* queue : objects.list(ObjectKind::LocalQueue)) {
            byId.emplace(queue->state.queueId, queues.find(queue->name));
        }
        for (const Record& watermark : journal.takeRecovered(record::watermark)) {
            watermarks.emplace(std::stoll(watermark.key), std::stoll(watermark.value));
            journal.erase(record::watermark, watermark.key);
        }
    };
    MessageTable messages;
    const auto onEntry = [&](const StoredEntry& entry) {
        endRecords();
        MessageRef& message = messages.at(entry.body);
        if (!message) {
            message = queues.services().messages.addRecovered(entry);
        }
        const auto queue = byId.find(entry.queue);
        if (queue == byId.end()) { // deleted or cleared, and not yet erased
            journal.add(change::EraseEntry{entry.queue, entry.sequence});
            return;
        }
        const auto watermark = watermarks.find(entry.queue);
        queue->second->restore(entry, message, watermark != watermarks.end() && entry.sequence <= watermark->second);
    };
    store.recover([&journal](Record stored) { journal.keepRecovered(std::move(stored)); }, onEntry);
    endRecords();
}

} // namespace orchard::core
