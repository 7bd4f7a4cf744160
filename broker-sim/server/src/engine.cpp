#include "engine.hpp"

#include "monitor/events.hpp"

#include <random>

namespace orchard::server {
namespace {

core::CoreOptions coreOptions(const ServerOptions& options) {
    std::random_device source;
    return {options.name, options.memoryBudget, std::uniform_int_distribution<std::uint64_t>()(source),
            wallClock(),  options.log,          options.standard};
}

} // namespace

Engine::Engine(ServerOptions options, std::unique_ptr<core::Store> store)
    : options_(std::move(options)), store_(std::move(store)), manager_(*store_, coreOptions(options_)),
      disk_(
          manager_, *store_, loop_, [this] { resumptions_.markTimeline(); }, [this] { onSynced(); }),
      partners_(*this), network_(manager_, partners_), administrator_(manager_, *this, network_),
      listeners_(loop_, options_, admission_, [this](net::Descriptor socket) { accept(std::move(socket)); }) {
    if (options_.takeoverAfter) {
        loop_.guardOutput([this] { store_->checkOwnership(); });
        saveClockEachSecond();
    }
}

/// Or a change of the database's clock would later count as time that nobody served. The turn also lets an idle loop
/// see that it has lost the store.
void Engine::saveClockEachSecond() {
    manager_.saveClock();
    savingClock_.set(loop_.now() + 1000);
}

net::Address Engine::listen() {
    const net::Address address = listeners_.startOwn();
    grants_.zones().setListenAddress(address);
    for (const core::Definition* listener : manager_.objects().list(core::ObjectKind::Listener)) {
        try {
            if (!listener->is(Attr::CONTROL, "MANUAL") && !listeners_.port(listener->name)) {
                listeners_.start(*listener);
            }
        } catch (const core::Refusal& refusal) {
            log(core::Severity::Error, fmt::format("listener {} does not start: {}", listener->name, refusal.what()));
        }
    }
    try {
        reloadCertificates();
    } catch (const core::Refusal& refusal) {
        log(core::Severity::Error, std::string("no client can use TLS: ") + refusal.what());
    }
    for (const std::string& channel : clientChannels_.stopped()) {
        env().warn("channel {} is stopped, and refuses clients until START CHANNEL", channel);
    }
    disk_.syncAll();
    return address;
}

void Engine::run() {
    raiseStart(manager_.events());
    loop_.run(*this);
    shutDown();
}

void Engine::quiesce() {
    listeners_.stopAll();
    quiescence_.begin();
}

void Engine::closeAsStopping(ClientSocket& socket) const {
    socket.protocol().close(
        {wire::StatusCode::QueueManagerEnding, fmt::format("queue manager {} is stopping", manager_.name())});
}

void Engine::shutDown() {
    listeners_.stopAll();
    // Clients get the replies that waited for the disk before they are told of the stop.
    disk_.syncAll();
    for (const auto& [number, socket] : clients_) {
        closeAsStopping(*socket);
    }
    network_.shutDown();
    flushClients();
    manager_.finishClosing();
    raiseStop(manager_.events(), isQuiescing());
    manager_.deliverEvents();
    resumptions_.saveAsComplete();
    manager_.saveClock();
    disk_.syncAll();
    partners_.flush();
}

void Engine::begin() {
    clock_.tick();
    env().clock.alarms.ringUntil(env().now());
}

std::optional<core::Millis> Engine::end() {
    // A flush can make more work: a closed socket gives its messages back, and an emptied one can take more.
    do {
        manager_.dispatch();
        network_.dispatch();
        grants_.dispatch();
        submitChanges();
        if (isQuiescing()) {
            for (ClientSocket* idle : quiescence_.idleSockets()) {
                closeAsStopping(*idle);
            }
        }
        flushClients();
    } while (manager_.needsDispatch() || network_.needsDispatch() || grants_.needsDispatch());
    partners_.flush();
    submitChanges();
    listeners_.sweep();
    if (isQuiescing() && clients_.empty()) {
        loop_.quit();
    }
    const std::optional<core::Millis> alarm = env().clock.alarms.next();
    return alarm ? std::optional(*alarm - env().now()) : std::nullopt;
}

void Engine::submitChanges() {
    const bool isAwaited = !awaitingSync_.empty() || !afterSync_.empty() || network_.awaitsSync();
    isAwaited ? disk_.submit() : disk_.submitSoon();
    disk_.submitReads();
}

void Engine::flushClients() {
    for (std::size_t next = 0; next < toFlush_.size(); ++next) {
        ClientSocket* socket = toFlush_[next];
        socket->flush();
        if (socket->isFinished()) {
            awaitingSync_.erase(socket);
            clients_.erase(socket->number());
        }
    }
    toFlush_.clear();
}

void Engine::onSynced() {
    pace_.onSynced();
    network_.onSynced();
    for (ClientSocket* socket : std::exchange(awaitingSync_, {})) {
        socket->onSynced();
    }
    for (; !afterSync_.empty() && journal().isSynced(afterSync_.front().first); afterSync_.pop_front()) {
        afterSync_.front().second();
    }
}

void Engine::whenSynced(std::function<void()> action) {
    if (journal().isSynced(journal().latest())) {
        action();
    } else {
        afterSync_.emplace_back(journal().latest(), std::move(action));
    }
}

void Engine::accept(net::Descriptor socket) {
    constexpr std::size_t mostBeingRefused = 256;
    if (clients_.size() >= buffers_.mostSockets() + mostBeingRefused) {
        return;
    }
    const std::uint64_t number = ++lastSocketNumber_;
    clients_.emplace(number, std::make_unique<ClientSocket>(*this, number, std::move(socket)));
}

void Engine::stopChannel(std::string_view name) {
    clientChannels_.setStopped(std::string(name), true);
    for (const auto& [number, socket] : clients_) {
        if (socket->protocol().terms().channel == name) {
            socket->protocol().close({wire::StatusCode::ClosedByUser, fmt::format("channel {} was stopped", name)});
        }
    }
}

void Engine::reloadCertificates() try {
    if (!manager_.objects().queueManager().text(Attr::SSLKEYR).empty()) {
        admission_.certificates().reload();
    }
} catch (const net::TlsError& error) {
    throw core::Refusal(wire::Reason::SslInitializationError, error.what());
}

} // namespace orchard::server
