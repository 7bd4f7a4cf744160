// How a QueueManager is rebuilt from its store.

#include "core/queue_manager.hpp"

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

void restoreRetained(Objects& objects, Router& router) {
    const std::shared_ptr<Queue> queue = objects.localQueue(Router::retainedQueue);
    for (EntryKey key = 0; queue && queue->backlog().from(key) != queue->backlog().end(); ++key) {
        const auto position = queue->backlog().from(key);
        key = position->first;
        try {
            if (const Content content = queue->content(position); !content.topic().empty()) {
                router.noteRetained(content.topic(), key);
            }
        } catch (const Refusal&) {
            // The queue has logged the damage and set the message aside.
        }
    }
}

} // namespace

std::vector<Record> QueueManager::takeRecovered(std::string_view kind) {
    const auto taken =
        std::ranges::stable_partition(otherRecords_, [kind](const Record& record) { return record.kind != kind; });
    std::vector<Record> records(std::make_move_iterator(taken.begin()), std::make_move_iterator(taken.end()));
    otherRecords_.erase(taken.begin(), taken.end());
    return records;
}

void QueueManager::recover() {
    std::unordered_map<QueueId, std::shared_ptr<Queue>> queues;
    std::unordered_map<QueueId, std::int64_t> watermarks;
    std::vector<Definition> subscriptions;
    std::set<std::string> removedKeys;
    const auto onRecord = [&](Record record) {
        if (record.kind == Objects::recordKind) {
            const Definition definition = Definition::decode(record.value);
            objects_.restore(definition);
            if (definition.kind == ObjectKind::LocalQueue) {
                queues.emplace(definition.number("_ID"), objects_.localQueue(definition.name));
            }
        } else if (record.kind == Subscriptions::recordKind) {
            subscriptions.push_back(Definition::decode(record.value));
        } else if (record.kind == Security::recordKind) {
            security_.restore(Definition::decode(record.value));
        } else if (record.kind == Objects::removedRecordKind) {
            removedKeys.insert(record.key);
        } else if (record.kind == Watermark::recordKind) {
            watermarks.emplace(std::stoll(record.key), std::stoll(record.value));
        } else if (record.kind == Context::clockRecordKind) {
            context_.restoreClock(record);
        } else {
            otherRecords_.push_back(std::move(record));
        }
    };

    MessageTable messages;
    const auto onEntry = [&](const StoredEntry& entry) {
        MessageRef& message = messages.at(entry.body);
        if (!message) {
            message = context_.messages.addRecovered(entry);
        }
        const auto queue = queues.find(entry.queue);
        if (queue == queues.end()) { // deleted while a consumer still held the message
            context_.journal.add(change::EraseEntry{entry.queue, entry.sequence});
            return;
        }
        const auto watermark = watermarks.find(entry.queue);
        queue->second->restore(entry, message, watermark != watermarks.end() && entry.sequence <= watermark->second);
    };
    context_.store.recover(onRecord, onEntry);
    for (const auto& [queue, sequence] : watermarks) {
        context_.journal.add(change::EraseRecord{Watermark::recordKind, std::to_string(queue)});
    }

    if (const Definition* stored = objects_.find(ObjectKind::QueueManager, ""); stored == nullptr) {
        Definition definition{ObjectKind::QueueManager, name(), {}};
        definition.set("QMID", name().substr(0, 31) + "_" + wire::toHex(context_.newId().view().substr(16)));
        objects_.define({.isSystem = true}, std::move(definition), false);
    } else if (stored->name != name()) {
        throw StoreError("the data folder belongs to queue manager " + stored->name + ", not " + name());
    }
    objects_.addSystemObjects(removedKeys);
    for (Definition& definition : subscriptions) {
        subscriptions_.restore(std::move(definition));
    }
    restoreRetained(objects_, router_);
}

} // namespace orchard::core
