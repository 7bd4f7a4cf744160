#pragma once

#include "core/authority.hpp"
#include "core/queue.hpp"

namespace orchard::core {

class QueueManager;

/// The named objects of a queue manager, subscriptions apart. Methods throw Refusal. Attribute values are taken as
/// checked; what is checked here is how objects relate to each other and to what is open.
class Objects {
public:
    static constexpr const char* recordKind = "object";

    explicit Objects(QueueManager& manager) : manager_(manager) {}

    /// All kinds of queue share their names, so the result may be of another kind than was asked for.
    const Definition* find(ObjectKind kind, std::string_view name) const;
    /// Of just this kind, by name.
    std::vector<const Definition*> list(ObjectKind kind) const;
    /// The one whose name is next, for a walk that pauses; null after the last. All kinds of queue are in one walk.
    const Definition* after(ObjectKind kind, std::string_view name) const {
        const Key key = keyFor(kind, name);
        const auto next = definitions_.upper_bound(key);
        return next != definitions_.end() && next->first.first == key.first ? &next->second : nullptr;
    }
    const Definition& queueManager() const;
    /// Null unless it is a local queue.
    std::shared_ptr<Queue> localQueue(std::string_view name) const;

    /// Creates the object, or with `replace` gives it this whole new definition. Messages stay.
    void define(const Principal& principal, Definition definition, bool replace);
    /// Stores a change that the queue manager itself has made to an object that exists.
    void amend(Definition definition) { save(std::move(definition)); }
    /// A local queue must be closed, and empty unless `purge` is given.
    void remove(const Principal& principal, ObjectKind kind, std::string_view name, bool purge);

    /// A final `*` in `pattern` is replaced by unique digits.
    std::shared_ptr<Queue> createDynamic(const Definition& model, std::string_view pattern, bool temporary);
    /// Deletes the queue with its messages, whoever has it open.
    void discard(Queue& queue);
    /// Gives the queue a definition with another name. It keeps its messages and its handles.
    void rename(Queue& queue, Definition definition);
    /// The topic object's string, if one is named, joined with the given string.
    std::string wholeTopic(std::string_view object, std::string_view given) const;

    /// Replaces the topic objects of other members of a cluster. One that is defined here goes before them.
    void shareTopics(const std::vector<Definition>& topics);
    /// These two see those as well.
    const Definition* findTopic(std::string_view name) const;
    std::vector<const Definition*> topicsInForce() const;

    void restore(Definition definition);
    /// Adds the SYSTEM objects that have never existed here.
    void addSystemObjects(const std::set<std::string>& removedKeys);
    /// Kind of the records that keep a deleted SYSTEM object from coming back.
    static constexpr const char* removedRecordKind = "removed";

private:
    using Key = std::pair<ObjectKind, std::string>;
    static Key keyFor(ObjectKind kind, std::string_view name);
    void authorizeReach(const Principal& principal, const Definition& definition, const Definition* existing) const;
    void requireFit(const Definition& definition, const Definition* existing) const;
    void install(Definition definition);
    void save(Definition definition);
    void forget(const Definition& definition);
    void placeSharedTopics();

    QueueManager& manager_;
    std::map<Key, Definition> definitions_;
    std::map<std::string, std::shared_ptr<Queue>, std::less<>> localQueues_;
    std::map<std::string, Definition, std::less<>> sharedTopics_;
    QueueId lastQueueId_ = 0;
};

/// An anchor's string in front of the given one. Throws Refusal.
std::string joinTopic(std::string_view anchor, std::string_view given);

/// Sets CRDATE and CRTIME, or copies them and the internal attributes from `before`; then sets ALTDATE and ALTTIME.
void stampChange(Definition& definition, const Definition* before, Millis now);
void stampAlteration(Definition& definition, Millis now);

} // namespace orchard::core
