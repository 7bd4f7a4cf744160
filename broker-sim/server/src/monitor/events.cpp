#include "monitor/events.hpp"

#include "wire/pcf_ids.hpp"

namespace orchard::server {
namespace {

namespace pcf = wire::pcf;

pcf::Group factsOf(std::int32_t qualifier, const Applicant& applicant, const std::string& cause) {
    pcf::Group facts{{pcf::id::reasonQualifier, qualifier},
                     {pcf::id::connectionName, fmt::format("{}({})", applicant.address.host, applicant.address.port)},
                     {pcf::id::errorText, cause}};
    if (!applicant.channel.empty()) {
        facts.push_back({pcf::id::channelName, applicant.channel});
    }
    return facts;
}

void raiseTlsError(core::Events& events, pcf::Group facts) {
    if (events.enabled().tls) {
        events.raise(
            {core::eventQueue::channel, pcf::command::channelEvent, pcf::event::channelTlsError, std::move(facts)});
    }
}

} // namespace

void raiseStart(core::Events& events) {
    if (events.enabled().startStop) {
        events.raise(
            {core::eventQueue::queueManager, pcf::command::queueManagerEvent, pcf::event::queueManagerActive, {}});
    }
}

void raiseStop(core::Events& events, bool wasQuiesced) {
    if (events.enabled().startStop) {
        const std::int32_t how = wasQuiesced ? pcf::qualifier::quiescing : pcf::qualifier::stopping;
        events.raise({core::eventQueue::queueManager,
                      pcf::command::queueManagerEvent,
                      pcf::event::queueManagerNotActive,
                      {{pcf::id::reasonQualifier, how}}});
    }
}

void raiseConnectRefused(core::Events& events, const Applicant& applicant, const std::string& cause) {
    constexpr std::size_t longestUser = 1024;
    if (!events.enabled().authority) {
        return;
    }
    const bool hasLogin = applicant.credentials.has_value();
    pcf::Group facts =
        factsOf(hasLogin ? pcf::qualifier::loginNotAuthorized : pcf::qualifier::connectNotAuthorized, applicant, cause);
    facts.push_back(
        {pcf::id::user, (hasLogin ? applicant.credentials->user : applicant.assertedUser).substr(0, longestUser)});
    facts.push_back({pcf::id::applicationType, applicant.applicationType});
    facts.push_back({pcf::id::applicationName, applicant.application});
    events.raise({core::eventQueue::queueManager, pcf::command::queueManagerEvent,
                  static_cast<std::int32_t>(wire::Reason::NotAuthorized), std::move(facts)});
}

void raiseHandshakeFailed(core::Events& events, const Applicant& applicant, const std::string& cause) {
    raiseTlsError(events, factsOf(pcf::qualifier::tlsHandshake, applicant, cause));
}

void raiseProtectionRefused(core::Events& events, const Applicant& applicant, const wire::Status& obstacle) {
    using enum wire::StatusCode;
    for (const auto& [code, qualifier] :
         {std::pair(CipherSpec, pcf::qualifier::tlsCipherSpec), std::pair(PeerName, pcf::qualifier::tlsPeerName),
          std::pair(ClientCertificate, pcf::qualifier::tlsClientCertificate)}) {
        if (obstacle.code == code) {
            raiseTlsError(events, factsOf(qualifier, applicant, obstacle.text));
        }
    }
}

} // namespace orchard::server
