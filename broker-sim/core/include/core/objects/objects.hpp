#pragma once

#include "core/base/signal.hpp"
#include "core/objects/definition.hpp"
#include "core/storage/journal.hpp"

#include <api/lookup.hpp>

#include <set>

namespace orchard::core {

/// The attributes of the queue manager object that are read for every message.
struct ManagerSettings {
    std::size_t maxLength = 0;
    std::size_t maxPropertyLength = 0;
    std::size_t maxUncommitted = 0;
    std::size_t maxHandles = 0;
    bool publishSubscribe = true;

    /// Throws Refusal if the message is longer than MAXMSGL.
    void requireFits(std::size_t size) const;
};

/// The definitions of a queue manager's named objects, subscriptions and security records apart. It stores them and
/// checks nothing: commands go through ObjectCommands.
class Objects {
public:
    Objects(Journal& journal, MemoryBudget& memory) : journal_(journal), memory_(memory) {}

    /// All kinds of queue share their names, so the result may be of another kind than was asked for.
    const Definition* find(ObjectKind kind, std::string_view name) const;
    /// Of just this kind, by name.
    std::vector<const Definition*> list(ObjectKind kind) const;
    /// The object whose name is next, or null, for a walk that pauses. One walk has all kinds of queue.
    const Definition* after(ObjectKind kind, std::string_view name) const;
    const Definition& queueManager() const { return *find(ObjectKind::QueueManager, ""); }
    const ManagerSettings& settings() const { return settings_; }

    /// Adds the object, or replaces its definition.
    void save(Definition definition);
    void erase(const Definition& definition);
    /// Takes up the recovered objects.
    void restore();
    /// An id that no queue has, and that no stored entry names.
    QueueId newQueueId() { return ++lastQueueId_; }
    void keepQueueIdsAbove(QueueId id) { lastQueueId_ = std::max(lastQueueId_, id); }
    /// Adds the SYSTEM objects that have never existed here.
    void addSystemObjects(Millis wallTime);

    /// Tells of each object that is saved or restored, and with `true` of each that is about to be erased.
    Signal<const Definition&, bool> changed;

private:
    using Key = std::pair<ObjectKind, std::string_view>;
    static Key keyFor(ObjectKind kind, std::string_view name);
    struct ByKey {
        using is_transparent = void;
        static Key keyOf(Key key) { return key; }
        static Key keyOf(const Definition& definition) { return keyFor(definition.kind, definition.name); }
        bool operator()(const auto& one, const auto& other) const { return keyOf(one) < keyOf(other); }
    };
    using Definitions = std::set<Definition, ByKey>;
    void install(Definition definition);
    std::size_t bytesAddedBy(Definitions::iterator place) const;

    Journal& journal_;
    Definitions definitions_;
    /// Counts the values of attributes. Neighbours share equal ones, as queues made from one model in one second have.
    MemoryBudget& memory_;
    ManagerSettings settings_;
    std::int64_t lastQueueId_ = 0;
};

} // namespace orchard::core
