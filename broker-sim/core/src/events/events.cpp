#include "core/events.hpp"

#include "core/queue_manager.hpp"
#include "core/routes.hpp"
#include "wire/pcf_ids.hpp"

#include <bit>

namespace orchard::core {
namespace {

namespace pcf = wire::pcf;

/// In one turn, which a client can fill with calls that fail.
constexpr std::size_t mostWaiting = 5000;

void put(QueueManager& manager, Event& event) {
    const Definition* queue = manager.objects().find(ObjectKind::LocalQueue, event.queue);
    if (queue == nullptr) {
        throw Refusal(Reason::UnknownObjectName, "there is no queue " + event.queue);
    }
    wire::Descriptor descriptor = manager.ownDescriptor(wire::format::event);
    descriptor.persistence = queue->is("DEFPSIST", "YES") ? wire::persistence::yes : wire::persistence::no;
    descriptor.priority = static_cast<std::int32_t>(queue->number("DEFPRTY"));
    event.parameters.insert(event.parameters.begin(), {pcf::id::queueManagerName, manager.name()});
    const std::string data = pcf::encode({.type = pcf::type::event,
                                          .command = event.command,
                                          .completion = event.command == pcf::command::commandEvent ? 0 : 1,
                                          .reason = event.reason,
                                          .parameters = std::move(event.parameters)},
                                         wire::orderOfEncoding(descriptor.encoding));
    UnitOfWork work(manager);
    stageArrival(manager, work, {.isSystem = true}, {event.queue, {}}, {descriptor, data});
    work.commit();
}

/// Logs at 1, 2, 4 and so on, so that a queue that stays full does not flood the log.
void lose(Context& context, std::uint64_t count, const std::string& why) {
    const std::uint64_t before = std::exchange(context.counters.lostEvents, context.counters.lostEvents + count);
    if (std::bit_width(before) != std::bit_width(before + count)) {
        context.log(Severity::Warning,
                    "an event message is lost: " + why + "; lost so far: " + std::to_string(before + count));
    }
}

} // namespace

void Events::follow(const Definition& queueManager) {
    const auto isOn = [&queueManager](std::string_view name) { return !queueManager.is(name, "DISABLED"); };
    switches_ = {.authority = isOn("AUTHOREV"),
                 .inhibit = isOn("INHIBTEV"),
                 .local = isOn("LOCALEV"),
                 .remote = isOn("REMOTEEV"),
                 .startStop = isOn("STRSTPEV"),
                 .performance = isOn("PERFMEV"),
                 .channelRoutine = queueManager.is("CHLEV", "ENABLED"),
                 .channelExceptions = isOn("CHLEV"),
                 .tls = isOn("SSLEV"),
                 .commands = isOn("CMDEV"),
                 .displayCommands = queueManager.is("CMDEV", "ENABLED")};
}

void Events::raise(Event event) {
    if (waiting_.size() < mostWaiting) {
        waiting_.push_back(std::move(event));
    } else {
        ++overflow_;
    }
}

void Events::deliver(QueueManager& manager) {
    Context& context = manager.context();
    for (const std::shared_ptr<Queue>& queue : std::exchange(switched_, {})) {
        if (!queue->isDeleted()) {
            manager.objects().amend(queue->definition());
        }
    }
    isDelivering_ = true;
    for (Event& event : std::exchange(waiting_, {})) {
        try {
            put(manager, event);
            ++context.counters.events;
        } catch (const Refusal& refusal) {
            lose(context, 1, refusal.what());
        }
    }
    isDelivering_ = false;
    lose(context, std::exchange(overflow_, 0), "too many came at once");
}

} // namespace orchard::core
