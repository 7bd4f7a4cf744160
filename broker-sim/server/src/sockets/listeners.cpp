#include "sockets/listeners.hpp"

#include "core/objects/attributes.hpp"

namespace orchard::server {

class Listeners::Socket final : EventLoop::Watcher {
public:
    Socket(Listeners& owner, net::Descriptor socket, net::Address asked)
        : asked(std::move(asked)), bound(net::localAddress(socket.get())), owner_(owner), loop_(owner.loop_),
          socket_(std::move(socket)),
          retry_(loop_.alarms(), [this] { loop_.change(socket_.get(), *this, true, false); }) {
        loop_.watch(socket_.get(), *this);
    }
    ~Socket() override { loop_.forget(socket_.get()); }

    const net::Address asked;
    const net::Address bound;

private:
    void onReady(bool, bool) override {
        constexpr int mostInOneTurn = 64;
        try {
            for (int count = 0; count < mostInOneTurn; ++count) {
                net::Descriptor accepted = net::accept(socket_);
                if (!accepted) {
                    break;
                }
                owner_.onAccept_(std::move(accepted));
            }
        } catch (const std::runtime_error& error) {
            owner_.options_.log(core::Severity::Error, std::string(error.what()) + "; trying again in a second");
            loop_.change(socket_.get(), *this, false, false);
            retry_.set(loop_.now() + 1000);
        }
    }

    Listeners& owner_;
    EventLoop& loop_;
    net::Descriptor socket_;
    core::Alarm retry_;
};

Listeners::Listeners(EventLoop& loop, const ServerOptions& options, const Admission& admission,
                     std::function<void(net::Descriptor)> onAccept)
    : loop_(loop), options_(options), admission_(admission), onAccept_(std::move(onAccept)) {}

Listeners::~Listeners() = default;

std::shared_ptr<Listeners::Socket> Listeners::open(const net::Address& address) {
    const auto isSame = [&address](const Socket& socket) {
        return socket.bound.port == address.port && socket.asked.host == address.host;
    };
    for (const auto& [name, socket] : byName_) {
        if (isSame(*socket)) {
            return socket;
        }
    }
    for (const auto& socket : stopped_) {
        if (isSame(*socket)) {
            return socket;
        }
    }
    const bool isOwn = address.host == options_.address.host && address.port == options_.address.port;
    net::Descriptor socket = isOwn && early_ ? std::exchange(early_, {}) : net::listenTcp(address);
    admission_.requireMayListen(net::localAddress(socket.get()));
    return std::make_shared<Socket>(*this, std::move(socket), address);
}

net::Address Listeners::startOwn() {
    const std::shared_ptr<Socket> own = open(options_.address);
    byName_[""] = own;
    if (const std::string fault = options_.localSocket ? openLocal() : ""; !fault.empty()) {
        options_.log(core::Severity::Warning,
                     fault + "; clients that name no host or port reach the other queue manager of this name");
    }
    return own->bound;
}

std::string Listeners::openLocal() try {
    local_ = std::make_shared<Socket>(*this, net::listenLocal(options_.name), net::Address());
    return {};
} catch (const net::NetworkError& error) {
    // The former owner may be paused on this machine, and gives the socket up when it wakes.
    if (options_.takeoverAfter) {
        openingLocal_.set(loop_.now() + 1000);
    }
    return error.what();
}

void Listeners::start(const core::Definition& listener) {
    if (const std::string why = core::whyUnusable(listener); !why.empty()) {
        throw core::Refusal(wire::Reason::FunctionNotSupported, why);
    }
    const std::string_view host = listener.text(Attr::IPADDR);
    const auto port = static_cast<std::uint16_t>(listener.number(Attr::PORT));
    try {
        std::shared_ptr<Socket> socket =
            open({host.empty() ? options_.address.host : std::string(host), port != 0 ? port : net::defaultPort});
        options_.log(core::Severity::Info,
                     fmt::format("listener {} is on {}", listener.name, socket->bound.toString()));
        byName_[listener.name] = std::move(socket);
    } catch (const net::NetworkError& error) {
        throw core::Refusal(wire::Reason::ResourceProblem, error.what());
    }
}

void Listeners::stop(std::string_view name) {
    if (const auto found = byName_.find(name); found != byName_.end()) {
        stopped_.push_back(std::move(found->second));
        byName_.erase(found);
    }
}

void Listeners::stopAll() {
    byName_.clear();
    local_.reset();
    openingLocal_.cancel();
}

std::optional<std::uint16_t> Listeners::port(std::string_view name) const {
    const auto found = byName_.find(name);
    return found != byName_.end() ? std::optional(found->second->bound.port) : std::nullopt;
}

} // namespace orchard::server
