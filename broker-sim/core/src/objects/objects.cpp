#include "core/objects/objects.hpp"

#include "core/base/refusal.hpp"
#include "core/objects/system_objects.hpp"

#include <algorithm>

namespace orchard::core {
namespace {

std::string recordKey(const Definition& definition) {
    return std::to_string(static_cast<int>(definition.kind)) + "/" + definition.name;
}

bool isTemporary(const Definition& definition) {
    return definition.kind == ObjectKind::LocalQueue && definition.is(Attr::DEFTYPE, "TEMPDYN");
}

ManagerSettings settingsOf(const Definition& definition) {
    return {.maxLength = static_cast<std::size_t>(definition.number(Attr::MAXMSGL)),
            .maxPropertyLength = static_cast<std::size_t>(
                definition.number(definition.is(Attr::MAXPROPL, "NOLIMIT") ? Attr::MAXMSGL : Attr::MAXPROPL)),
            .maxUncommitted = static_cast<std::size_t>(definition.number(Attr::MAXUMSGS)),
            .maxHandles = static_cast<std::size_t>(definition.number(Attr::MAXHANDS)),
            .publishSubscribe = !definition.is(Attr::PSMODE, "DISABLED")};
}

} // namespace

void ManagerSettings::requireFits(std::size_t size) const {
    if (size > maxLength) {
        throw Refusal(Reason::MsgTooBigForQMgr, "the queue manager has MAXMSGL({}), and the message has {} bytes",
                      maxLength, size);
    }
}

Objects::Key Objects::keyFor(ObjectKind kind, std::string_view name) {
    // The queue manager object is one of a kind, whatever it is called.
    return {isQueue(kind) ? ObjectKind::LocalQueue : kind, kind == ObjectKind::QueueManager ? "" : name};
}

const Definition* Objects::find(ObjectKind kind, std::string_view name) const {
    const auto found = definitions_.find(keyFor(kind, name));
    return found != definitions_.end() ? &*found : nullptr;
}

std::vector<const Definition*> Objects::list(ObjectKind kind) const {
    std::vector<const Definition*> found;
    const Key first = keyFor(kind, "");
    for (auto each = definitions_.lower_bound(first);
         each != definitions_.end() && ByKey::keyOf(*each).first == first.first; ++each) {
        if (each->kind == kind) {
            found.push_back(&*each);
        }
    }
    return found;
}

const Definition* Objects::after(ObjectKind kind, std::string_view name) const {
    const Key key = keyFor(kind, name);
    const auto next = definitions_.upper_bound(key);
    return next != definitions_.end() && ByKey::keyOf(*next).first == key.first ? &*next : nullptr;
}

void Objects::restore() {
    for (Record& stored : journal_.takeRecovered(record::object)) {
        // Each record is freed at once, so that its object can use the room.
        install(Definition::decode(std::exchange(stored, {}).value));
    }
}

void Objects::addSystemObjects(Millis wallTime) {
    const std::vector<Record> removed = journal_.takeRecovered(record::removedObject);
    for (Definition definition : systemObjects()) {
        if (find(definition.kind, definition.name) == nullptr &&
            std::ranges::count(removed, recordKey(definition), &Record::key) == 0) {
            definition.markDefined(nullptr, wallTime);
            save(std::move(definition));
        }
    }
}

void Objects::save(Definition definition) {
    if (definition.kind == ObjectKind::LocalQueue && definition.state.queueId == 0) {
        definition.state.queueId = newQueueId();
    }
    if (!isTemporary(definition)) {
        journal_.write(record::object, recordKey(definition), definition.encode());
    }
    install(std::move(definition));
}

/// Each run of neighbours with shared values counts once. This is how much less would count without the one at `place`.
std::size_t Objects::bytesAddedBy(Definitions::iterator place) const {
    const AttributeValues none;
    const auto costOf = [](const AttributeValues& values, const AttributeValues& previous) {
        return values.isSharedWith(previous) ? 0 : values.heapBytes();
    };
    const AttributeValues& before = place != definitions_.begin() ? std::prev(place)->attributes : none;
    const AttributeValues& after = std::next(place) != definitions_.end() ? std::next(place)->attributes : none;
    return costOf(place->attributes, before) + costOf(after, place->attributes) - costOf(after, before);
}

void Objects::install(Definition definition) {
    lastQueueId_ = std::max(lastQueueId_, definition.state.queueId);
    const auto [former, isNew] = definitions_.insert(definition);
    if (!isNew) {
        memory_.giveBack(bytesAddedBy(former));
    }
    if (former != definitions_.begin() && std::prev(former)->attributes == definition.attributes) {
        definition.attributes = std::prev(former)->attributes;
    }
    // The node is kept, because others point to the definition in it.
    const auto next = std::next(former);
    auto node = definitions_.extract(former);
    node.value() = std::move(definition);
    const auto place = definitions_.insert(next, std::move(node));
    memory_.take(bytesAddedBy(place));
    const Definition& placed = *place;
    if (placed.kind == ObjectKind::QueueManager) {
        settings_ = settingsOf(placed);
    }
    changed(placed, false);
}

void Objects::erase(const Definition& definition) {
    if (!isTemporary(definition)) {
        journal_.erase(record::object, recordKey(definition));
        if (isSystemObject(definition)) {
            journal_.write(record::removedObject, recordKey(definition));
        }
    }
    changed(definition, true);
    const auto place = definitions_.find(definition);
    memory_.giveBack(bytesAddedBy(place));
    definitions_.erase(place);
}

} // namespace orchard::core
