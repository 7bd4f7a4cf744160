#include "transport/dial.hpp"

#include "transport/conditions.hpp"

#include <common/connecting.hpp>
#include <common/tls.hpp>

#include <cerrno>

namespace orchard::amqp {
namespace {

using api::Property;

Login loginFor(const api::Settings& factory, const std::string& host, const std::string& container) {
    Login login{.host = host,
                .container = container,
                .application = factory.isSet(Property::ApplicationName) ? factory.text(Property::ApplicationName)
                                                                        : program_invocation_short_name,
                .user = factory.text(Property::UserId),
                .password = factory.text(Property::Password),
                .hasCertificate = factory.isSet(Property::SslCertFile)};
    if ((login.user + login.password).find('\0') != std::string::npos) {
        fail(Reason::NotAuthorized, "AMQP's login cannot carry a NUL in USERID or PASSWORD");
    }
    if (login.user.empty() && !login.password.empty()) {
        fail(Reason::NotAuthorized, "AMQP's login cannot carry a PASSWORD without a USERID");
    }
    return login;
}

} // namespace

void dial(const api::Settings& factory, const net::Address& address, const std::string& container, Deadline deadline,
          const std::function<void(std::shared_ptr<Engine>, Deadline)>& greet) {
    const std::optional<common::ClientTls> tls = common::ClientTls::of(factory);
    const Login login = loginFor(factory, address.host, container);
    bool accepted = false;
    const auto open = [&](net::Descriptor socket, Deadline limit) {
        accepted = true;
        net::Stream stream(std::move(socket));
        if (tls) {
            tls->secure(stream, address, limit);
        }
        greet(std::make_shared<Engine>(std::move(stream), login), limit);
    };
    try {
        common::reachHost(address, factory.text(Property::LocalAddress), deadline, open);
    } catch (const net::TlsError& error) {
        fail(Reason::SslInitializationError, "cannot connect to {}: {}", address.toString(), error.what());
    } catch (const net::NetworkError& error) {
        if (accepted) {
            fail(Reason::QMgrNotAvailable, "cannot connect to {} by AMQP: {}", address.toString(), error.what());
        }
        fail(Reason::HostNotAvailable, "{}; check that an AMQP broker listens there", error.what());
    }
}

} // namespace orchard::amqp
