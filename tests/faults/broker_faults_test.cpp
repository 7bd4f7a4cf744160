// What the store promises under faults, seen through `orchard serve` and a client.

#include <faults/broker.hpp>
#include <faults/test_store.hpp>
#include <support/proxy.hpp>

#include <QTest>

#include <filesystem>
#include <future>

using namespace orchard;
using namespace orchard::faults;
namespace fs = std::filesystem;

namespace {

struct Site {
    explicit Site(const std::string& program = {}) : broker({}, program) {
        broker.runMqsc("DEFINE QLOCAL(Q) MAXDEPTH(999999999)");
    }

    jms::Session session() const {
        const jms::Connection connection = broker.connectionFactory().createConnection();
        connection.start();
        return connection.createSession(jms::SessionMode::Transacted);
    }
    void send(std::int64_t first, std::int64_t last, std::int64_t size = 2048) const {
        sendNumbered(session(), queue, first, last, size);
    }
    void receive(std::int64_t first, std::int64_t last, std::int64_t size = 2048) const {
        const jms::Session reader = session();
        receiveNumbered(reader, reader.createConsumer(queue), first, last, size);
    }
    std::string file(const std::string& name) const { return broker.dataFolder() + "/" + name; }
    test::Outcome serve() const { return test::runOrchard({"serve", "--port", "0", "--data", broker.dataFolder()}); }
    test::Outcome check() const { return test::runOrchard({"store", "check", broker.dataFolder()}); }

    test::BrokerProcess broker;
    jms::Queue queue{"Q"};
};

void damageMessage(const std::string& path, std::int64_t number) {
    const std::string file = readFile(path), mark = "<" + std::to_string(number) + "@500>";
    if (file.find(mark) == std::string::npos) {
        throw std::runtime_error("the message is not in " + path);
    }
    // A free page may hold an old copy too.
    for (std::size_t offset = file.find(mark); offset != std::string::npos; offset = file.find(mark, offset + 1)) {
        flipBit(path, offset + 1);
    }
}

} // namespace

class BrokerFaultsTest : public QObject {
    Q_OBJECT

private slots:
    void aFailedSyncStopsTheBrokerWithoutAnAnswer() {
        Site site(faultyOrchard());
        site.send(1, 10);
        orderDisk(site.broker, "fail-sync-after 0");
        QVERIFY(refusalOf([&] { site.send(11, 11); }).reason != 0);
        const test::Outcome outcome = site.broker.process().wait();
        QCOMPARE(outcome.exitCode, 1);
        QVERIFY2(mentions(outcome.err, "cannot sync " + site.file("store.")), outcome.err.c_str());
        site.broker.restart();
        site.receive(1, 10);
    }

    void whatWasConfirmedOutlivesThePower() {
        Site site(faultyOrchard());
        site.send(1, 10);
        site.receive(1, 4);
        site.broker.runMqsc("DEFINE QLOCAL(LAST)");
        losePower(site.broker);
        site.broker.restart();
        site.broker.runMqsc("DISPLAY QLOCAL(LAST)");
        site.receive(5, 10);
    }

    void whatStoresNothingIsNotSeenBeforeItsOutcomeIsOnDisk_data() {
        QTest::addColumn<bool>("transacted");
        QTest::newRow("persistent send") << false;
        QTest::newRow("commit") << true;
    }
    void whatStoresNothingIsNotSeenBeforeItsOutcomeIsOnDisk() {
        QFETCH(bool, transacted);
        test::BrokerProcess broker({}, faultyOrchard());
        test::Proxy proxy(broker.port());
        jms::ConnectionFactory factory = broker.connectionFactory();
        factory.setProperty("CLIENTRECONNECTOPTIONS", "QMGR");
        const jms::Topic topic("topic://t?readAheadAllowed=1");
        const jms::JMSContext reading = factory.createContext();
        const auto restored = std::make_shared<std::atomic<bool>>();
        reading.setConnectionListener(
            [restored](jms::ConnectionEvent event) { *restored = event == jms::ConnectionEvent::Restored; });
        const jms::JMSConsumer consumer = reading.createConsumer(topic);
        const jms::JMSContext writing = proxy.through(factory).createContext(
            transacted ? jms::SessionMode::Transacted : jms::SessionMode::AutoAcknowledge);
        jms::JMSProducer producer = writing.createProducer();
        const auto publish = [&](const char* body) {
            producer.send(topic, body);
            if (transacted) {
                writing.commit();
            }
        };
        const auto next = [&] {
            const std::optional<jms::Message> message = consumer.receive(test::patience);
            return message ? message->getBody<std::string>() : "(none)";
        };
        publish("first");
        QCOMPARE(next(), "first");
        if (transacted) {
            producer.send(topic, "struck");
        }
        broker.runMqsc("DEFINE QLOCAL(ALL.IS.SYNCED)");

        proxy.stall(test::Proxy::Way::ToClient);
        proxy.setRefusing(true);
        orderDisk(broker, "crash-after 0");
        auto seen = std::async(std::launch::async, [&] {
            std::string bodies = next();
            while (!bodies.ends_with("last") && !bodies.ends_with("(none)")) {
                bodies += " " + next();
            }
            return bodies;
        });
        auto outcome = std::async(std::launch::async, [&] {
            return refusalOf([&] { transacted ? writing.commit() : publish("struck"); }).reason;
        });
        const int exitCode = broker.process().wait().exitCode;
        broker.restart();
        const bool isBack = test::waitUntil([&] { return restored->load(); });
        proxy.setRefusing(false);
        proxy.cut();
        QVERIFY(exitCode == 1 && isBack);
        QCOMPARE(outcome.get(), transacted ? 2003 : 0);
        publish("last");
        QCOMPARE(seen.get(), transacted ? "last" : "struck last");
    }

    void aNearlyFullDiskRefusesSendsUntilMessagesAreConsumed() {
        constexpr std::int64_t size = 64 << 10;
        Site site(faultyOrchard());
        // The broker has set its reserve by the real disk.
        const auto reserve = std::min<std::uintmax_t>(256 * mebibyte, fs::space(site.broker.dataFolder()).capacity / 4);
        orderDisk(site.broker, "capacity " + std::to_string(reserve + 40 * mebibyte));
        std::int64_t sent = 0;
        const Refused refused = refusalOf([&] {
            for (; sent < 1000; sent += 4) {
                site.send(sent + 1, sent + 4, size);
            }
        });
        QVERIFY2(refused.mentions("nearly full"), refused.text.c_str());
        QVERIFY(sent > 200);
        site.broker.runMqsc("DISPLAY QLOCAL(Q)");
        site.receive(1, sent, size);
        QVERIFY(test::waitUntil([&] { return refusalOf([&] { site.send(1, 50, size); }).reason == 0; }));
        site.receive(1, 50, size);
    }

    void aDiskThatOthersFillStopsTheBrokerAndLosesNothing() {
        Site site(faultyOrchard());
        site.send(1, 100);
        orderDisk(site.broker, "capacity 1");
        // The log has some space of its own, which lasts until the broker notices.
        const auto sendUncommitted = [&, session = site.session()] {
            sendNumbered(session, site.queue, 101, 101, 10, jms::DeliveryMode::Persistent, 0);
        };
        QVERIFY(test::waitUntil([&] { return refusalOf(sendUncommitted).reason != 0; }));
        QVERIFY(refusalOf([&] { site.receive(1, 100); }).reason != 0);
        const test::Outcome outcome = site.broker.process().wait();
        QCOMPARE(outcome.exitCode, 1);
        QVERIFY2(mentions(outcome.err, "full"), outcome.err.c_str());
        site.broker.restart();
        site.receive(1, 100);
    }

    void aFlippedBitInAMessageIsReportedAndTheOthersArrive() {
        Site site;
        site.send(1, 3);
        site.broker.stop();
        damageMessage(site.file("store.db"), 2);
        QCOMPARE(site.check().exitCode, 1);
        site.broker.restart();
        const jms::Session session = site.session();
        const jms::MessageConsumer consumer = session.createConsumer(site.queue);
        receiveNumbered(session, consumer, 1, 1);
        const Refused refused = refusalOf([&] { consumer.receive(test::patience); });
        QCOMPARE(refused.reason, 2101);
        QVERIFY2(refused.mentions("fails its checksum"), refused.text.c_str());
        receiveNumbered(session, consumer, 3, 3);
        QVERIFY(site.broker.process().waitForErr("is damaged"));
        QVERIFY(mentions(site.broker.runMqsc("DISPLAY QLOCAL(Q) CURDEPTH"), "CURDEPTH(1)"));
    }

    void aDamagedMessageThatIsToBeDeadLetteredStopsNothing() {
        Site site;
        site.broker.runMqsc("DEFINE QLOCAL(DLQ)\nALTER QMGR DEADQ(DLQ)\nALTER QLOCAL(Q) BOTHRESH(1)");
        const jms::Queue other{"DLQ"};
        site.broker.connectionFactory().createContext().createProducer().send(other, std::string(3 << 20, 'x'));
        site.send(1, 2);
        site.broker.stop();
        site.broker.restart();
        const jms::Session session = site.session();
        const jms::MessageConsumer consumer = session.createConsumer(site.queue);
        QVERIFY(consumer.receive(test::patience));
        damageMessage(site.file("store.db"), 1);
        // Reading a long body pushes the intact one out of memory.
        QCOMPARE(std::ranges::distance(site.broker.connectionFactory().createContext().createBrowser(other)), 1);
        site.broker.runMqsc("DEFINE QLOCAL(OTHER)"); // a commit makes the store read its pages again
        session.rollback();
        QCOMPARE(refusalOf([&] { consumer.receive(test::patience); }).reason, 2101);
        receiveNumbered(session, consumer, 2, 2);
    }

    void aFlippedBitInTheLogKeepsTheBrokerFromStarting() {
        Site site;
        for (std::int64_t number = 1; number <= 5; ++number) {
            site.send(number, number);
        }
        site.broker.kill();
        damageMessage(site.file("store.log"), 2);
        const std::string before = readFile(site.file("store.log"));
        const test::Outcome outcome = site.serve();
        QCOMPARE(outcome.exitCode, 1);
        QVERIFY2(mentions(outcome.err, "store.log"), outcome.err.c_str());
        QCOMPARE(site.check().exitCode, 1);
        QVERIFY(readFile(site.file("store.log")) == before);
    }

    void aNewerFormatIsRefusedUntouched() {
        constexpr std::size_t thirdByteOfVersion = 62;
        Site site;
        site.broker.stop();
        flipBit(site.file("store.db"), thirdByteOfVersion);
        const std::string before = readFile(site.file("store.db"));
        const test::Outcome outcome = site.serve();
        QCOMPARE(outcome.exitCode, 1);
        QVERIFY2(mentions(outcome.err, "newer Orchard"), outcome.err.c_str());
        QVERIFY(readFile(site.file("store.db")) == before);
    }

    void aBackupUnderLoadServesWhatWasConfirmedBeforeItAndIsPrivate() {
        Site site;
        site.queue = jms::Queue("queue:///Q?readAheadAllowed=1&putAsyncAllowed=1");
        site.send(1, 2000);
        std::atomic<std::int64_t> confirmed = 2000;
        std::atomic<bool> done = false;
        auto load = std::async(std::launch::async, [&] {
            for (const jms::Session session = site.session(); !done; confirmed += 10) {
                sendNumbered(session, site.queue, confirmed + 1, confirmed + 10);
            }
        });
        const bool loaded = test::waitUntil([&] { return confirmed > 2000; });
        const std::int64_t before = confirmed;
        const std::string copy = site.broker.dataFolder() + ".copy";
        const test::Outcome outcome = test::runOrchard({"store", "backup", site.broker.dataFolder(), copy});
        done = true;
        load.get();
        QVERIFY2(loaded && outcome.exitCode == 0, outcome.describe().c_str());

        for (const std::string& folder : {site.broker.dataFolder(), copy}) {
            QCOMPARE(fs::status(folder).permissions(), fs::perms::owner_all);
            for (const fs::directory_entry& file : fs::directory_iterator(folder)) {
                QCOMPARE(file.status().permissions(), fs::perms::owner_read | fs::perms::owner_write);
            }
        }
        site.broker.kill();
        fs::remove_all(site.broker.dataFolder());
        fs::rename(copy, site.broker.dataFolder());
        QCOMPARE(site.check().exitCode, 0);
        site.broker.restart();
        site.receive(1, before);
    }
};

QTEST_GUILESS_MAIN(BrokerFaultsTest)
#include "broker_faults_test.moc"
