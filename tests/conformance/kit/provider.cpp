#include "kit/provider.hpp"

#include "kit/artemis.hpp"

#include <orchard/broker.hpp>
#include <server/passwords.hpp>
#include <support/database_broker.hpp>
#include <support/postgres.hpp>

#include <QtGlobal>

namespace kit {

class Provider::Broker {
public:
    virtual ~Broker() = default;
    virtual jms::ConnectionFactory factory() = 0;
    /// What sets this broker's names apart from those of other users of the same server.
    virtual std::string suffix() const { return {}; }
    virtual void defineQueue(const std::string& name, bool full) = 0;
    virtual void requireLogin(const std::string& user, const std::string& password) = 0;
    virtual void restart() = 0;
};

namespace {

class QueueManager : public Provider::Broker {
public:
    void defineQueue(const std::string& name, bool full) override {
        runMqsc("DEFINE QLOCAL(" + name + ")" + (full ? " MAXDEPTH(0)" : ""));
    }

    void requireLogin(const std::string& user, const std::string& password) override {
        const auto hash = orchard::server::hashPassword(password, orchard::core::PasswordHash::fewestRounds);
        runMqsc("SET USER('" + user + "') GROUPS('mqm') PWHASH('" + hash.text() + "')\n" +
                "DEFINE AUTHINFO(LOGIN) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED) FAILDLAY(0)\n" +
                "ALTER QMGR CONNAUTH(LOGIN)");
    }

private:
    virtual void runMqsc(const std::string& script) = 0;
};

class EmbeddedQueueManager final : public QueueManager {
public:
    jms::ConnectionFactory factory() override { return broker_.connectionFactory(); }
    void restart() override { broker_.restart(); }

private:
    void runMqsc(const std::string& script) override { broker_.runMqsc(script); }

    orchard::EmbeddedBroker broker_ =
        Provider::isStandard() ? orchard::EmbeddedBroker::standard() : orchard::EmbeddedBroker();
};

class QueueManagerInPostgres final : public QueueManager {
public:
    jms::ConnectionFactory factory() override {
        jms::ConnectionFactory factory = broker_.connectionFactory();
        factory.setProperty("QMANAGER", "QM1");
        return factory;
    }

    void restart() override {
        broker_.process().stop();
        broker_.start();
        broker_.awaitActive();
    }

private:
    static std::string newDatabase() {
        static const orchard::test::Postgres server;
        static int made = 0;
        const std::string name = std::to_string(++made);
        server.sql("CREATE DATABASE postgres" + name);
        return server.url() + name;
    }

    /// A busy machine must not look like a hung one.
    static orchard::test::Command serve() {
        orchard::test::Command command = orchard::test::orchardCommand({"--takeover-after", "300"});
        if (Provider::isStandard()) {
            command.arguments.emplace_back("--standard");
        }
        return command;
    }

    void runMqsc(const std::string& script) override { broker_.runMqsc(script); }

    orchard::test::DatabaseBroker broker_{newDatabase(), serve()};
};

class SharedArtemis final : public Provider::Broker {
public:
    ~SharedArtemis() override {
        try {
            server_.ask("login");
        } catch (const std::exception& error) {
            qWarning("%s", error.what());
        }
    }

    jms::ConnectionFactory factory() override { return server_.factory(); }
    std::string suffix() const override { return suffix_; }

    void defineQueue(const std::string& name, bool full) override {
        if (full) {
            server_.ask("limit " + name + " PAGE");
        }
        server_.ask("queue " + name);
        if (full) {
            fill(jms::Queue{name});
        }
    }

    void requireLogin(const std::string& user, const std::string& password) override {
        server_.ask("login " + user + " " + password);
    }

    void restart() override { server_.ask("restart"); }

private:
    /// Artemis has no queue that is full when empty.
    void fill(const jms::Queue& queue) {
        const jms::MessageProducer producer = factory().createConnection().createSession().createProducer(queue);
        try {
            for (int sent = 0; sent < 100; ++sent) {
                producer.send(jms::Message{});
            }
        } catch (const jms::ResourceAllocationException&) {
            return;
        }
        throw std::runtime_error("the queue does not fill");
    }

    const Artemis server_ = Artemis::shared().value();
    const std::string suffix_ = "_" + server_.ask("number");
};

} // namespace

Provider::Provider() {
    if (isArtemis()) {
        broker_ = std::make_unique<SharedArtemis>();
    } else if (qEnvironmentVariableIsSet("ORCHARD_TEST_POSTGRES")) {
        broker_ = std::make_unique<QueueManagerInPostgres>();
    } else {
        broker_ = std::make_unique<EmbeddedQueueManager>();
    }
}

Provider::~Provider() = default;

bool Provider::isArtemis() {
    return Artemis::shared().has_value();
}

bool Provider::isStandard() {
    return qEnvironmentVariableIsSet("ORCHARD_TEST_STANDARD");
}

std::string Provider::newName(const std::string& prefix) {
    return prefix + std::to_string(++made_) + broker_->suffix();
}

jms::ConnectionFactory Provider::factory() const {
    return broker_->factory();
}

jms::ConnectionFactory Provider::factoryWithClientId(const std::string& clientId) const {
    jms::ConnectionFactory result = factory();
    result.setProperty("CLIENTID", clientId);
    return result;
}

std::uint16_t Provider::port() const {
    const std::string address = factory().getProperty(isArtemis() ? "CONNECTIONNAMELIST" : "PORT");
    return static_cast<std::uint16_t>(std::stoi(address.substr(address.rfind(':') + 1)));
}

jms::Queue Provider::queue() {
    const std::string name = newName("Q");
    broker_->defineQueue(name, false);
    return jms::Queue{name};
}

jms::Topic Provider::topic() {
    return jms::Topic{newName("conformance/")};
}

jms::Queue Provider::fullQueue() {
    const std::string name = newName("Q");
    broker_->defineQueue(name, true);
    return jms::Queue{name};
}

jms::Queue Provider::queueThatFailsAtCommit() {
    jms::Queue queue = fullQueue();
    queue.setProperty("PUTASYNCALLOWED", "YES");
    return queue;
}

jms::Queue Provider::missingQueue() const {
    return jms::Queue{"NO.SUCH.QUEUE"};
}

bool Provider::requireLogin(const std::string& user, const std::string& password) {
    broker_->requireLogin(user, password);
    return true;
}

void Provider::restart() {
    broker_->restart();
}

} // namespace kit
