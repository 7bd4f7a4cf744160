#include "core/objects/events.hpp"

#include "core/objects/attributes.hpp"
#include "wire/pcf_ids.hpp"

#include <bit>

namespace orchard::core {
namespace {

/// A client can fill one turn with calls that fail, and each may raise an event.
constexpr std::size_t mostWaiting = 5000;

/// Logs at 1, 2, 4 and so on, so that a queue that stays full does not flood the log.
void lose(Environment& env, std::uint64_t count, const std::string& why) {
    const std::uint64_t before = std::exchange(env.counters.lostEvents, env.counters.lostEvents + count);
    if (std::bit_width(before) != std::bit_width(before + count)) {
        env.warn("an event message is lost: {}; lost so far: {}", why, before + count);
    }
}

} // namespace

void Events::follow(const Definition& queueManager) {
    const auto isOn = [&queueManager](Attr name) { return !queueManager.is(name, "DISABLED"); };
    switches_ = {.authority = isOn(Attr::AUTHOREV),
                 .inhibit = isOn(Attr::INHIBTEV),
                 .local = isOn(Attr::LOCALEV),
                 .remote = isOn(Attr::REMOTEEV),
                 .startStop = isOn(Attr::STRSTPEV),
                 .performance = isOn(Attr::PERFMEV),
                 .channelRoutine = queueManager.is(Attr::CHLEV, "ENABLED"),
                 .channelExceptions = isOn(Attr::CHLEV),
                 .tls = isOn(Attr::SSLEV),
                 .commands = isOn(Attr::CMDEV),
                 .displayCommands = queueManager.is(Attr::CMDEV, "ENABLED"),
                 .configuration = isOn(Attr::CONFIGEV)};
}

void Events::raise(Event event) {
    if (waiting_.size() < mostWaiting) {
        waiting_.push_back(std::move(event));
    } else {
        ++overflow_;
    }
}

Connection Events::stateOrigin(std::int32_t origin, const wire::Descriptor* message) {
    return {nullptr, [this, formerOrigin = std::exchange(origin_, origin),
                      formerMessage = std::exchange(message_, message)](void*) {
                origin_ = formerOrigin;
                message_ = formerMessage;
            }};
}

wire::pcf::Group Events::contextOf(const Environment& env, const Principal& principal) const {
    namespace id = wire::pcf::id;
    wire::pcf::Group context{{id::eventUser, principal.user},
                             {id::eventOrigin, origin_.value_or(wire::pcf::origin::internal)},
                             {id::eventQueueManager, env.name}};
    if (message_ != nullptr) {
        context.insert(context.end(),
                       {{id::eventAccountingToken, wire::pcf::Bytes{std::string(message_->accountingToken.view())}},
                        {id::eventIdentity, message_->applicationIdentity.str()},
                        {id::eventApplicationType, message_->applicationType},
                        {id::eventApplication, message_->application.str()},
                        {id::eventApplicationOrigin, message_->applicationOrigin.str()}});
    }
    return context;
}

void Events::raiseConfiguration(Environment& env, const Principal& principal, const Definition* before,
                                const Definition* after) {
    namespace pcf = wire::pcf;
    const std::int32_t reason = before == after     ? pcf::event::objectRefreshed
                                : before == nullptr ? pcf::event::objectCreated
                                : after == nullptr  ? pcf::event::objectDeleted
                                                    : pcf::event::objectChanged;
    const wire::Id correlationId = env.newId();
    std::int32_t sequence = 0;
    for (const Definition* object : {before != after ? before : nullptr, after}) {
        const MqIdentity identity = object != nullptr ? mqIdentityOf(object->kind) : MqIdentity();
        if (identity.objectType == 0) {
            continue;
        }
        pcf::Group facts = contextOf(env, principal);
        facts.insert(facts.end(), {{pcf::id::objectType, identity.objectType}, {identity.nameSelector, object->name}});
        if (identity.queueType != 0) {
            facts.emplace_back(pcf::id::queueType, identity.queueType);
        }
        for (const Attribute* row : attributesOf(object->kind)) {
            const bool isStatus = row->id == Attr::CURDEPTH || row->id == Attr::IPPROCS || row->id == Attr::OPPROCS;
            if (row->appliesTo(*object) && !isStatus) {
                const std::string value = row->id == Attr::NAMCOUNT
                                              ? std::to_string(itemsOf(object->text(Attr::NAMES)).size())
                                              : std::string(object->text(row->id));
                if (std::optional<pcf::Parameter> fact = row->mq.toPcf(value, row->domain.isList())) {
                    facts.push_back(std::move(*fact));
                }
            }
        }
        raise({eventQueue::configuration, pcf::command::configurationEvent, reason, std::move(facts), ++sequence,
               object == after || after == nullptr, correlationId});
    }
}

void Events::deliver(Environment& env, const std::function<void(Event&)>& put) {
    isDelivering_ = true;
    for (Event& event : std::exchange(waiting_, {})) {
        try {
            put(event);
            ++env.counters.events;
        } catch (const Refusal& refusal) {
            lose(env, 1, refusal.what());
        }
    }
    isDelivering_ = false;
    lose(env, std::exchange(overflow_, 0), "too many came at once");
}

} // namespace orchard::core
