#include "engine.hpp"

#include "link.hpp"
#include "runtime/wall_clock.hpp"

#include <store/sqlite_store.hpp>

#include <random>

namespace orchard::server {
namespace {

constexpr const char* stoppedChannelKind = "stopped client channel";

core::CoreOptions coreOptions(const ServerOptions& options) {
    std::random_device source;
    return {options.name, options.memoryBudget, std::uniform_int_distribution<std::uint64_t>()(source), wallClock(),
            options.log};
}

std::unique_ptr<core::Store> openStore(const ServerOptions& options) {
    if (!core::isValidObjectName(options.name)) {
        throw std::runtime_error("a queue manager's name is 1 to 48 letters, digits and the characters . _ / %");
    }
    return store::openStore(options.dataFolder);
}

} // namespace

Engine::Engine(ServerOptions options)
    : options_(std::move(options)), store_(openStore(options_)), manager_(*store_, coreOptions(options_)),
      disk_(
          manager_, loop_, [this] { resumptions_.saveChanged(); }, [this] { onSynced(); }),
      lines_(*this), network_(manager_, lines_), administrator_(manager_, *this, network_), admission_(*this),
      listeners_(*this, [this](net::Descriptor socket) { accept(std::move(socket)); }) {
    for (const core::Record& record : manager_.takeRecovered(stoppedChannelKind)) {
        stoppedChannels_.insert(record.key);
    }
}

Engine::~Engine() = default;

net::Address Engine::listen() {
    const net::Address address = listeners_.startOwn();
    grants_.zones().setHome(address);
    for (const core::Definition* listener : manager_.objects().list(core::ObjectKind::Listener)) {
        try {
            if (!listener->is("CONTROL", "MANUAL") && !listeners_.port(listener->name)) {
                listeners_.start(*listener);
            }
        } catch (const core::Refusal& refusal) {
            log(core::Severity::Error, "listener " + listener->name + " does not start: " + refusal.what());
        }
    }
    try {
        reloadCertificates();
    } catch (const core::Refusal& refusal) {
        log(core::Severity::Error, std::string("no client can use TLS: ") + refusal.what());
    }
    for (const std::string& channel : stoppedChannels_) {
        log(core::Severity::Warning, "channel " + channel + " is stopped, and refuses clients until START CHANNEL");
    }
    disk_.syncAll();
    return address;
}

void Engine::run() {
    monitor_.noteStart();
    loop_.run(*this);
    shutDown();
}

void Engine::shutDown() {
    listeners_.stopAll();
    // First the answers to what was done, then the news that nothing more will be.
    disk_.syncAll();
    onSynced();
    for (const auto& [number, link] : links_) {
        dismiss(*link);
    }
    network_.shutDown();
    attendLinks();
    monitor_.noteStop(quiescing_);
    resumptions_.saveAsComplete();
    manager_.context().saveClock();
    disk_.syncAll();
    network_.onSynced();
    lines_.flush();
}

void Engine::begin() {
    clock_.tick();
    core::Context& context = manager_.context();
    context.alarms.ringUntil(context.now);
}

std::optional<core::Millis> Engine::end() {
    // A link that closes gives messages back, and one that drains can take more.
    do {
        manager_.dispatch();
        network_.dispatch();
        grants_.dispatch();
        submitChanges();
        if (quiescing_) {
            dismissIdleLinks();
        }
        attendLinks();
    } while (manager_.needsDispatch() || network_.needsDispatch() || grants_.needsDispatch());
    lines_.flush();
    submitChanges();
    listeners_.sweep();
    if (quiescing_ && links_.empty()) {
        loop_.quit();
    }
    const std::optional<core::Millis> alarm = manager_.context().alarms.next();
    return alarm ? std::optional(*alarm - manager_.context().now) : std::nullopt;
}

void Engine::submitChanges() {
    const bool isAwaited = !awaitingSync_.empty() || !afterSync_.empty() || network_.awaitsSync();
    isAwaited ? disk_.submit() : disk_.submitSoon();
}

void Engine::attendLinks() {
    for (std::size_t next = 0; next < attended_.size(); ++next) {
        Link* link = attended_[next];
        link->flush();
        if (link->isFinished()) {
            awaitingSync_.erase(link);
            links_.erase(link->number());
        }
    }
    attended_.clear();
}

void Engine::onSynced() {
    network_.onSynced();
    for (Link* link : std::exchange(awaitingSync_, {})) {
        link->onSynced();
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

bool Engine::isDiskBehind() {
    return journal().unsyncedBytes() > std::min<std::size_t>(options_.memoryBudget / 32, 8 << 20);
}

bool Engine::isDiskFarBehind() {
    return journal().unsyncedBytes() > options_.memoryBudget / 16;
}

void Engine::accept(net::Descriptor socket) {
    constexpr std::size_t mostBeingRefused = 256;
    if (links_.size() >= mostSockets() + mostBeingRefused) {
        return;
    }
    const std::uint64_t number = ++lastLinkNumber_;
    links_.emplace(number, std::make_unique<Link>(*this, number, std::move(socket)));
}

std::size_t Engine::instancesOf(const std::string& channel, const std::string& host) const {
    const auto found = instances_.find({channel, host});
    return found != instances_.end() ? found->second : 0;
}

void Engine::countInstance(const std::string& channel, const std::string& host, int change) {
    for (const auto& key : {std::pair(channel, host), std::pair(channel, std::string())}) {
        if ((instances_[key] += static_cast<std::size_t>(change)) == 0) {
            instances_.erase(key);
        }
    }
}

void Engine::startListener(const core::Definition& listener) {
    listeners_.start(listener);
}

void Engine::stopChannel(std::string_view name) {
    if (stoppedChannels_.emplace(name).second) {
        journal().add(core::Record{stoppedChannelKind, std::string(name), {}});
    }
    for (const auto& [number, link] : links_) {
        if (link->terms().channel == name) {
            link->close({wire::StatusCode::ClosedByUser, "channel " + std::string(name) + " was stopped"});
        }
    }
}

void Engine::startChannel(std::string_view name) {
    if (stoppedChannels_.erase(std::string(name)) > 0) {
        journal().add(core::change::EraseRecord{stoppedChannelKind, std::string(name)});
    }
}

void Engine::reloadCertificates() {
    try {
        if (!manager_.objects().queueManager().text("SSLKEYR").empty()) {
            admission_.certificates().reload();
        }
    } catch (const net::TlsError& error) {
        throw core::Refusal(wire::Reason::SslInitializationError, error.what());
    }
}

} // namespace orchard::server
