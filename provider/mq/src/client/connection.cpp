#include "client/objects.hpp"
#include "orchard/orchard_dialect.hpp"
#include "standard/standard_dialect.hpp"

#include <mq/connect.hpp>

namespace orchard::mq {
namespace {

using api::ObjectKind;
using api::Property;

std::unique_ptr<Dialect> chooseDialect(Transport& transport) {
    if (transport.peer().isOrchard()) {
        return std::make_unique<OrchardDialect>(transport);
    }
    return std::make_unique<standard::StandardDialect>(transport);
}

/// A JMS connection. Its own conversation holds the temporary queues, which outlive sessions.
class Connection final : public api::ProviderConnection, Conversation::Owner {
public:
    Connection(const api::Settings& factory, api::ConnectionEvents& events)
        : transport_{factory, events, chooseDialect} {
        Lock lock = transport_.lock();
        transport_.connect(lock, conversation_);
    }
    ~Connection() override { close(); }

    std::string providerName() const override {
        const Lock lock = transport_.lock();
        return transport_.peer().isOrchard() ? "Orchard" : "Orchard standard MQ";
    }

    std::string brokerIdentity() const override {
        const Lock lock = transport_.lock();
        const wire::InitialData& peer = transport_.peer();
        return peer.queueManager.str() + " " + peer.queueManagerId.str();
    }

    void setClientId(const std::string& clientId) override { transport_.setClientId(transport_.lock(), clientId); }

    std::unique_ptr<api::ProviderSession> openSession(jms::SessionMode mode, api::FailureSink sendFailed) override {
        return transport_.dialect().openSession(mode, std::move(sendFailed));
    }

    std::string createTemporary(ObjectKind kind, api::Settings& settings) override {
        transport_.requireWorking();
        if (kind == ObjectKind::Topic) {
            return newTemporaryTopic(transport_.factory());
        }
        const std::string prefix = transport_.factory().text(Property::TempQPrefix);
        Lock lock = transport_.lock();
        const std::string name =
            conversation_.retrying(lock, [&] { return makeQueue(lock, prefix.empty() ? "AMQ.*" : prefix); });
        conversation_.retrying(lock, [&] {
            transport_.dialect().describeTemporaryQueue(lock, conversation_, queues_.at(name).number, settings);
        });
        return name;
    }

    void removeTemporary(ObjectKind kind, const std::string& name) override {
        if (kind == ObjectKind::Queue) {
            Lock lock = transport_.lock();
            transport_.awaitRestored(lock);
            if (const auto removed = queues_.extract(name)) {
                discard(lock, removed.mapped());
            }
        }
    }

    void close() override {
        std::call_once(closed_, [this] {
            Lock lock = transport_.lock();
            conversation_.beginClosing();
            transport_.awaitRestored(lock);
            for (const auto& [name, handle] : std::exchange(queues_, {})) {
                discard(lock, handle);
            }
            transport_.close(lock, conversation_);
        });
    }

private:
    struct Handle {
        std::int32_t number;
        std::uint64_t epoch;
    };

    std::string makeQueue(Lock& lock, const std::string& dynamicName) {
        const std::string model = transport_.factory().text(Property::TempModel);
        const std::string attempt = "cannot make a temporary queue from TEMPMODEL " + model;
        wire::OpenCall call = transport_.dialect().temporaryQueueCall();
        call.object.descriptor.name = model;
        call.object.descriptor.dynamicName = dynamicName;
        const Opened opened = openObject(lock, conversation_, call, attempt);
        std::string name = opened.reply.object.descriptor.name.str();
        if (name == model) {
            closeHandles(lock, conversation_, {opened.handle});
            fail(Reason::QTypeError, attempt + ": it is not a model queue");
        }
        queues_[name] = {opened.handle, conversation_.epoch()};
        return name;
    }

    void restore(Lock& lock) override {
        for (auto& [name, handle] : queues_) {
            try {
                makeQueue(lock, name);
            } catch (const jms::JMSException&) {
                adoptIfThere(lock, name, handle);
            }
        }
    }

    /// A permanent dynamic queue outlives the link, so it is opened again. If that fails, its users get the error.
    void adoptIfThere(Lock& lock, const std::string& name, Handle& handle) {
        wire::OpenCall call = transport_.dialect().temporaryQueueCall();
        call.object.descriptor.name = name;
        try {
            handle = {openObject(lock, conversation_, call, name).handle, conversation_.epoch()};
        } catch (const jms::JMSException&) {
            return;
        }
        if (!transport_.dialect().isPermanent(lock, conversation_, handle.number)) {
            fail(Reason::ObjectInUse, "the lost connection still owns the temporary queue {}, and would take it along",
                 name);
        }
    }

    /// Purging also removes a queue whose model makes permanent ones.
    void discard(Lock& lock, const Handle& handle) {
        const auto purging = [](wire::Writer& writer) { writer.int32(wire::closeOption::purge); };
        if (handle.epoch == conversation_.epoch()) {
            completes([&] {
                conversation_.await(lock, conversation_.post(wire::SegmentType::Close, handle.number, purging));
            });
        }
    }

    Transport transport_;
    Conversation conversation_{transport_, *this};
    std::map<std::string, Handle> queues_;
    std::once_flag closed_;
};

} // namespace

std::unique_ptr<api::ProviderConnection> connect(const api::Settings& factory, api::ConnectionEvents& events) {
    return std::make_unique<Connection>(factory, events);
}

} // namespace orchard::mq
