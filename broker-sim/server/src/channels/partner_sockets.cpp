#include "channels/partner_sockets.hpp"

#include "engine.hpp"
#include "monitor/events.hpp"

#include <match/name_pattern.hpp>
#include <wire/cipher_spec.hpp>

namespace orchard::server {
namespace {

constexpr std::chrono::seconds timeForEachAddress{10};

/// A copy of all that dialling needs, because it runs on a thread of its own.
struct Route {
    std::string addresses;
    std::string source;
    std::string cipher;
    std::string peer;
    net::TlsSettings tls;
    /// The place among the addresses to start with.
    std::size_t first = 0;
};

struct Reached {
    net::Stream stream;
    std::size_t place = 0;
};

void secure(net::Stream& stream, Route route, const net::Address& address, net::Deadline deadline) {
    if (!route.cipher.empty()) {
        const wire::CipherSpec& spec = wire::cipherSpecNamed(route.cipher);
        route.tls.lowestVersion = spec.lowestVersion;
        route.tls.highestVersion = spec.highestVersion;
        route.tls.suite = spec.suite();
    }
    stream.connectTls(net::TlsContext(net::TlsContext::Role::Client, route.tls), address.host, deadline);
    if (const std::string subject = stream.tlsFacts()->subject; !match::NamePattern(route.peer).matches(subject)) {
        throw net::TlsError(
            fmt::format("the certificate of {} is for {}, but SSLPEER is {}", address.toString(), subject, route.peer));
    }
}

/// Throws std::exception.
Reached connect(const Route& route) {
    std::optional<net::Address> source;
    if (!route.source.empty()) {
        const bool namesPort = route.source.ends_with(')');
        source = net::parseAddress(route.source);
        source->port = namesPort ? source->port : 0;
    }
    std::string faults;
    const std::vector<net::Address> addresses = net::parseAddressList(route.addresses);
    for (std::size_t tried = 0; tried < addresses.size(); ++tried) {
        const std::size_t place = (route.first + tried) % addresses.size();
        const net::Address& address = addresses[place];
        try {
            const net::Deadline deadline = std::chrono::steady_clock::now() + timeForEachAddress;
            net::Stream stream(net::connectTcp(address, deadline, source));
            if (!route.cipher.empty() || !route.peer.empty()) {
                secure(stream, route, address, deadline);
            }
            return {std::move(stream), place};
        } catch (const net::NetworkError& error) {
            faults.append(faults.empty() ? "" : "; ").append(error.what());
        }
    }
    throw net::NetworkError(faults.empty() ? "CONNAME names no address" : faults);
}

} // namespace

core::Millis PartnerSockets::now() const {
    return engine_.loop().now();
}

core::Alarms& PartnerSockets::alarms() {
    return engine_.loop().alarms();
}

PartnerSocket& PartnerSockets::add() {
    return *sockets_.emplace(++lastNumber_, std::make_unique<PartnerSocket>(engine_)).first->second;
}

network::Connection& PartnerSockets::dial(const core::Definition& channel) {
    PartnerSocket& socket = add();
    const auto text = [&channel](Attr attribute) { return std::string(channel.text(attribute)); };
    const auto detour = detours_.extract(channel.name);
    const Route route{text(Attr::CONNAME),
                      text(Attr::LOCLADDR),
                      text(Attr::SSLCIPH),
                      text(Attr::SSLPEER),
                      engine_.admission().certificates().forDialing(),
                      detour ? detour.mapped() : 0};
    const auto reached = std::make_shared<std::optional<Reached>>();
    const auto finish = [this, number = lastNumber_, name = channel.name, reached](const std::string& fault) {
        const auto found = sockets_.find(number);
        if (found == sockets_.end()) {
            return;
        }
        if (!*reached) {
            found->second->lose(fault);
            return;
        }
        found->second->whenSilent([this, name, next = (*reached)->place + 1] { detours_[name] = next; });
        found->second->attach(std::move((*reached)->stream));
    };
    engine_.loop().runDetached("orchard-dial", [route, reached] { *reached = connect(route); }, finish);
    return socket;
}

void PartnerSockets::adopt(net::Stream stream, Applicant applicant, const wire::InitialData& offer) {
    applicant.queueManager = offer.queueManager.str();
    applicant.isOwner = false;
    const auto admit = [&](const core::Definition& channel) {
        std::variant<core::Principal, wire::Status> verdict = wire::Status{
            wire::StatusCode::Security, fmt::format("channel {} refuses this queue manager; the log of {} says why",
                                                    channel.name, engine_.manager().name())};
        if (const std::optional<wire::Status> obstacle = Admission::obstacleTo(channel, applicant)) {
            raiseProtectionRefused(engine_.manager().events(), applicant, *obstacle);
            return verdict = *obstacle;
        }
        // Without a password to check, the answer comes at once.
        engine_.admission().admit(applicant, [&verdict](const Verdict& given) {
            if (const auto* principal = std::get_if<core::Principal>(&given)) {
                verdict = *principal;
            }
        });
        return verdict;
    };
    PartnerSocket& socket = add();
    socket.attach(std::move(stream));
    network::Caller caller{offer, applicant.address.host, admit};
    // The sender leaves after two silent intervals, which is when a standby takes over from a hung process.
    if (const auto takeoverAfter = engine_.options().takeoverAfter) {
        const auto longest = static_cast<std::int32_t>(*takeoverAfter / std::chrono::seconds(2));
        caller.offer.heartbeatSeconds = std::min(offer.heartbeatSeconds, std::max(longest, 1));
    }
    engine_.network().accept(socket, caller);
}

void PartnerSockets::flush() {
    std::erase_if(sockets_, [](const auto& item) {
        item.second->flush();
        return item.second->isOver();
    });
}

} // namespace orchard::server
