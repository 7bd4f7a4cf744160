#include "core/sessions/refused_calls.hpp"

#include "core/base/limits.hpp"
#include "core/objects/system_objects.hpp"
#include "wire/pcf_ids.hpp"

namespace orchard::core {
namespace {

namespace pcf = wire::pcf;

bool isReported(const EventSwitches& enabled, Reason reason) {
    switch (reason) {
    case Reason::NotAuthorized:
        return enabled.authority;
    case Reason::GetInhibited:
    case Reason::PutInhibited:
        return enabled.inhibit;
    case Reason::AliasBaseQTypeError:
    case Reason::UnknownAliasBaseQ:
    case Reason::UnknownObjectName:
        return enabled.local;
    case Reason::RemoteQNameError:
    case Reason::UnknownRemoteQMgr:
    case Reason::UnknownXmitQ:
    case Reason::XmitQUsageError:
        return enabled.remote;
    default:
        return false;
    }
}

std::uint64_t& counterOf(Counters::Failures& failed, const Attempt& attempt) {
    switch (attempt.verb) {
    case Verb::Open:
        return failed.opens;
    case Verb::Close:
        return failed.closes;
    case Verb::Put:
        return attempt.topic.empty() ? failed.puts : failed.publications;
    case Verb::Get:
        return failed.gets;
    default:
        return failed.subscribes;
    }
}

std::int32_t qualifierOf(Verb verb) {
    return verb == Verb::Subscribe ? pcf::qualifier::subscribeNotAuthorized
           : verb == Verb::Close   ? pcf::qualifier::closeNotAuthorized
                                   : pcf::qualifier::openNotAuthorized;
}

} // namespace

void reportRefusal(Counters& counters, Events& events, const Peer& peer, const Attempt& attempt,
                   const Refusal& refusal) {
    ++counterOf(counters.failed, attempt);
    if (!isReported(events.enabled(), refusal.reason()) || attempt.name == policyQueueName) {
        return;
    }
    std::vector<pcf::Parameter> facts;
    const auto addIfKnown = [&facts](std::int32_t id, std::string_view text) {
        if (!text.empty()) {
            facts.emplace_back(id, std::string(text.substr(0, limits::topicLength)));
        }
    };
    if (refusal.reason() == Reason::NotAuthorized) {
        facts.emplace_back(pcf::id::reasonQualifier, qualifierOf(attempt.verb));
        if (attempt.verb != Verb::Close) {
            facts.emplace_back(attempt.verb == Verb::Subscribe ? pcf::id::subscribeOptions : pcf::id::openOptions,
                               attempt.options);
        }
    }
    facts.emplace_back(pcf::id::user, peer.principal.user);
    facts.emplace_back(pcf::id::applicationType, peer.applicationType);
    facts.emplace_back(pcf::id::applicationName, peer.application);
    if (isQueue(attempt.kind) || attempt.kind == ObjectKind::Topic) {
        addIfKnown(isQueue(attempt.kind) ? pcf::id::queueName : pcf::id::topicName, attempt.name);
    }
    addIfKnown(pcf::id::topicString, attempt.topic);
    addIfKnown(pcf::id::objectQueueManager, attempt.owner);
    addIfKnown(pcf::id::connectionName, peer.address);
    addIfKnown(pcf::id::channelName, peer.channel);
    events.raise({eventQueue::queueManager, pcf::command::queueManagerEvent,
                  static_cast<std::int32_t>(refusal.reason()), std::move(facts)});
}

} // namespace orchard::core
