#include "core/queues/entry_finder.hpp"

#include "core/queues/long_jobs.hpp"
#include "core/queues/queue.hpp"

namespace orchard::core {
namespace {

/// Of two entries that may be absent, the one that `order` puts first.
std::optional<Entries::iterator> earlier(std::optional<Entries::iterator> one, Entries::iterator other,
                                         Entries::iterator othersEnd, auto order) {
    return other != othersEnd && (!one || order(other->first) < order((*one)->first)) ? other : one;
}

} // namespace

const PageIndex* EntryFinder::pages() const {
    return queue_.paged_ ? &queue_.paged_->index() : nullptr;
}

std::optional<Sighting> EntryFinder::firstReady(EntryKey first, EntryKey beyond, Probe probe) const {
    Backlog& backlog = queue_.backlog();
    std::optional<Sighting> found;
    if (const Position position = backlog.from(first, probe); position != backlog.end() && position->first < beyond) {
        found = {beyond = position->first, position};
    }
    const std::optional<EntryKey> paged =
        pages() != nullptr ? pages()->firstBetween(first, beyond, Scope::Ready, probe) : std::nullopt;
    return paged ? Sighting{*paged} : found;
}

std::optional<Sighting> EntryFinder::firstFrom(EntryKey key, Scope scope) const {
    const std::optional<Position> resident = residentFrom(key, scope);
    const EntryKey beyond = resident ? (*resident)->first : beyondAllKeys;
    if (const auto paged = pages() != nullptr ? pages()->firstBetween(key, beyond, scope) : std::nullopt) {
        return Sighting{*paged};
    }
    return resident ? std::optional(Sighting{beyond, resident}) : std::nullopt;
}

std::optional<Entries::iterator> EntryFinder::residentFrom(EntryKey key, Scope scope) const {
    queue_.unpackFrames();
    Entries& resting = queue_.resting();
    Entries& delayed = queue_.delayed();
    auto first = earlier(std::nullopt, queue_.backlog().from(key), queue_.backlog().end(), std::identity());
    first = earlier(first, resting.lower_bound(key), resting.end(), std::identity());
    return scope == Scope::All ? earlier(first, delayed.lower_bound(key), delayed.end(), std::identity()) : first;
}

bool EntryFinder::isReady(EntryKey key) const {
    const Position position = queue_.backlog().find(key);
    return position != queue_.backlog().end() ? !position->second.message->hasExpired(queue_.services().env.now())
                                              : pages() != nullptr && pages()->contains(sequenceOf(key));
}

std::optional<Entries::iterator> EntryFinder::findVisible(EntryKey key) const {
    if (pages() != nullptr && pages()->contains(sequenceOf(key))) {
        loadPage(key);
    }
    const std::optional<Position> found = residentFrom(key, Scope::Ready);
    return found && (*found)->first == key ? found : std::nullopt;
}

std::optional<Entries::iterator> EntryFinder::entryFrom(EntryKey key, Scope scope) const {
    std::optional<Sighting> first;
    while ((first = firstFrom(key, scope)) && !first->position) {
        loadPage(first->key);
    }
    return first ? first->position : std::nullopt;
}

std::optional<Entries::iterator> EntryFinder::oldest(Scope scope) const {
    queue_.unpackFrames();
    while (true) {
        auto first = earlier(std::nullopt, queue_.backlog().oldest(), queue_.backlog().end(), sequenceOf);
        if (scope == Scope::All) {
            for (Entries* entries : {&queue_.resting(), &queue_.delayed()}) {
                first = earlier(first, oldestOf(*entries), entries->end(), sequenceOf);
            }
        }
        const std::optional<std::int64_t> paged = pages() != nullptr ? pages()->oldest(scope) : std::nullopt;
        if (!paged || (first && sequenceOf((*first)->first) < *paged)) {
            return first;
        }
        queue_.paged_->load(blockOf(*paged));
    }
}

void EntryFinder::loadPage(EntryKey key) const {
    queue_.paged_->load(blockOf(sequenceOf(key)));
}

void EntryFinder::requestPages(EntryKey key, Probe probe, Scope scope) const {
    QueueServices& services = queue_.services();
    // A search by id most likely needs just the one.
    const bool isById = probe && pages()->pages().at(blockOf(sequenceOf(key))).hasFingerprints;
    std::size_t left = isById || services.env.memory.callsForPaging(0) ? 1 : 4;
    for (std::optional<EntryKey> next = key; next;) {
        queue_.paged_->request(blockOf(sequenceOf(*next)));
        const EntryKey nextBlock = *next - slotOf(sequenceOf(*next)) + blockSize;
        next = --left > 0 ? pages()->firstBetween(nextBlock, beyondAllKeys, scope, probe) : std::nullopt;
    }
    services.reading.insert(queue_.shared_from_this());
}

bool EntryFinder::pageInBodies(Position position, std::size_t count, Probe probe) const {
    MessagePool& messages = queue_.services().messages;
    if (messages.isInMemory(*position->second.message)) {
        return true;
    }
    for (std::size_t bytes = 0; count > 0; --count) {
        if (const Message& message = *position->second.message; !messages.isInMemory(message)) {
            messages.pageIns().request(message.id, message.size);
            bytes += message.size;
        }
        const std::optional<Sighting> next = firstReady(position->first + 1, beyondAllKeys, probe);
        if (next && !next->position && !probe) {
            requestPages(next->key);
        }
        if (!next || !next->position ||
            bytes + (*next->position)->second.message->size > messages.pageIns().limit() / 4) {
            break;
        }
        position = *next->position;
    }
    queue_.services().reading.insert(queue_.shared_from_this());
    return false;
}

bool EntryFinder::mayRead(Position position, Effort& effort) const {
    constexpr std::size_t readAhead = 1024;
    return effort.takeRead() || pageInBodies(position, readAhead);
}

} // namespace orchard::core
