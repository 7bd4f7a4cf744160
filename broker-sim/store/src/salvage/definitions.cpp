#include "definitions.hpp"

#include <core/base/limits.hpp>
#include <core/storage/record_kind.hpp>

#include <fmt/core.h>

namespace orchard::store {
namespace {

using core::Attr;
using core::Definition;
using core::ObjectKind;

std::optional<Definition> definitionIn(const core::Record& record) try {
    const bool holdsOne = record.kind == core::record::object.name || record.kind == core::record::subscription.name;
    return holdsOne ? std::optional(Definition::decode(record.value)) : std::nullopt;
} catch (const wire::WireError&) {
    return std::nullopt;
}

Definition roomyQueue(core::QueueId id, const std::string& name) {
    return {ObjectKind::LocalQueue,
            name,
            {{Attr::MAXDEPTH, "999999999"}, {Attr::MAXMSGL, std::to_string(core::limits::messageLength)}},
            {.queueId = id}};
}

void forEachRecord(const Database& database, const std::function<void(core::Record)>& take) {
    scanRecords(database, take, [](const std::string& damage) { throw core::StoreError(damage); });
}

} // namespace

std::string describe(const core::Record& record) {
    const auto printable = [](std::string_view bytes) {
        std::string text(bytes.substr(0, 100));
        std::ranges::replace_if(text, [](char each) { return each < ' ' || each > '~'; }, '?');
        return text;
    };
    const std::optional<Definition> definition = definitionIn(record);
    return fmt::format("{} '{}'", printable(record.kind), printable(definition ? definition->name : record.key));
}

Definitions::Definitions(const Database& database, SalvageReport& report)
    : database_(database), report_(report), rows_(database) {
    forEachRecord(database, [this](const core::Record& record) { take(record); });
}

void Definitions::take(const core::Record& record) {
    const std::optional<Definition> definition = definitionIn(record);
    if (!definition) {
        return;
    }
    hasManager_ = hasManager_ || definition->kind == ObjectKind::QueueManager;
    if (core::isQueue(definition->kind)) {
        queueNames_.insert(definition->name);
    }
    if (definition->kind == ObjectKind::LocalQueue) {
        queues_[definition->state.queueId] = definition->name;
    } else if (record.kind == core::record::subscription.name) {
        subscriptionNames_.insert(definition->name);
        if (definition->is(Attr::DESTCLAS, "MANAGED")) {
            owners_[std::string(definition->text(Attr::DEST))] = definition->name;
        }
    }
}

/// Only what holds messages. Anything else could bring back an access that was taken away.
void Definitions::addIfAbsent(const core::Record& record) {
    const std::optional<Definition> definition = definitionIn(record);
    if (!definition || Statement(database_, "SELECT 1 FROM records WHERE kind = ? AND key = ?")
                           .query(record.kind, record.key)
                           .next()) {
        return;
    }
    if (definition->kind == ObjectKind::LocalQueue
            ? !queueNames_.contains(definition->name) && !queues_.contains(definition->state.queueId)
            : record.kind == core::record::subscription.name && !subscriptionNames_.contains(definition->name)) {
        rows_.apply(record);
        take(record);
        report_.notes.push_back(describe(record) + " is kept, but may have been changed or deleted since");
    }
}

void Definitions::save(const Definition& queue) {
    const core::Record record{std::string(core::record::object.name),
                              fmt::format("{}/{}", static_cast<int>(queue.kind), queue.name), queue.encode()};
    rows_.apply(record);
    take(record);
}

std::string Definitions::defineHoldingQueue(core::QueueId id, std::string name, std::string_view purpose) {
    while (queueNames_.contains(name)) {
        name += '_';
    }
    Definition queue = roomyQueue(id, name);
    queue.set(Attr::DESCR, purpose);
    save(queue);
    return name;
}

void Definitions::reconcile() {
    if (!hasManager_) {
        report_.notes.emplace_back(
            "the queue manager's own attributes are lost; authentication is off until you set CONNAUTH again");
    }
    reconcileSubscriptions();
    reconcileChannels();
}

void Definitions::reconcileSubscriptions() {
    std::vector<Definition> ownerless;
    forEachRecord(database_, [&](const core::Record& record) {
        const std::optional<Definition> queue = definitionIn(record);
        if (queue && queue->state.isManaged && queue->name.starts_with("SYSTEM.MANAGED.DURABLE.") &&
            !owners_.contains(queue->name)) {
            ownerless.push_back(*queue);
        }
    });
    for (Definition& queue : ownerless) {
        queue.state.isManaged = false; // Or it could never be deleted.
        save(queue);
        report_.notes.push_back(
            fmt::format("the subscription of queue {} is lost; its messages stay on that queue", queue.name));
    }
    for (const auto& [name, subscription] : owners_) {
        if (!queueNames_.contains(name)) {
            Definition queue = roomyQueue(lastQueueId() + 1, name);
            queue.set(Attr::DEFTYPE, "PERMDYN");
            queue.state.isManaged = true;
            save(queue);
            report_.notes.push_back(fmt::format("the queue of subscription '{}' is lost, and {} is defined anew; any "
                                                "messages that it had are on a SALVAGED queue",
                                                subscription, name));
        }
    }
}

/// A queue manager does not start with a batch in doubt whose sender or transmission queue is missing.
void Definitions::reconcileChannels() {
    std::set<std::string> senders;
    std::vector<core::Record> batches;
    forEachRecord(database_, [&](core::Record record) {
        constexpr std::size_t numbersBeforeQueue = 16;
        if (record.kind == core::record::batchInDoubt.name) {
            batches.push_back(std::move(record));
        } else if (record.kind == core::record::senderChannel.name) {
            wire::Reader state(record.value, wire::ByteOrder::Little);
            state.bytes(numbersBeforeQueue);
            if (queueNames_.contains(std::string(state.counted()))) {
                senders.insert(record.key);
            }
        }
    });
    for (const core::Record& batch : batches) {
        if (const std::string channel = batch.key.substr(0, batch.key.find(' ')); !senders.contains(channel)) {
            rows_.apply(core::change::EraseRecord{batch.kind, batch.key});
            report_.notes.push_back(
                fmt::format("channel {} has forgotten a batch in doubt, whose messages may arrive twice", channel));
        }
    }
}

std::map<core::QueueId, SalvagedQueue> Definitions::list() const {
    std::map<core::QueueId, SalvagedQueue> queues;
    for (const auto& [id, name] : queues_) {
        const auto owner = owners_.find(name);
        queues[id] = {name, owner != owners_.end() ? owner->second : ""};
    }
    return queues;
}

} // namespace orchard::store
