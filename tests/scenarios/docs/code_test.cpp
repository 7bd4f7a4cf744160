// Runs each C++ example of the manual, with the names that it takes for granted, and checks what it has done.
#include "manual.hpp"

#include <support/checks.hpp>
#include <support/temporary_folder.hpp>

#include <orchard/broker.hpp>
#include <orchard/qt.hpp>

#include <atomic>
#include <csignal>
#include <filesystem>

#include <poll.h>

namespace jms = orchard::jms;
using namespace orchard::test;
using namespace std::chrono_literals;

namespace {

std::string nextBody(const jms::MessageConsumer& consumer) {
    return consumer.receive(patience).value().getBody<std::string>();
}

Command commandOf(Arguments arguments) {
    Command command;
    command.arguments = std::move(arguments);
    return command;
}

class Window : public QObject {
public:
    void follow(const jms::ConnectionFactory& factory, const jms::Topic& apples) {
#include "qt-1.inc"
    }

    void followDurably(const jms::ConnectionFactory& factory, const jms::Topic& apples) {
#include "qt-2.inc"
        connect(findChild<orchard::qt::Consumer*>(), &orchard::qt::Consumer::messageReceived, this, &Window::showPrice);
    }

    void showPrice(const jms::Message& message) { shown += message.getBody<std::string>(); }

    std::string shown;
};

} // namespace

class CodeTest : public QObject {
    Q_OBJECT

    jms::Session newSession(const char* clientId = "") const {
        jms::ConnectionFactory factory = broker_.connectionFactory();
        factory.setProperty("CLIENTID", clientId);
        const jms::Connection connection = factory.createConnection();
        connection.start();
        return connection.createSession();
    }

    void publish(const jms::Topic& topic, const char* color, const char* body) const {
        const jms::JMSContext context = broker_.connectionFactory().createContext();
        context.createProducer().setProperty("color", color).setProperty("weight", 150).send(topic, body);
    }

    orchard::EmbeddedBroker broker_;
    TemporaryFolder folder_;

private slots:
    void initTestCase() {
        std::filesystem::current_path(folder_.path());
        qputenv("MQ_PORT", QByteArray::number(broker_.port()));
    }

    void noExampleIsLeftOut() {
        const QString source = readSource("tests/scenarios/docs/code_test.cpp");
        for (const Block& block : blocksIn("cpp")) {
            QVERIFY2(source.contains(block.name + ".inc") || source.contains("PROGRAMS \"/" + block.name),
                     qPrintable(block.name));
        }
    }

    void theReadme() {
        folder_.write("directory.json", blockOf("json", "README-1"));
        VERIFY_PRINTS(run(commandOf({PROGRAMS "/README-1"})), "1.25\n");
    }

    void theFirstProgramAndItsTest() {
        folder_.write("directory.json", blockOf("json", "first-program-1"));
        broker_.runMqsc("DEFINE QLOCAL(ORDERS)");
        VERIFY_PRINTS(run(commandOf({PROGRAMS "/first-program-1", "12 apples"})), "12 apples\n");
        VERIFY_EXIT(run(commandOf({PROGRAMS "/embedded-broker-1"})), 0);
    }

    void theClonedService() {
        folder_.write("directory.json", blockOf("json", "clones-1"));
        broker_ = orchard::EmbeddedBroker{}; // The README's program has made a subscription of the same name.
        qputenv("MQ_PORT", QByteArray::number(broker_.port()));
        broker_.runMqsc(blockOf("mqsc", "clones-1"));
        const auto shows = [this](const char* command, const char* text) {
            const Command mqsc = orchardCommand({"mqsc", "--server", "127.0.0.1:" + std::to_string(broker_.port())});
            return waitUntil([&] { return run(mqsc, command).out.find(text) != std::string::npos; });
        };
        const jms::Topic apples{"Price/Fruit/Apples"};
        Process old{commandOf({PROGRAMS "/clones-1"})};
        QVERIFY(shows("DISPLAY SBSTATUS('JMS:QM1:pricing:auditFRUIT') NUMCONS", "NUMCONS(1)"));
        publish(apples, "green", "unknown");
        publish(apples, "green", "1.25");
        QVERIFY(old.waitForOut("has 1.25"));
        QVERIFY(shows("DISPLAY QLOCAL(PRICES.BACKOUT) CURDEPTH", "CURDEPTH(1)"));

        Process young{commandOf({PROGRAMS "/clones-1", "color = 'red'"})};
        QVERIFY(shows("DISPLAY SUB('JMS:QM1:pricing:auditFRUIT') SELECTOR", "color"));
        VERIFY_EXIT(old.stop(SIGTERM), 0);
        broker_.restart();
        publish(apples, "green", "2");
        publish(apples, "red", "3");
        QVERIFY(young.waitForOut("has 3"));
        const Outcome outcome = young.stop(SIGTERM);
        VERIFY_EXIT(outcome, 0);
        QVERIFY(outcome.out.find("has 2") == std::string::npos);
    }

    void aFactoryInCode() {
        const int port = broker_.port();
#include "programming-1.inc"
        QCOMPARE(body, "1.25");
    }

    void aListener() {
        const jms::Connection connection = broker_.connectionFactory().createConnection();
        const jms::Session session = connection.createSession();
        const jms::Topic orders{"orders"};
        std::atomic<bool> isShipped = false;
        const auto ship = [&](const std::string& order) { isShipped = order == "3 pears"; };
#include "programming-2.inc"
        publish(orders, "green", "3 pears");
        QVERIFY(waitUntil([&] { return isShipped.load(); }));
    }

    void aTransactedLoop() {
        const jms::Connection connection = broker_.connectionFactory().createConnection();
        connection.start();
        const jms::Session session = connection.createSession(jms::SessionMode::Transacted);
        const jms::MessageConsumer consumer = session.createConsumer(jms::Topic{"transacted"});
        publish(jms::Topic{"transacted"}, "green", "3 pears");
        int tries = 0;
        const auto store = [&](const jms::Message&) { return ++tries == 2; };
#include "programming-3.inc"
        QCOMPARE(tries, 2);
    }

    void beyondJms() {
        broker_.runMqsc("DEFINE QLOCAL(AUDIT)");
        const jms::Session session = newSession("beyond");
        const jms::Topic prices{"beyond"};
        const jms::TextMessage price{"1.25"};
#include "programming-4.inc"
        QCOMPARE(coming, 1);
        QCOMPARE(nextBody(latest), "1.25");
        QCOMPARE(nextBody(audit), "1.25");
    }

    void aRequest() {
        const jms::Topic quotes{"quotes"};
        const jms::Session service = newSession();
        const jms::MessageConsumer requests = service.createConsumer(quotes);
        requests.setMessageListener([&](const jms::Message& request) {
            jms::TextMessage answer{"1.25"};
            answer.setJMSCorrelationID(request.getJMSMessageID());
            service.createProducer(request.getJMSReplyTo().value()).send(answer);
        });
        const jms::Connection connection = broker_.connectionFactory().createConnection();
#include "programming-5.inc"
        QCOMPARE(reply.value().getBody<std::string>(), "1.25");
    }

    void aLogHandler() {
        std::string written;
        const auto writeToMyLog = [&](jms::LogLevel, std::string_view line) { written += line; };
#include "programming-6.inc"
        broker_.connectionFactory().createConnection();
        jms::setLogHandler(nullptr);
        VERIFY_CONTAINS(written, "connected to QM1");
    }

    void aHook() {
        const jms::Connection connection = broker_.connectionFactory().createConnection();
#include "programming-7.inc"
        const jms::MessageConsumer consumer = newSession().createConsumer(jms::Topic{"hooks"}, "region = 'north'");
        connection.createSession().createProducer(jms::Topic{"hooks"}).send(jms::TextMessage{"marked"});
        QCOMPARE(nextBody(consumer), "marked");
    }

    void aLoop() {
        const jms::MessageConsumer consumer = newSession().createConsumer(jms::Topic{"loop"});
        publish(jms::Topic{"loop"}, "green", "3 pears");
        bool isRunning = true;
        const auto ship = [&](const jms::Message& order) { isRunning = order.getBody<std::string>() != "3 pears"; };
#include "event-loops-1.inc"
        QVERIFY(!isRunning);
    }

    void aPool() {
        broker_.runMqsc("DEFINE QLOCAL(POOL)");
        const jms::Queue orders{"POOL"};
        broker_.connectionFactory().createContext().createProducer().send(orders, "bad").send(orders, "good");
        const jms::Connection connection = broker_.connectionFactory().createConnection();
        connection.start();
        static const auto store = [](const jms::Message& order) { return order.getBody<std::string>() == "good"; };
        const auto runInPool = [](const auto& work) { std::thread{work}.join(); };
#include "event-loops-2.inc"
        session.recover();
        QCOMPARE(nextBody(consumer), "bad");
        QVERIFY(!consumer.receiveNoWait());
    }

    void aDirectory() {
        folder_.write("directory.json", blockOf("json", "directory-1"));
#include "directory-1.inc"
        QCOMPARE(factory.createConnection().getClientID(), "pricing");
        QCOMPARE(apples.getTopicName(), "Apples");
    }

    void aMessageForAProgramWithoutJms() {
        broker_.runMqsc("DEFINE QLOCAL(PAYROLL)");
        const jms::Session session = newSession();
#include "messages-1.inc"
        const jms::Message received = session.createConsumer(jms::Queue{"PAYROLL"}).receive(patience).value();
        QCOMPARE(received.getBody<std::string>(), "0042 SMITH");
        QCOMPARE(received.getStringProperty("JMS_IBM_Character_Set"), "IBM500");
        QCOMPARE(received.getIntProperty("JMS_IBM_Feedback"), 65536);
    }

    void aReport() {
        broker_.runMqsc("DEFINE QLOCAL(WATCHED)\nDEFINE QLOCAL(REPORTS)");
        const jms::Session session = newSession();
        const jms::Queue watched{"WATCHED"}, reports{"REPORTS"};
        jms::TextMessage message{"1.25"};
#include "mqi-1.inc"
        session.createProducer(watched).send(message);
        QCOMPARE(nextBody(session.createConsumer(watched)), "1.25");
        const jms::Message report = session.createConsumer(reports).receive(patience).value();
        QCOMPARE(report.getIntProperty("JMS_IBM_Feedback"), 260);
        QCOMPARE(report.getJMSCorrelationID(), message.getJMSMessageID());
    }

    void aSelector() {
        const jms::Session session = newSession();
#include "selectors-1.inc"
        publish(jms::Topic{"Price/Fruit/Plums"}, "blue", "1");
        publish(jms::Topic{"Price/Fruit/Pears"}, "green", "2");
        QCOMPARE(nextBody(consumer), "2");
    }

    void qtSignals() {
        const jms::Topic apples{"signals"};
        jms::ConnectionFactory factory = broker_.connectionFactory();
        Window all;
        all.follow(factory, apples);
        factory.setProperty("CLIENTID", "window");
        Window red;
        red.followDurably(factory, apples);
        publish(apples, "green", "1");
        publish(apples, "red", "2");
        QTRY_VERIFY_WITH_TIMEOUT(all.shown == "12" && red.shown == "2", patience.count());
    }
};

QTEST_GUILESS_MAIN(CodeTest)
#include "code_test.moc"
