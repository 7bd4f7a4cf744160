// The client says when it is in trouble, and is silent otherwise.
#include "kit/kit.hpp"

#include <orchard/broker.hpp>
#include <support/broker_process.hpp>
#include <support/checks.hpp>

using namespace kit;
using jms::LogLevel;

class LogTest : public QObject {
    Q_OBJECT

    std::optional<orchard::EmbeddedBroker> broker_;
    std::shared_ptr<Log> lines_;
    const jms::Queue queue_{"Q"};

    void listenUpTo(LogLevel level) {
        lines_ = std::make_shared<Log>();
        const auto add = [lines = lines_](LogLevel, std::string_view line) { lines->add(std::string(line).c_str()); };
        jms::setLogHandler(add, level);
    }
    bool logs(const char* text) const {
        return orchard::test::waitUntil([&] { return lines_->entries().contains(text); });
    }

private slots:
    void init() {
        broker_.emplace().runMqsc("DEFINE QLOCAL(Q)");
        listenUpTo(LogLevel::Warning);
    }
    void cleanup() { jms::setLogHandler(nullptr); }

    void aListenerThatHasGoneDeafIsAnError() {
        const Client client{broker_->connectionFactory()};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener([](const jms::Message&) {});
        broker_->runMqsc("ALTER QLOCAL(Q) GET(DISABLED)");
        QVERIFY(logs("2016"));
        broker_->restart();
        QVERIFY(logs("its listeners get no more messages"));
        QVERIFY(logs("2009"));
    }

    void aFailureThatTheProgramIsToldOfIsNone() {
        Log failures;
        const Client told{broker_->connectionFactory()};
        told.connection.setExceptionListener([&](const jms::JMSException&) { failures.add("told"); });
        const jms::MessageConsumer listening = told.session.createConsumer(queue_);
        listening.setMessageListener([](const jms::Message&) {});
        const jms::MessageConsumer receiving = Client{broker_->connectionFactory()}.session.createConsumer(queue_);
        receiving.setMessageListener([](const jms::Message&) {});
        receiving.setMessageListener(nullptr);
        broker_->restart();
        QCOMPARE(failures.await(1), "told");
        VERIFY_THROWS(JMSException, receiving.receive(patience));
        QCOMPARE(lines_->entries(), "");
    }

    void aForgottenStartIsSaidOnce() {
        const jms::Connection connection = broker_->connectionFactory().createConnection();
        const jms::MessageConsumer consumer = connection.createSession().createConsumer(queue_);
        QVERIFY(!consumer.receive(1ms) && !consumer.receive(1ms));
        QCOMPARE(lines_->entries().count("queue:///Q gets no messages"), 1);

        listenUpTo(LogLevel::Warning);
        const Client stopped{broker_->connectionFactory()};
        stopped.connection.stop();
        QVERIFY(!stopped.session.createConsumer(queue_).receive(1ms));
        QCOMPARE(lines_->entries(), "");
    }

    void aListenerOrAnEndlessReceiveSaysItToo() {
        const auto unstarted = [&](const char* topic) {
            return broker_->connectionFactory().createConnection().createSession().createConsumer(jms::Topic{topic});
        };
        const jms::MessageConsumer listening = unstarted("heard"), receiving = unstarted("received");
        listening.setMessageListener([](const jms::Message&) {});
        const Task waiting{[&] { receiving.receive(); }};
        const bool areSaid = logs("topic://heard gets no messages") && logs("topic://received gets no messages");
        receiving.close();
        QVERIFY(areSaid);
    }

    void aReconnectionAndAFailingListenerAreInformation() {
        listenUpTo(LogLevel::Info);
        jms::ConnectionFactory factory = broker_->connectionFactory();
        factory.setProperty("CLIENTRECONNECTOPTIONS", "QMGR");
        const Client client{factory};
        broker_->restart();
        QVERIFY(logs("was lost") && logs("is restored"));
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        consumer.setMessageListener([](const jms::Message&) { throw std::domain_error("two\nlines"); });
        client.send(queue_, "poison");
        QVERIFY(logs("threw: two lines"));
    }

    void theEnvironmentChoosesTheLevel() {
        const auto errorsWith = [&](const char* level) {
            orchard::test::Command ping =
                orchard::test::orchardCommand({"ping", "--server", "127.0.0.1:" + std::to_string(broker_->port())});
            ping.environment = {{"ORCHARD_LOG", level}};
            return run(ping).err;
        };
        QCOMPARE(errorsWith(""), "");
        VERIFY_CONTAINS(errorsWith("INFO"), "orchard: info: connected to QM1");
        VERIFY_CONTAINS(errorsWith("loud"), "ORCHARD_LOG is 'loud'");
    }
};

QTEST_GUILESS_MAIN(LogTest)
#include "log_test.moc"
