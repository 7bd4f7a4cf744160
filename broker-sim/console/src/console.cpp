#include "console/console.hpp"

#include "http/listener.hpp"
#include "site.hpp"

namespace orchard::console {
namespace {

net::Descriptor listenOn(const net::Address& address, const server::Annex& annex) {
    net::Descriptor socket = net::listenTcp(address);
    annex.requireMayListen(net::localAddress(socket.get()));
    return socket;
}

} // namespace

struct Console::Parts {
    Parts(server::Server& server, const ConsoleOptions& options)
        : annex(server, "SYSTEM.HTTP.SVRCONN"), engine(server, annex), site(engine, options.hostNames),
          listener(listenOn(options.address, annex), site) {}
    ~Parts() { engine.abandon(); }

    server::Annex annex;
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
