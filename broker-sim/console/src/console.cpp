#include "console/console.hpp"

#include "front.hpp"
#include "http/listener.hpp"

namespace orchard::console {

struct Console::Parts {
    Parts(const ConsoleOptions& options, const server::ServerOptions& server)
        : front(options, server), listener(net::listenTcp(options.address), front) {}

    Front front;
    http::Listener listener;
};

struct Console::Showing::Parts {
    Parts(Console& console, server::Server& server)
        : front(console.parts_->front), gateway(server, "SYSTEM.HTTP.SVRCONN"), engine(server, gateway), site(engine) {
        gateway.requireMayListen(console.address());
        front.show(site);
    }
    ~Parts() {
        engine.abandon();
        front.withdraw();
    }

    Front& front;
    server::Gateway gateway;
    EngineCalls engine;
    Site site;
};

Console::Showing::Showing(Console& console, server::Server& server)
    : parts_(std::make_unique<Parts>(console, server)) {}

Console::Showing::~Showing() = default;

Console::Console(const ConsoleOptions& options, const server::ServerOptions& server)
    : parts_(std::make_unique<Parts>(options, server)) {}

Console::~Console() = default;

const net::Address& Console::address() const {
    return parts_->listener.address();
}

} // namespace orchard::console
