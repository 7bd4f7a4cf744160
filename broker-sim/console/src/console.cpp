#include "console/console.hpp"

#include "http/listener.hpp"
#include "site.hpp"

namespace orchard::console {
namespace {

net::Descriptor listenOn(const net::Address& address, const server::Gateway& gateway) {
    net::Descriptor socket = net::listenTcp(address);
    gateway.requireMayListen(net::localAddress(socket.get()));
    return socket;
}

} // namespace

struct Console::Parts {
    Parts(server::Server& server, const ConsoleOptions& options)
        : gateway(server, "SYSTEM.HTTP.SVRCONN"), engine(server, gateway), site(engine, options.hostNames),
          listener(listenOn(options.address, gateway), site) {}
    ~Parts() { engine.abandon(); }

    server::Gateway gateway;
    EngineCalls engine;
    Site site;
    http::Listener listener;
};

Console::Console(server::Server& server, const ConsoleOptions& options)
    : parts_(std::make_unique<Parts>(server, options)) {}

Console::~Console() = default;

const net::Address& Console::address() const {
    return parts_->listener.address();
}

} // namespace orchard::console
