#pragma once

#include <admin/administrator.hpp>
#include <core/sessions/session.hpp>
#include <network/no_carrier.hpp>
#include <queued/queued_interface.hpp>

#include <QTemporaryDir>

#include <list>

namespace orchard::test {

using Texts = std::vector<std::string>;

/// How to put a message.
struct Sending {
    std::int32_t persistence = wire::persistence::asDefined;
    std::int32_t priority = wire::priority::asDefined;
    std::int32_t expiry = wire::unlimited;
    std::int32_t options = 0;
    std::int32_t level = 9;
    std::string correlationId;
};

struct Received {
    wire::Descriptor descriptor;
    std::string data;
};

/// Has no sockets: it remembers what it was told.
struct RecordingHost final : admin::Host {
    void startListener(const core::Definition& listener) override {
        listeners[listener.name] = listener.number(core::Attr::PORT);
    }
    void stopListener(std::string_view name) override { listeners.erase(std::string(name)); }
    std::optional<std::uint16_t> listenerPort(std::string_view name) const override;
    void stopChannel(std::string_view name) override { stopped.emplace(name); }
    void startChannel(std::string_view name) override { stopped.erase(std::string(name)); }
    bool isChannelStopped(std::string_view name) const override { return stopped.contains(std::string(name)); }

    std::map<std::string, std::int64_t> listeners;
    std::set<std::string> stopped;
};

/// A queue manager on the real store, with a clock that the test moves.
class Manager {
public:
    Manager() { start(); }
    explicit Manager(std::size_t memoryBudget) : memoryBudget_(memoryBudget) { start(); }
    ~Manager() { stop(); }

    core::QueueManager& core() { return *manager_; }
    admin::Administrator& administrator() { return *administrator_; }
    void restart();
    void pass(core::Millis time);
    void sync();

    admin::Reply run(std::string_view command);
    /// Throws, with the report, unless every command succeeds.
    std::string script(std::string_view text);
    /// That heading of each object that the command displays, joined by blanks.
    std::string column(std::string_view command, std::string_view heading);
    int depth(const std::string& queue);

    core::Session& connect(const std::string& user = "app");
    core::Handle& open(core::Session& session, const std::string& queue, std::int32_t options);
    core::Handle& openTopic(core::Session& session, const std::string& topic);
    /// Makes or resumes a managed subscription, which is durable if it has a name.
    core::Session::Subscribed subscribe(core::Session& session, const std::string& topic, const std::string& name = {});

    /// These two return the reason of a refusal, and leave its text in `refusal`.
    int put(const std::string& queue, std::string_view data, const Sending& how = {});
    int publish(const std::string& topic, std::string_view data, const Sending& how = {});
    int reasonOf(const std::function<void()>& action);

    /// Takes all that is on the queue.
    std::vector<Received> take(const std::string& queue, core::PropertyForm form = core::PropertyForm::AsPut);
    /// The same, with the data joined by blanks.
    std::string drain(const std::string& queue);

    RecordingHost host;
    std::string log;
    std::string refusal;

private:
    void start();
    void stop();
    int send(const std::function<core::Handle&(core::Session&)>& opening, std::string_view data, const Sending& how);

    QTemporaryDir folder_;
    std::size_t memoryBudget_ = core::CoreOptions().memoryBudget;
    core::Millis now_ = 1'800'000'000'000;
    std::uint64_t runs_ = 0;
    std::unique_ptr<core::Store> store_;
    std::optional<core::QueueManager> manager_;
    std::optional<queued::QueuedInterface> queued_;
    network::NoCarrier carrier_;
    std::optional<network::Network> network_;
    std::optional<admin::Administrator> administrator_;
    std::list<core::Session> sessions_;
};

} // namespace orchard::test

#define VERIFY_HAS(text, words)                                                                                        \
    do {                                                                                                               \
        const std::string whole = (text);                                                                              \
        QVERIFY2(whole.find(words) != std::string::npos, whole.c_str());                                               \
    } while (false)
