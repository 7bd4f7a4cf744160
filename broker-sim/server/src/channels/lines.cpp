#include "channels/lines.hpp"

#include "channels/socket_line.hpp"
#include "engine.hpp"
#include "monitor/entrance_events.hpp"

#include <api/quiet_thread.hpp>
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
        throw net::TlsError("the certificate of " + address.toString() + " is for " + subject + ", but SSLPEER is " +
                            route.peer);
    }
}

/// Throws std::exception.
net::Stream connect(const Route& route) {
    std::optional<net::Address> source;
    if (!route.source.empty()) {
        const bool namesPort = route.source.ends_with(')');
        source = net::parseAddress(route.source);
        source->port = namesPort ? source->port : 0;
    }
    std::string faults;
    for (const net::Address& address : net::parseAddressList(route.addresses)) {
        try {
            const net::Deadline deadline = std::chrono::steady_clock::now() + timeForEachAddress;
            net::Stream stream(net::connectTcp(address, deadline, source));
            if (!route.cipher.empty() || !route.peer.empty()) {
                secure(stream, route, address, deadline);
            }
            return stream;
        } catch (const net::NetworkError& error) {
            faults.append(faults.empty() ? "" : "; ").append(error.what());
        }
    }
    throw net::NetworkError(faults.empty() ? "CONNAME names no address" : faults);
}

} // namespace

struct Lines::Doorway {
    std::mutex mutex;
    EventLoop* loop = nullptr;
};

Lines::Lines(Engine& engine) : engine_(engine), doorway_(std::make_shared<Doorway>()) {
    doorway_->loop = &engine.loop();
}

Lines::~Lines() {
    const std::scoped_lock lock(doorway_->mutex);
    doorway_->loop = nullptr;
}

core::Millis Lines::now() const {
    return engine_.loop().now();
}

core::Alarms& Lines::alarms() {
    return engine_.loop().alarms();
}

SocketLine& Lines::add() {
    return *lines_.emplace(++lastNumber_, std::make_unique<SocketLine>(engine_)).first->second;
}

network::Line& Lines::dial(const core::Definition& channel) {
    SocketLine& line = add();
    const auto text = [&channel](std::string_view attribute) { return std::string(channel.text(attribute)); };
    const Route route{text("CONNAME"), text("LOCLADDR"), text("SSLCIPH"), text("SSLPEER"),
                      engine_.admission().certificates().forDialing()};
    const auto finish = [this, number = lastNumber_](const std::shared_ptr<net::Stream>& stream,
                                                     const std::string& fault) {
        if (const auto found = lines_.find(number); found != lines_.end()) {
            stream ? found->second->attach(std::move(*stream)) : found->second->lose(fault);
        }
    };
    const auto work = [route, finish, doorway = doorway_] {
        std::shared_ptr<net::Stream> stream;
        std::string fault;
        try {
            stream = std::make_shared<net::Stream>(connect(route));
        } catch (const std::exception& error) {
            fault = error.what();
        }
        const std::scoped_lock lock(doorway->mutex);
        if (doorway->loop != nullptr) {
            doorway->loop->post([finish, stream = std::move(stream), fault] { finish(stream, fault); });
        }
    };
    try {
        // Looking up a name cannot be interrupted, so a queue manager that stops does not wait for the thread.
        api::startQuietThread("orchard-dial", work).detach();
    } catch (const std::system_error& error) {
        engine_.loop().post([finish, fault = std::string(error.what())] { finish(nullptr, fault); });
    }
    return line;
}

void Lines::adopt(net::Stream stream, Applicant applicant, const wire::InitialData& offer) {
    applicant.channel = offer.channel.str();
    applicant.queueManager = offer.queueManager.str();
    applicant.isOwner = false;
    const auto admit = [&](const core::Definition& channel) {
        std::variant<core::Principal, wire::Status> verdict = wire::Status{
            wire::StatusCode::Security, "channel " + channel.name + " refuses this queue manager; the log of " +
                                            engine_.manager().name() + " says why"};
        if (const std::optional<wire::Status> obstacle = Admission::obstacleTo(channel, applicant)) {
            raiseProtectionRefused(engine_.manager().context(), applicant, channel.name, *obstacle);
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
    SocketLine& line = add();
    line.attach(std::move(stream));
    engine_.network().accept(line, {offer, applicant.address.host, admit});
}

void Lines::flush() {
    std::erase_if(lines_, [](const auto& item) {
        item.second->flush();
        return item.second->isOver();
    });
}

} // namespace orchard::server
