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
    return api::findIn(definitions_, keyFor(kind, name));
}

std::vector<const Definition*> Objects::list(ObjectKind kind) const {
    std::vector<const Definition*> found;
    const Key first = keyFor(kind, "");
    for (auto each = definitions_.lower_bound(first); each != definitions_.end() && each->first.first == first.first;
         ++each) {
        if (each->second.kind == kind) {
            found.push_back(&each->second);
        }
    }
    return found;
}

const Definition* Objects::after(ObjectKind kind, std::string_view name) const {
    const Key key = keyFor(kind, name);
    const auto next = definitions_.upper_bound(key);
    return next != definitions_.end() && next->first.first == key.first ? &next->second : nullptr;
}

void Objects::restore() {
    for (const Record& stored : journal_.takeRecovered(record::object)) {
        install(Definition::decode(stored.value));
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

void Objects::install(Definition definition) {
    lastQueueId_ = std::max(lastQueueId_, definition.state.queueId);
    definition.attributes.shareWith(latestValues_);
    latestValues_ = definition.attributes;
    // The node is kept, because others point to the definition in it.
    auto node = definitions_.extract(definitions_.try_emplace(keyFor(definition.kind, definition.name)).first);
    node.mapped() = std::move(definition);
    node.key() = keyFor(node.mapped().kind, node.mapped().name);
    const Definition& placed = definitions_.insert(std::move(node)).position->second;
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
    definitions_.erase(definitions_.find(keyFor(definition.kind, definition.name)));
}

} // namespace orchard::core
