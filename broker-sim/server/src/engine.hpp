#pragma once

#include "admission.hpp"
#include "channels/lines.hpp"
#include "listeners.hpp"
#include "monitor/monitor.hpp"
#include "multicast/grants.hpp"
#include "orchard/resumptions.hpp"
#include "runtime/disk_writer.hpp"
#include "runtime/steady_clock.hpp"
#include "server/server.hpp"
#include "transit_budget.hpp"

namespace orchard::server {

class Link;

/// Joins the core, the disk and the sockets, and gives each turn of the event loop its order.
class Engine final : EventLoop::Turn, admin::Host {
public:
    explicit Engine(ServerOptions options);
    ~Engine() override;

    net::Address listen();
    void run();
    /// Takes no more clients, and stops once those that are here have finished or had their time.
    void quiesce();
    bool isQuiescing() const { return quiescing_; }
    /// Throws core::Refusal, and then keeps those that it had.
    void reloadCertificates() override;

    const ServerOptions& options() const { return options_; }
    EventLoop& loop() { return loop_; }
    core::QueueManager& manager() { return manager_; }
    core::Journal& journal() { return manager_.context().journal; }
    admin::Administrator& administrator() { return administrator_; }
    Resumptions& resumptions() { return resumptions_; }
    network::Network& network() { return network_; }
    Lines& lines() { return lines_; }
    Admission& admission() { return admission_; }
    Grants& grants() { return grants_; }
    void log(core::Severity severity, const std::string& text) const { options_.log(severity, text); }

    void whenSynced(std::function<void()> action);
    /// While it is, publishers get no more credit.
    bool isDiskBehind();
    /// While it is, a socket that has made a put is not read: the credit of many publishers adds up.
    bool isDiskFarBehind();

    std::size_t socketCount() const { return links_.size() + lines_.count(); }
    std::size_t mostSockets() const { return options_.memoryBudget / (32 << 10); }
    /// What one socket may buffer without taking a turn. It shrinks as sockets are added.
    std::size_t socketShare() const {
        return std::clamp<std::size_t>(options_.memoryBudget / 32 / (socketCount() + 1), 16 << 10, 512 << 10);
    }
    TransitBudget& transit() { return transit_; }

    /// Has the link flushed, or removed if it is closed, at the end of this turn.
    void attend(Link& link) { attended_.push_back(&link); }
    /// Has Link::onSynced() called after the next sync.
    void awaitSync(Link& link) { awaitingSync_.insert(&link); }

    bool isChannelStopped(std::string_view name) const override { return stoppedChannels_.contains(name); }
    /// Counts the sockets of a channel; with a host, those from there.
    std::size_t instancesOf(const std::string& channel, const std::string& host = {}) const;
    void countInstance(const std::string& channel, const std::string& host, int change);

private:
    void begin() override;
    std::optional<core::Millis> end() override;
    void onSynced();
    void submitChanges();
    void attendLinks();
    void accept(net::Descriptor socket);
    void shutDown();
    void dismissIdleLinks();
    void dismiss(Link& link) const;

    void startListener(const core::Definition& listener) override;
    void stopListener(std::string_view name) override { listeners_.stop(name); }
    std::optional<std::uint16_t> listenerPort(std::string_view name) const override { return listeners_.port(name); }
    void stopChannel(std::string_view name) override;
    void startChannel(std::string_view name) override;

    ServerOptions options_;
    EventLoop loop_;
    std::unique_ptr<core::Store> store_;
    core::QueueManager manager_;
    SteadyClock clock_{manager_.context()};
    Resumptions resumptions_{manager_};
    DiskWriter disk_;
    TransitBudget transit_{manager_.context(), loop_};
    Lines lines_;
    network::Network network_;
    admin::Administrator administrator_;
    Admission admission_;
    Listeners listeners_;
    Monitor monitor_{manager_, loop_, options_.dataFolder};
    Grants grants_{*this};
    std::set<std::string, std::less<>> stoppedChannels_;
    std::map<std::pair<std::string, std::string>, std::size_t> instances_;
    std::deque<std::pair<core::BatchNumber, std::function<void()>>> afterSync_;
    std::vector<Link*> attended_;
    std::set<Link*> awaitingSync_;
    bool quiescing_ = false;
    core::Alarm graceEnd_{loop_.alarms(), [this] { loop_.quit(); }};
    std::uint64_t lastLinkNumber_ = 0;
    std::map<std::uint64_t, std::unique_ptr<Link>> links_;
};

} // namespace orchard::server
