#include "driven_core.hpp"
#include "model.hpp"

#include <QTest>

#include <random>

namespace orchard::test {
namespace {

using core::Attr;

const std::vector<std::string> queueNames{"A", "B"};
const std::vector<std::string> topics{"fruit", "fruit/apples", "fruit/pears", "nuts"};
const std::vector<std::string> patterns{"#", "fruit/#", "fruit/apples", "nuts", "fruit", "nuts/#"};

/// Makes the same random calls on the core and on the model, and throws where they differ.
class Comparison {
public:
    explicit Comparison(unsigned seed) : random_(seed) {
        for (const std::string& name : queueNames) {
            core_.defineQueue(name);
            model_.queues[name] = std::make_shared<model::Queue>();
        }
    }

    void step() {
        Client& client = clients_.at(below(clients_.size()));
        if (!client.session) {
            connect(client);
        }
        const std::size_t choice = below(100);
        if (choice < 30) {
            put(client);
        } else if (choice < 70) {
            get(client, client.readers.at(below(client.readers.size())), chance(2));
        } else if (choice < 84) {
            chance(3) && client.mayRollBack ? rollBack(client) : commit(client);
        } else if (choice < 90) {
            subscribe(client);
        } else if (choice < 93) {
            closeSubscription(client);
        } else if (choice < 99) {
            core_.pass(static_cast<core::Millis>(below(400)));
        } else {
            crash();
        }
    }

    /// Compares all that is left, after a crash.
    void drain() {
        crash();
        core_.pass(1000);
        Client& client = clients_.front();
        connect(client);
        for (const auto& [name, subscription] : std::map(model_.subscriptions)) {
            attach(client, name, subscription.pattern, true);
        }
        for (const Reader& reader : client.readers) {
            while (get(client, reader, false)) {
            }
        }
    }

    int deliveries = 0;
    int redeliveries = 0;

private:
    struct Reader {
        core::Handle* handle;
        std::shared_ptr<model::Queue> queue;
        core::Handle* subscription = nullptr;
        std::string name;
    };
    struct Client {
        std::unique_ptr<core::Session> session;
        std::vector<Reader> readers;
        model::UnitOfWork work;
        /// The core splits a batch that keeps failing, which the model does not know.
        bool mayRollBack = true;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool chance(std::size_t oneIn) { return below(oneIn) == 0; }
    const std::string& oneOf(const std::vector<std::string>& texts) { return texts.at(below(texts.size())); }

    static void addReader(Client& client, Reader reader) {
        reader.handle->consumer->setBackOff({.first = 0});
        client.readers.push_back(std::move(reader));
    }

    void connect(Client& client) {
        client.session = core_.connect();
        for (const std::string& name : queueNames) {
            addReader(client, {&core_.open(*client.session, {{.name = name}}, wire::openOption::inputShared),
                               model_.queues[name]});
        }
    }

    void put(Client& client) {
        const bool inSyncpoint = chance(2), publishes = chance(2), retains = publishes && chance(4);
        const std::int32_t tenths = chance(5) ? static_cast<std::int32_t>(1 + below(10)) : wire::unlimited;
        const core::Millis delay = !retains && chance(6) ? static_cast<core::Millis>(1 + below(500)) : 0;
        const model::Message message{.body = std::to_string(++lastBody_),
                                     .priority = static_cast<int>(below(3)),
                                     .isPersistent = !chance(3),
                                     .deliverAt = core_.now() + delay,
                                     .expiresAt = tenths > 0 ? core_.now() + core::Millis{tenths} * 100 : INT64_MAX};
        const std::string& name = oneOf(publishes ? topics : queueNames);
        core::Handle& handle = core_.open(*client.session,
                                          publishes ? wire::ObjectName{{.type = wire::object::topic}, name}
                                                    : wire::ObjectName{{.name = name}},
                                          wire::openOption::output);
        wire::Descriptor descriptor{.expiry = tenths,
                                    .priority = message.priority,
                                    .persistence =
                                        message.isPersistent ? wire::persistence::yes : wire::persistence::no};
        const std::int32_t options =
            (inSyncpoint ? wire::putOption::syncpoint : 0) | (retains ? wire::putOption::retain : 0);
        core_.await(client.session->put(handle, descriptor, {.options = options}, message.body, delay).batch);
        core_.await(client.session->close(handle, 0));

        const model::Put expected =
            publishes ? model_.publication(name, message, retains) : model::Put{message, {model_.queues[name]}};
        if (inSyncpoint) {
            client.work.puts.push_back(expected);
        } else {
            model_.commit({{expected}});
        }
    }

    bool get(Client& client, const Reader& reader, bool inSyncpoint) {
        core::Consumer& consumer = *reader.handle->consumer;
        const std::shared_ptr<model::Message> expected = reader.queue->next(core_.now());
        std::optional<core::Consumer::Position> position;
        while ((position = consumer.next()) && !consumer.seeker().pageIn(*position)) {
            core_.read();
        }
        if (!position) {
            require(!expected, "no message came");
            return false;
        }
        const core::Outgoing message = consumer.render(*position, core::PropertyForm::Stripped);
        require(expected && expected->body == message.rest,
                fmt::format("got {}, not {}", message.rest, expected ? expected->body : "nothing"));
        require(!expected->wasSeen || message.descriptor.backoutCount > 0, "a message came again without a flag");
        ++deliveries;
        redeliveries += std::exchange(expected->wasSeen, true) ? 1 : 0;
        expected->isHeld = true;
        if (inSyncpoint) {
            core_.await(consumer.takeIntoWork(*position));
            client.work.gets.emplace_back(reader.queue, expected);
            client.mayRollBack = client.mayRollBack && message.descriptor.backoutCount < 2;
        } else {
            core_.await(consumer.takeForGood(*position));
            model_.commit({{}, {{reader.queue, expected}}});
        }
        return true;
    }

    void commit(Client& client) {
        core_.await(client.session->commit());
        model_.commit(std::exchange(client.work, {}));
        client.mayRollBack = true;
    }

    void rollBack(Client& client) {
        core_.await(client.session->rollBack());
        model::QueueManager::rollBack(std::exchange(client.work, {}));
    }

    void subscribe(Client& client) {
        const std::size_t number = below(patterns.size());
        const std::string name = "S" + std::to_string(number);
        const auto existing = model_.subscriptions.find(name);
        if (existing == model_.subscriptions.end() || !existing->second.isOpen) {
            attach(client, name, patterns[number], number < 4);
        }
    }

    void attach(Client& client, const std::string& name, const std::string& pattern, bool isDurable) {
        const core::Definition wanted{
            core::ObjectKind::Subscription,
            name,
            {{Attr::TOPICSTR, pattern}, {Attr::DESTCLAS, "MANAGED"}, {Attr::DURABLE, isDurable ? "YES" : "NO"}}};
        const core::Session::Subscribed made =
            client.session->subscribe({.wanted = wanted, .mayCreate = true, .mayResume = true});
        core_.await(made.batch);
        addReader(client, {made.queue, model_.subscribe(name, pattern, isDurable, core_.now()).queue,
                           &made.subscription, name});
    }

    void closeSubscription(Client& client) {
        const Reader reader = client.readers.back();
        if (reader.subscription == nullptr) {
            return;
        }
        client.readers.pop_back();
        const bool unsubscribes = chance(3);
        core_.await(client.session->close(*reader.handle, 0));
        core_.await(
            client.session->close(*reader.subscription, unsubscribes ? wire::closeOption::removeSubscription : 0));
        model_.subscriptions[reader.name].isOpen = false;
        if (unsubscribes || !model_.subscriptions[reader.name].isDurable) {
            model_.subscriptions.erase(reader.name);
        }
    }

    void crash() {
        clients_ = {}; // What their ends change is never synced.
        core_.crash();
        model_.crash();
    }

    static void require(bool holds, const std::string& difference) {
        if (!holds) {
            throw std::runtime_error(difference);
        }
    }

    std::mt19937 random_;
    DrivenCore core_;
    model::QueueManager model_;
    std::array<Client, 3> clients_;
    int lastBody_ = 0;
};

} // namespace

class ModelTest : public QObject {
    Q_OBJECT

private slots:
    void theCoreDeliversWhatTheModelDoes() {
        int deliveries = 0, redeliveries = 0;
        for (unsigned seed = 1; seed <= 60; ++seed) {
            Comparison comparison(seed);
            int step = 0;
            try {
                for (; step < 1500; ++step) {
                    comparison.step();
                }
                comparison.drain();
            } catch (const std::runtime_error& difference) {
                QFAIL(fmt::format("seed {}, step {}: {}", seed, step, difference.what()).c_str());
            }
            deliveries += comparison.deliveries;
            redeliveries += comparison.redeliveries;
        }
        QVERIFY(deliveries > 10'000);
        QVERIFY(redeliveries > 1'000);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::ModelTest)
#include "model_test.moc"
