#include "core/commands/message_commands.hpp"

#include "commands/move.hpp"
#include "commands/replay.hpp"
#include "commands/retained_clearing.hpp"
#include "commands/selective_clearing.hpp"

namespace orchard::core {

std::shared_ptr<Queue> MessageCommands::requireIdle(std::string_view name) const {
    std::shared_ptr<Queue> queue = queues_.require(name);
    if (claimed_.contains(queue.get())) {
        throw Refusal(Reason::ObjectInUse, "a MOVE, REPLAY or CLEAR is still at work on queue {}", name);
    }
    return queue;
}

std::shared_ptr<Queue> MessageCommands::requireSource(std::string_view name, Pace pace) const {
    std::shared_ptr<Queue> queue = requireIdle(name);
    if (pace == Pace::AtOnce && queue->isBarred(queue->lastSequence())) {
        throw Refusal(Reason::ObjectInUse, "many messages are still being placed on queue {}; try again", name);
    }
    return queue;
}

std::shared_ptr<void> MessageCommands::claim(const Queue& queue) {
    claimed_.insert(&queue);
    return {nullptr, [this, claimed = &queue](void*) { claimed_.erase(claimed); }};
}

void MessageCommands::run(std::unique_ptr<LongJob> job, Pace pace) {
    if (pace == Pace::InSlices) {
        jobs_.start(std::move(job));
    } else {
        LongJobs alone(queues_.services());
        alone.add(std::move(job));
        alone.finish(queues_.pager());
    }
}

std::size_t MessageCommands::clear(const Principal& principal, std::string_view name) {
    authorizer_.require(principal, Right::Clear, ObjectKind::LocalQueue, name);
    const std::shared_ptr<Queue> queue = requireIdle(name);
    if (queue->status().held > 0 || queue->status().uncommittedPuts > 0) {
        throw Refusal(Reason::ObjectInUse, "queue {} has messages that are not yet committed or acknowledged",
                      queue->name());
    }
    return queues_.clear(*queue);
}

std::shared_ptr<const Cleared> MessageCommands::clear(const Principal& principal, std::string_view queue,
                                                      const Selection& selection, Pace pace) {
    authorizer_.require(principal, Right::Clear, ObjectKind::LocalQueue, queue);
    if (!selection.selector.empty()) { // The count would tell what the messages hold.
        authorizer_.require(principal, Right::Browse, ObjectKind::LocalQueue, queue);
    }
    auto job = std::make_unique<SelectiveClearing>(*this, requireSource(queue, pace), selection);
    std::shared_ptr<const Cleared> progress = job->progress();
    run(std::move(job), pace);
    return progress;
}

std::shared_ptr<const Cleared> MessageCommands::clearRetained(const Principal& principal, std::string pattern,
                                                              Pace pace) {
    auto job = std::make_unique<RetainedClearing>(*this, principal, std::move(pattern));
    std::shared_ptr<const Cleared> progress = job->progress();
    run(std::move(job), pace);
    return progress;
}

std::shared_ptr<const Transfer> MessageCommands::move(const Principal& principal, std::string_view from,
                                                      std::string_view to, const Selection& selection, Pace pace) {
    authorizer_.require(principal, Right::Get, ObjectKind::LocalQueue, from);
    authorizer_.require(principal, Right::Put, ObjectKind::LocalQueue, to);
    const std::shared_ptr<Queue> source = requireSource(from, pace);
    const std::shared_ptr<Queue> target = requireIdle(to);
    if (source == target) {
        throw Refusal(Reason::OptionsError, "messages cannot be moved to the queue that they are on");
    }
    if (!source->settings().canGet) {
        throw Refusal(Reason::GetInhibited, "queue {} has GET(DISABLED)", source->name());
    }
    auto job = std::make_unique<Move>(*this, source, target, principal, selection);
    std::shared_ptr<const Transfer> transfer = job->transfer();
    run(std::move(job), pace);
    return transfer;
}

std::size_t MessageCommands::move(const Principal& principal, std::string_view from, std::string_view to,
                                  const Selection& selection) {
    const std::shared_ptr<const Transfer> transfer = move(principal, from, to, selection, Pace::AtOnce);
    if (transfer->refusal) {
        throw Refusal(*transfer->refusal);
    }
    return transfer->sent;
}

std::shared_ptr<const Transfer> MessageCommands::replay(const Principal& principal, std::string_view queue,
                                                        const Selection& selection, Pace pace) {
    authorizer_.require(principal, Right::Get, ObjectKind::LocalQueue, queue);
    auto job = std::make_unique<Replay>(*this, principal, requireSource(queue, pace), selection);
    std::shared_ptr<const Transfer> transfer = job->transfer();
    run(std::move(job), pace);
    return transfer;
}

void MessageCommands::restore() {
    const auto withId = [this](QueueId id) -> std::shared_ptr<Queue> {
        for (const Definition* queue : queues_.services().objects.list(ObjectKind::LocalQueue)) {
            if (queue->state.queueId == id) {
                return queues_.find(queue->name);
            }
        }
        return nullptr;
    };
    Journal& journal = queues_.services().journal;
    std::map<std::string, std::string> chosen;
    for (Record& stored : journal.takeRecovered(record::chosenToMove)) {
        chosen.emplace(stored.key, std::move(stored.value));
    }
    for (const Record& stored : journal.takeRecovered(record::move)) {
        MovePlan plan = MovePlan::decode(stored.value);
        const std::shared_ptr<Queue> source = withId(plan.source);
        const std::shared_ptr<Queue> target = withId(plan.target);
        if (source && target && chosen.contains(stored.key)) {
            auto job = std::make_unique<Move>(*this, source, target, plan.principal, Selection());
            job->resume(std::move(plan), chosen.extract(stored.key).mapped());
            restored_.add(std::move(job));
        } else {
            journal.erase(record::move, stored.key);
        }
    }
    for (const auto& [key, unused] : chosen) {
        journal.erase(record::chosenToMove, key);
    }
    for (const Record& stored : journal.takeRecovered(record::retainedClearing)) {
        restored_.add(std::make_unique<RetainedClearing>(*this, stored));
    }
}

void MessageCommands::finishRestored() {
    restored_.finish(queues_.pager());
}

} // namespace orchard::core
