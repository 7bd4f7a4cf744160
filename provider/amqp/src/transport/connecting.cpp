// The half of Transport that reaches a broker, and brings a lost connection back.
#include "transport/link.hpp"
#include "transport/transport.hpp"

#include <common/connecting.hpp>
#include <common/tls.hpp>

#include <algorithm>
#include <cerrno>

namespace orchard::amqp {
namespace {

using api::Property;

Greeting greetingFor(const api::Settings& factory, const std::string& host, const std::string& container) {
    Greeting greeting{.host = host,
                      .container = container,
                      .application = factory.isSet(Property::ApplicationName) ? factory.text(Property::ApplicationName)
                                                                              : program_invocation_short_name,
                      .user = factory.text(Property::UserId),
                      .password = factory.text(Property::Password),
                      .hasCertificate = factory.isSet(Property::SslCertFile)};
    if ((greeting.user + greeting.password).find('\0') != std::string::npos) {
        fail(Reason::NotAuthorized, "AMQP's login cannot carry a NUL in USERID or PASSWORD");
    }
    if (greeting.user.empty() && !greeting.password.empty()) {
        fail(Reason::NotAuthorized, "AMQP's login cannot carry a PASSWORD without a USERID");
    }
    return greeting;
}

/// `greet` is given an engine for each address of the host that accepts, until it returns.
void dial(const api::Settings& factory, const net::Address& address, const std::string& container, Deadline deadline,
          const std::function<void(std::shared_ptr<Engine>, Deadline)>& greet) {
    const std::optional<common::ClientTls> tls = common::ClientTls::of(factory);
    const Greeting greeting = greetingFor(factory, address.host, container);
    bool accepted = false;
    const auto open = [&](net::Descriptor socket, Deadline limit) {
        accepted = true;
        net::Stream stream(std::move(socket));
        if (tls) {
            tls->secure(stream, address, limit);
        }
        greet(std::make_shared<Engine>(std::move(stream), greeting), limit);
    };
    try {
        common::reachHost(address, factory.text(Property::LocalAddress), deadline, open);
    } catch (const net::TlsError& error) {
        fail(Reason::SslInitializationError, "cannot connect to " + address.toString() + ": " + error.what());
    } catch (const net::NetworkError& error) {
        if (accepted) {
            fail(Reason::QMgrNotAvailable, "cannot connect to " + address.toString() + " by AMQP: " + error.what());
        }
        fail(Reason::HostNotAvailable, std::string(error.what()) + "; check that an AMQP broker listens there");
    }
}

} // namespace

void Transport::reach(Lock& lock) {
    const std::vector<api::Endpoint> endpoints = factory_.endpoints();
    common::tryInTurn(endpoints.size(), "an AMQP broker", closing_, [&](std::size_t index) {
        tryAddress(lock, {endpoints[index].host, static_cast<std::uint16_t>(endpoints[index].port)});
    });
}

void Transport::tryAddress(Lock& lock, const net::Address& address) {
    const auto greet = [&](std::shared_ptr<Engine> engine, Deadline limit) {
        lock.lock();
        requireWorking();
        engine_ = std::move(engine);
        loginRefused_ = false;
        try {
            setUp(lock, address.toString(), limit);
        } catch (const Interrupted&) {
            requireWorking();
            const std::string loss = loss_;
            if (loginRefused_) {
                fail(Reason::NotAuthorized,
                     "cannot connect to " + address.toString() + " by AMQP: " + loss + "; check USERID and PASSWORD");
            }
            lock.unlock();
            throw net::NetworkError(loss);
        }
    };
    const std::string container = container_;
    const std::unique_ptr<Lock, void (*)(Lock*)> relock(&lock, [](Lock* held) {
        if (!held->owns_lock()) {
            held->lock();
        }
    });
    lock.unlock();
    dial(factory_, address, container, Clock::now() + timeout_, greet);
    enter(State::Up);
}

void Transport::setUp(Lock& lock, const std::string& address, Deadline deadline) {
    // A broker that refuses a connection first opens it, so only the answer to a further request shows that it is in.
    pn_session_t* probe = pn_session(connection());
    pn_session_open(probe);
    turnUntil(lock, [&] { return (pn_session_state(probe) & PN_REMOTE_ACTIVE) != 0; }, deadline);
    pn_session_close(probe);

    if (reconnect_ == api::ReconnectOption::QueueManager && !broker_.address.empty() &&
        engine_->container() != broker_.identity) {
        dropEngine();
        fail(Reason::ReconnectQmidMismatch, address + " now leads to another broker");
    }
    broker_ = {engine_->container(), address, engine_->isArtemis(), engine_->offers("SHARED-SUBS"),
               engine_->offers("DELAYED_DELIVERY")};

    // In this order, so that a message which is sent again finds the connection's own queues and subscriptions.
    for (const Link::Role role : {Link::Role::TemporaryQueue, Link::Role::Consumer, Link::Role::Producer}) {
        for (Channel* channel : channels_) {
            channel->restore(role);
        }
        turnUntil(
            lock, [this] { return std::ranges::none_of(channels_, &Channel::isAttaching); }, Clock::now() + timeout_);
    }
}

void Transport::turnUntil(Lock& lock, const std::function<bool()>& done, Deadline deadline) {
    while (engine_ && !done()) {
        Clock::now() < deadline ? turn(lock, deadline) : breakDown("it did not answer within CONNECTTIMEOUT");
    }
    if (!engine_) {
        throw Interrupted{};
    }
}

void Transport::reconnect(Lock& lock) {
    const std::string lost = "the connection to " + broker_.address + " was lost (" + loss_ + ")";
    for (common::Retries retries{factory_};
         !stateChanged_.wait_until(lock, retries.next(), [this] { return hasEnded(); });) {
        try {
            reach(lock);
            return events_.connectionRestored();
        } catch (const jms::JMSException& error) {
            if (std::exception_ptr cause = retries.verdict(error, lost); cause && !hasEnded()) {
                return end(std::move(cause));
            }
        }
    }
}

void Transport::setClientId(Lock& lock, const std::string& clientId) {
    if (clientId.find('\0') != std::string::npos) {
        throw jms::InvalidClientIDException("with PROVIDER amqp a client id cannot hold a NUL");
    }
    clientId_ = clientId;
    if (clientId == container_) {
        return;
    }
    stateChanged_.wait(lock, [this] { return isUp() || hasEnded(); });
    requireWorking();
    container_ = clientId;
    pn_connection_close(connection());
    flush();
    dropEngine();
    enter(State::Renaming);
    stateChanged_.wait(lock, [this] { return state_ != State::Renaming; });
    requireWorking();
}

void Transport::rename(Lock& lock) {
    try {
        reach(lock);
    } catch (const jms::JMSException&) {
        if (!hasEnded()) {
            events_.connectionLost();
            end(std::current_exception());
        }
    }
}

} // namespace orchard::amqp
