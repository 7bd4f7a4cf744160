#pragma once

#include "channels/partner_sockets.hpp"
#include "clients/disk_pace.hpp"
#include "clients/quiescence.hpp"
#include "foreign/returning_clients.hpp"
#include "monitor/activity_trace.hpp"
#include "monitor/system_topics.hpp"
#include "multicast/grants.hpp"
#include "orchard/resumptions.hpp"
#include "queued/queued_interface.hpp"
#include "runtime/steady_clock.hpp"
#include "runtime/store_scheduler.hpp"
#include "security/admission.hpp"
#include "server/server.hpp"
#include "sockets/listeners.hpp"

namespace orchard::server {

/// Joins the core, the disk and the sockets, and gives each turn of the event loop its order.
class Engine final : EventLoop::Turn, admin::Host {
public:
    Engine(ServerOptions options, std::unique_ptr<core::Store> store);

    net::Address listen();
    void run();
    /// Takes no more clients, and stops once those that are here have finished or had their time.
    void quiesce();
    bool isQuiescing() const { return quiescence_.hasBegun(); }
    /// Throws core::Refusal, and then keeps the certificates that it had.
    void reloadCertificates() override;

    const ServerOptions& options() const { return options_; }
    EventLoop& loop() { return loop_; }
    core::QueueManager& manager() { return manager_; }
    core::Environment& env() { return manager_.env(); }
    core::Journal& journal() { return manager_.journal(); }
    admin::Administrator& administrator() { return administrator_; }
    Resumptions& resumptions() { return resumptions_; }
    ReturningClients& returningClients() { return returningClients_; }
    network::Network& network() { return network_; }
    PartnerSockets& partners() { return partners_; }
    ClientChannels& clientChannels() { return clientChannels_; }
    BufferBudget& buffers() { return buffers_; }
    Admission& admission() { return admission_; }
    Listeners& listeners() { return listeners_; }
    ActivityTrace& activityTrace() { return activityTrace_; }
    Grants& grants() { return grants_; }
    void log(core::Severity severity, const std::string& text) const { options_.log(severity, text); }

    void whenSynced(std::function<void()> action);
    /// Blocks until every change is on disk.
    void syncAll() { disk_.syncAll(); }
    void afterRead(std::function<void()> action) { disk_.afterRead(std::move(action)); }
    const DiskPace& pace() const { return pace_; }
    bool isDiskBehind() const { return pace_.isBehind(); }

    /// Has the socket flushed, or removed if it is closed, at the end of this turn.
    void scheduleFlush(ClientSocket& socket) { toFlush_.push_back(&socket); }
    /// Has ClientSocket::onSynced() called after the next sync.
    void awaitSync(ClientSocket& socket) { awaitingSync_.insert(&socket); }

    bool isChannelStopped(std::string_view name) const override { return clientChannels_.stopped().contains(name); }

private:
    void begin() override;
    std::optional<core::Millis> end() override;
    void saveClockEachSecond();
    void onSynced();
    void submitChanges();
    void flushClients();
    void accept(net::Descriptor socket);
    void shutDown();
    void closeAsStopping(ClientSocket& socket) const;

    void startListener(const core::Definition& listener) override { listeners_.start(listener); }
    void stopListener(std::string_view name) override { listeners_.stop(name); }
    std::optional<std::uint16_t> listenerPort(std::string_view name) const override { return listeners_.port(name); }
    void stopChannel(std::string_view name) override;
    void startChannel(std::string_view name) override { clientChannels_.setStopped(std::string(name), false); }

    ServerOptions options_;
    EventLoop loop_;
    std::unique_ptr<core::Store> store_;
    core::QueueManager manager_;
    queued::QueuedInterface queued_{manager_};
    SteadyClock clock_{manager_};
    core::Alarm savingClock_{loop_.alarms(), [this] { saveClockEachSecond(); }};
    Resumptions resumptions_{manager_};
    StoreScheduler disk_;
    DiskPace pace_{manager_};
    BufferBudget buffers_{manager_, loop_};
    PartnerSockets partners_;
    network::Network network_;
    admin::Administrator administrator_;
    Admission admission_{manager_, loop_, options_};
    ClientChannels clientChannels_{manager_, admission_, buffers_, options_.takeoverAfter};
    Listeners listeners_;
    SystemTopics systemTopics_{manager_, loop_, options_.dataFolder};
    ActivityTrace activityTrace_{manager_};
    Grants grants_{*this};
    std::deque<std::pair<core::BatchNumber, std::function<void()>>> afterSync_;
    std::vector<ClientSocket*> toFlush_;
    std::set<ClientSocket*> awaitingSync_;
    std::uint64_t lastSocketNumber_ = 0;
    ReturningClients returningClients_;
    ClientSockets clients_;
    Quiescence quiescence_{loop_, clients_};
};

} // namespace orchard::server
