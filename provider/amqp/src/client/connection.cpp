#include "client/session.hpp"
#include "client/sources.hpp"

#include <amqp/connect.hpp>
#include <wire/bytes.hpp>

namespace orchard::amqp {
namespace {

using api::ObjectKind;

/// A link for which the broker makes a queue, that lasts as long as the link does.
class TemporaryQueue final : public Link {
public:
    explicit TemporaryQueue(Channel& channel)
        : Link{channel,
               {.role = Role::TemporaryQueue, .attempt = "cannot make a temporary queue", .describe = &describe}} {}

    /// Its first address.
    const std::string& name() const { return name_; }

private:
    static void describe(pn_terminus_t* target) {
        describeNode(target, "", {capabilityOf(NodeKind::TemporaryQueue)});
        pn_terminus_set_dynamic(target, true);
        pn_terminus_set_expiry_policy(target, PN_EXPIRE_WITH_LINK);
        constexpr std::uint64_t deleteOnClose = 0x2B;
        pn_data_fill(pn_terminus_properties(target), "{sDL[]}", "lifetime-policy", deleteOnClose);
    }

    void attached() override {
        const char* address = pn_terminus_get_address(pn_link_remote_target(get()));
        if (address == nullptr) {
            giveUp(failure(Reason::DynamicQNameError, terms().attempt + ": the broker gave it no name"));
        } else if (name_.empty()) {
            name_ = address;
        } else {
            transport().addresses().moveTemporary(name_, address);
        }
    }

    std::string name_;
};

/// A client id is the container id. Artemis tells publishers apart by that for noLocal, so any other is unique.
std::string containerFor(const api::Settings& factory) {
    const std::string clientId = factory.text(api::Property::ClientId);
    return clientId.empty() ? "ID:" + wire::toHex(common::randomBytes(16), false) : clientId;
}

/// A JMS connection. Its own channel holds the temporary queues, which outlive sessions.
class Connection final : public api::ProviderConnection {
public:
    Connection(const api::Settings& factory, api::ConnectionEvents& events)
        : transport_{factory, containerFor(factory), events} {}
    ~Connection() override { close(); }

    std::string providerName() const override { return "Orchard AMQP"; }

    std::string brokerIdentity() const override {
        const Lock lock = transport_.lock();
        return "amqp " + transport_.broker().identity;
    }

    void setClientId(const std::string& clientId) override {
        Lock lock = transport_.lock();
        transport_.setClientId(lock, clientId);
    }

    std::unique_ptr<api::ProviderSession> openSession(jms::SessionMode mode, api::FailureSink sendFailed) override {
        return std::make_unique<Session>(transport_, mode, std::move(sendFailed));
    }

    std::string createTemporary(ObjectKind kind, api::Settings&) override {
        transport_.requireWorking();
        if (kind == ObjectKind::Topic) {
            return common::newTemporaryTopic(transport_.factory());
        }
        Lock lock = transport_.lock();
        auto queue = std::make_unique<TemporaryQueue>(channel_);
        queue->open(lock);
        const std::string name = queue->name();
        queues_[name] = std::move(queue);
        return name;
    }

    void removeTemporary(ObjectKind kind, const std::string& name) override {
        Lock lock = transport_.lock();
        if (const auto removed = kind == ObjectKind::Queue ? queues_.extract(name) : Queues::node_type{}) {
            removed.mapped()->close(lock);
            transport_.addresses().forgetTemporary(name);
        }
    }

    void close() override {
        std::call_once(closed_, [this] {
            Lock lock = transport_.lock();
            channel_.beginClosing();
            channel_.end(lock);
            queues_.clear();
            lock.unlock();
            transport_.close();
        });
    }

private:
    using Queues = std::map<std::string, std::unique_ptr<TemporaryQueue>>;

    Transport transport_;
    Channel channel_{transport_};
    Queues queues_;
    std::once_flag closed_;
};

} // namespace

std::unique_ptr<api::ProviderConnection> connect(const api::Settings& factory, api::ConnectionEvents& events) {
    requireMappable(factory, "cannot connect");
    return std::make_unique<Connection>(factory, events);
}

} // namespace orchard::amqp
