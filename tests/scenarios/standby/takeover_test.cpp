// `orchard serve --store`: standing by, taking over, and what clients and operators see of it.
#include "../client/reconnection_fixture.hpp"

#include <support/broker_process.hpp>
#include <support/checks.hpp>
#include <support/database_broker.hpp>
#include <support/faketime.hpp>
#include <support/notify_socket.hpp>
#include <support/postgres.hpp>

#include <fmt/core.h>

#include <QRegularExpression>
#include <QTcpSocket>

using namespace orchard::test;

namespace {

const jms::Queue queue{"Q"};

jms::ConnectionFactory reconnecting(std::vector<std::uint16_t> ports) {
    return with(BrokerAddress(std::move(ports)).connectionFactory(), {{"CLIENTRECONNECTOPTIONS", "QMGR"}});
}

/// The status, a blank and the body.
std::string httpGet(DatabaseBroker& broker, const std::string& target, const std::string& host = "localhost") {
    const std::string log = broker.process().err(), start = "the console is at http://127.0.0.1:";
    QTcpSocket socket;
    socket.connectToHost("127.0.0.1", static_cast<quint16>(std::stoi(log.substr(log.find(start) + start.size()))));
    socket.write(("GET " + target + " HTTP/1.0\r\nHost: " + host + "\r\n\r\n").c_str());
    std::string answer;
    while (socket.waitForReadyRead(static_cast<int>(patience.count()))) {
        answer += socket.readAll().toStdString();
    }
    return answer.substr(answer.find(' ') + 1, 4) + answer.substr(answer.find("\r\n\r\n") + 4);
}

/// Its threads and descriptors.
std::ptrdiff_t resourcesOf(DatabaseBroker& broker) {
    const auto count = [&](const char* folder) {
        return std::distance(
            std::filesystem::directory_iterator("/proc/" + std::to_string(broker.process().pid()) + folder), {});
    };
    return count("/task") + count("/fd");
}

} // namespace

class TakeoverTest : public QObject {
    Q_OBJECT

    /// With an hour, only a death or a handover leads to a takeover within a test.
    Command serve(Arguments arguments = {}, const char* takeoverSeconds = "3600") const {
        arguments.insert(arguments.begin(), {name_, "--takeover-after", takeoverSeconds, "--mqsc", script_});
        return orchardCommand(arguments);
    }

    Postgres database_;
    const std::string url_ = database_.url();
    TemporaryFolder folder_;
    const std::string script_ = folder_.write("objects.mqsc", "DEFINE QLOCAL(Q)\nDEFINE CHANNEL(IN) CHLTYPE(RCVR)");
    /// The local socket goes by the name, and other tests run at the same time.
    std::string name_;
    int tests_ = 0;

private slots:
    void init() { name_ = "PAIR" + std::to_string(getpid()) + '.' + std::to_string(++tests_); }

    void aFolderAndADatabaseAreNotConfused() {
        const std::string data = folder_.path("data");
        VERIFY_REFUSED(runOrchard({"serve", "--port", "0", "--store", url_, "--data", data}), 2, "--store", "--data");
        VERIFY_REFUSED(runOrchard({"serve", "--port", "0", "--store", data}), 2, "postgresql://", "--data");
        VERIFY_REFUSED(runOrchard({"serve", "--port", "0", "--data", url_}), 2, "--store");
        VERIFY_REFUSED(runOrchard({"serve", "--port", "0", "--data", data, "--takeover-after", "5"}), 2, "--store");
        VERIFY_REFUSED(runOrchard({"serve", "--port", "0", "--store", url_, "--takeover-after", "0"}), 2,
                       "0.5 to 3600");
        VERIFY_REFUSED(runOrchard({"serve", "bad name", "--port", "0", "--store", url_}), 1, "1 to 48 letters");
        VERIFY_REFUSED(runOrchard({"user", "list", "--data", url_}), 2, "database", "SET USER");
        QCOMPARE(reasonOf([&] { orchard::EmbeddedBroker({.dataFolder = url_}); }), 2059);
    }

    void noPasswordIsLogged() {
        const ReservedPort nobody;
        const auto urlOf = [](std::uint16_t port) {
            return "postgresql://app:hush@127.0.0.1:" + std::to_string(port) + "/postgres";
        };
        const Outcome refused = runOrchard({"serve", name_, "--port", "0", "--store", urlOf(database_.port())});
        VERIFY_EXIT(refused, 1);
        const Outcome waiting = DatabaseBroker(urlOf(nobody.number()), serve()).process().stop();
        VERIFY_EXIT(waiting, 0);
        const Outcome misplaced = runOrchard({"serve", name_, urlOf(nobody.number())});
        VERIFY_REFUSED(misplaced, 2, "not expected: postgresql://");
        QCOMPARE(occurrences(refused.err + waiting.err + misplaced.err, "hush"), 0);
    }

    void aStandbyThatCannotReachItsDatabaseWarns() {
        const ReservedPort nobody;
        Process standby(orchardCommand(
            {"serve", name_, "--port", "0", "--log-level", "warning", "--store", Postgres::urlOf({nobody.number()})}));
        QVERIFY(standby.waitForErr("stands by: cannot connect"));
    }

    void theStandbyTakesOverFromAKilledProcess() {
        DatabaseBroker first(url_, serve());
        DatabaseBroker second(url_, serve({"--dev"}));
        QCOMPARE(second.process().out(), "");
        QCOMPARE(reasonOf([&] { second.connectionFactory().createConnection(); }), 2538);
        const jms::JMSContext context = reconnecting({first.port(), second.port()}).createContext();
        context.createProducer().send(queue, "before");

        first.process().kill();
        context.createProducer().send(queue, "after");
        QCOMPARE(drain(context.createConsumer(queue)), Texts({"before", "after"}));
        QVERIFY(second.process().waitForOut("ready " + name_ + " 127.0.0.1:" + std::to_string(second.port()) + "\n"));
        VERIFY_CONTAINS(second.runMqsc("DISPLAY QLOCAL(DEV.QUEUE.1)"), "QUEUE(DEV.QUEUE.1)");
    }

    void aClientLearnsTheOutcomeOfItsCommit_data() {
        QTest::addColumn<bool>("hadArrived");
        QTest::newRow("reply lost") << true;
        QTest::newRow("request lost") << false;
    }
    void aClientLearnsTheOutcomeOfItsCommit() {
        QFETCH(bool, hadArrived);
        DatabaseBroker first(url_, serve());
        DatabaseBroker second(url_, serve());
        Proxy proxy(first.port());
        const jms::JMSContext context =
            reconnecting({proxy.port(), second.port()}).createContext(SessionMode::Transacted);
        context.createProducer().send(jms::Queue("queue:///Q?putAsyncAllowed=0"), "once");
        const auto kill = [&] {
            first.process().kill();
            proxy.cut();
        };
        QCOMPARE(interrupted(
                     proxy, hadArrived ? Proxy::Way::ToClient : Proxy::Way::ToBroker, [&] { context.commit(); }, kill),
                 hadArrived ? -1 : 2003);
        QCOMPARE(drain(context.createConsumer(queue)), hadArrived ? Texts{"once"} : Texts{});
    }

    void signalsEndAStandbyAndMakeTheActiveOneHandOver() {
        DatabaseBroker first(url_, serve());
        DatabaseBroker second(url_, serve());
        for (DatabaseBroker* each : {&first, &second}) {
            each->process().signal(SIGHUP);
            QVERIFY(each->process().waitForErr("nothing to reload"));
        }
        VERIFY_PRINTS(second.process().stop(SIGINT), "");
        second.start();

        const jms::JMSContext context =
            reconnecting({first.port(), second.port()}).createContext(SessionMode::Transacted);
        const Events events(context);
        context.createProducer().send(queue, "open");
        VERIFY_EXIT(first.process().stop(), 0);
        QVERIFY(events.restored());
        QCOMPARE(reasonOf([&] { context.commit(); }), 2003);
    }

    void clientsLeaveAHungProcessWhichThenStandsBy() {
        DatabaseBroker first(url_, serve({}, "3"));
        DatabaseBroker second(url_, serve({}, "3"));
        const jms::JMSContext context = reconnecting({first.port(), second.port()}).createContext();
        const jms::MessageConsumer consumer = context.createConsumer(queue);

        first.process().signal(SIGSTOP);
        second.awaitActive();
        sendAll(reconnecting({second.port()}), queue, {"moved"});
        // The client's own heartbeats would take a minute.
        QCOMPARE(next(consumer, 45s), "moved");

        first.process().signal(SIGCONT);
        QVERIFY(first.process().waitForErr(" stands by"));
        QCOMPARE(reasonOf([&] { first.connectionFactory().createConnection(); }), 2538);
        jms::ConnectionFactory local = with({}, {{"TRANSPORT", "BIND"}, {"QMANAGER", name_}});
        QVERIFY(waitUntil([&] { return reasonOf([&] { local.createConnection(); }) == -1; }));

        VERIFY_EXIT(second.process().stop(), 0);
        context.createProducer().send(queue, "back");
        QCOMPARE(next(consumer), "back");
        QVERIFY(first.process().waitForLines(2));
    }

    void aChannelLeavesAHungProcess() {
        DatabaseBroker first(url_, serve({}, "4"));
        DatabaseBroker second(url_, serve({}, "4"));
        BrokerProcess partner({name_ + ".P"});
        partner.runMqsc(
            fmt::format("DEFINE QLOCAL({0}) USAGE(XMITQ)\n"
                        "DEFINE CHANNEL(IN) CHLTYPE(SDR) XMITQ({0}) CONNAME('127.0.0.1({1}),127.0.0.1({2})')\n"
                        "START CHANNEL(IN)",
                        name_, first.port(), second.port()));
        const jms::Queue remote("queue://" + name_ + "/Q");
        sendAll(partner.connectionFactory(), remote, {"before"});
        QVERIFY(partner.process().waitForErr("channel IN is running"));

        // It is first in CONNAME and still accepts connections, and HBINT is five minutes.
        first.process().signal(SIGSTOP);
        second.awaitActive();
        sendAll(partner.connectionFactory(), remote, {"after"});
        const jms::JMSContext context = reconnecting({second.port()}).createContext();
        const jms::MessageConsumer consumer = context.createConsumer(queue);
        QCOMPARE(next(consumer, 60s), "before");
        QCOMPARE(next(consumer, 60s), "after");
    }

    void aSilentClientKeepsTheTimeThatItsChannelAllows() {
        DatabaseBroker broker(url_, serve({}, "9"));
        Proxy proxy(broker.port());
        Process client(BrokerAddress({proxy.port()}).client({"receive", "queue:///Q"}));
        VERIFY_LISTENING(client);
        client.signal(SIGSTOP);
        for (int heartbeat = 0; heartbeat < 4; ++heartbeat) {
            const std::size_t before = proxy.bytes(Proxy::Way::ToClient);
            QVERIFY(waitUntil([&] { return proxy.bytes(Proxy::Way::ToClient) > before; }));
        }
        QCOMPARE(occurrences(broker.process().err(), "it was silent"), 0);
    }

    void eachRoundRunsTheScriptsAndLeavesNothingBehind() {
        Proxy link(database_.port());
        DatabaseBroker broker(Postgres::urlOf({link.port()}), serve({"--http", "0"}, "1"));
        const jms::JMSContext context = reconnecting({broker.port()}).createContext();
        std::ptrdiff_t resources = 0;
        for (int round = 0; round < 3; ++round) {
            QVERIFY(waitUntil([&] { return run(broker.client({"mqsc"}), "DELETE QLOCAL(Q) PURGE").exitCode == 0; }));
            const int waits = occurrences(broker.process().err(), " stands by");
            link.setRefusing(true);
            link.cut();
            QVERIFY(waitUntil(
                [&] { return !broker.isActive() && occurrences(broker.process().err(), " stands by") > waits; }));
            // The first count may include a try at the database.
            resources = round == 0 ? resourcesOf(broker) : resources;
            QVERIFY(waitUntil([&] { return resourcesOf(broker) <= resources; }));
            link.setRefusing(false);
            broker.awaitActive();
            context.createProducer().send(jms::Topic("news"), "still connected");
        }
    }

    void probesTellActiveFromStandby() {
        DatabaseBroker first(url_, serve({"--http", "0"}));
        DatabaseBroker second(url_, serve({"--http", "0"}));
        const auto verifyActive = [](DatabaseBroker& broker) {
            QVERIFY(broker.process().waitForLines(1));
            QCOMPARE(httpGet(broker, "/healthz"), "200 ok\n");
            VERIFY_CONTAINS(httpGet(broker, "/metrics"), "\norchard_active 1\n");
            VERIFY_CONTAINS(httpGet(broker, "/api/session"), "\"isInDatabase\":true");
        };
        verifyActive(first);
        QCOMPARE(httpGet(second, "/healthz"), "503 standby\n");
        QCOMPARE(httpGet(second, "/healthz?standbyok"), "200 standby\n");
        VERIFY_CONTAINS(httpGet(second, "/metrics"), "\norchard_active 0\n");
        VERIFY_CONTAINS(httpGet(second, "/"), "200 <!");
        VERIFY_CONTAINS(httpGet(second, "/api/queues"), "503 {\"error\":\"this is a standby");
        VERIFY_CONTAINS(httpGet(second, "/metrics", "elsewhere.example"), "403 the host name");
        VERIFY_EXIT(first.process().stop(), 0);
        verifyActive(second);
    }

    void theServiceManagerIsToldTheRole() {
        DatabaseBroker first(url_, serve());
        const NotifySocket manager(folder_.path("notify"));
        Command command = serve();
        command.environment["NOTIFY_SOCKET"] = folder_.path("notify");
        DatabaseBroker second(url_, command);
        VERIFY_CONTAINS(manager.await().toStdString(), "READY=1\nSTATUS=standby: ");
        VERIFY_EXIT(first.process().stop(), 0);
        QVERIFY(waitUntil([&] { return manager.take() == "READY=1\nSTATUS=active"; }));
    }

    void aStandbyWarnsThatItsPortIsTaken() {
        DatabaseBroker first(url_, serve());
        Process second(orchardCommand(
            {"serve", name_, "--store", url_, "--port", std::to_string(first.port()), "--takeover-after", "3600"}));
        QVERIFY(second.waitForErr("a takeover would fail now: cannot listen"));
        VERIFY_EXIT(first.process().stop(), 0);
        QVERIFY2(second.waitForLines(1), second.err().c_str());
    }

    void lifetimesAndDelaysSurviveAMachineWithAnotherTime_data() {
        QTest::addColumn<QByteArray>("offset");
        QTest::newRow("behind") << QByteArray("-2h");
        QTest::newRow("ahead") << QByteArray("+2h");
    }
    void lifetimesAndDelaysSurviveAMachineWithAnotherTime() {
        if (findFaketime().empty() || isSanitized) {
            QSKIP("This needs libfaketime, and no sanitizer.");
        }
        QFETCH(QByteArray, offset);
        Command elsewhere = serve();
        elsewhere.environment = {
            {"LD_PRELOAD", findFaketime()}, {"FAKETIME", offset.toStdString()}, {"FAKETIME_DONT_FAKE_MONOTONIC", "1"}};
        DatabaseBroker first(url_, serve());
        DatabaseBroker second(url_, elsewhere);
        const jms::JMSContext context = reconnecting({first.port(), second.port()}).createContext();
        context.createProducer().setDeliveryDelay(1h).send(queue, "much later");
        context.createProducer().setTimeToLive(1h).send(queue, "alive");
        context.createProducer().setDeliveryDelay(2s).send(queue, "soon");
        first.process().kill();
        const jms::MessageConsumer consumer = context.createConsumer(queue);
        QCOMPARE(next(consumer), "alive");
        QCOMPARE(next(consumer), "soon");
    }

    void aDatabaseThatHasGoneBackInTimeEndsTheProcessForGood() {
        Postgres primary;
        Postgres replica(primary, Postgres::Replication::Asynchronous);
        DatabaseBroker broker(Postgres::urlOf({primary.port(), replica.port()}), serve());
        replica.stop();
        sendAll(broker.connectionFactory(), queue, {"only on the primary"});
        primary.kill();
        replica.start();
        replica.promote();
        const Outcome outcome = broker.process().wait();
        VERIFY_EXIT(outcome, 4);
        VERIFY_CONTAINS(outcome.err, "has gone back in time");
    }

    // A crash would make systemd start it again, even after the database has gone back in time.
    void aStoreThatFailsWhileAMessageIsSetAsideEndsTheProcessInOrder() {
        DatabaseBroker broker(url_, serve({"--memory", "64MiB"}));
        broker.runMqsc("DEFINE QLOCAL(ASIDE)\nALTER QLOCAL(Q) BOTHRESH(1) BOQNAME(ASIDE)");
        sendAll(broker.connectionFactory(), queue, {std::string(3'000'000, 'x')});
        VERIFY_EXIT(broker.process().stop(), 0); // Its body leaves the cache.
        broker.start();
        broker.awaitActive();
        Proxy proxy(broker.port());
        const jms::JMSContext context =
            proxy.through(broker.connectionFactory()).createContext(SessionMode::Transacted);
        const jms::MessageConsumer consumer = context.createConsumer(queue);
        QCOMPARE(next(consumer).size(), 3'000'000U);
        database_.sql("ALTER TABLE \"orchard_" + name_ + "\".bodies RENAME TO gone");
        proxy.cut();
        const Outcome outcome = broker.process().wait();
        VERIFY_EXIT(outcome, 1);
        VERIFY_CONTAINS(outcome.err, "\"bodies\" does not exist");
    }

    void theSampleLosesNothing() {
        const Outcome outcome = run({.arguments = {"bash", ORCHARD_SAMPLES "/standby.sh"},
                                     .environment = {{"ORCHARD_BUILD", ORCHARD_BUILD}},
                                     .orphanSignal = SIGTERM},
                                    {}, 3 * patience);
        VERIFY_EXIT(outcome, 0);
        QVERIFY2(
            QString::fromStdString(outcome.out).contains(QRegularExpression{R"((?s)confirmed: +\d{3}.*lost: +0\n)"}),
            outcome.out.c_str());
    }
};

QTEST_GUILESS_MAIN(TakeoverTest)
#include "takeover_test.moc"
