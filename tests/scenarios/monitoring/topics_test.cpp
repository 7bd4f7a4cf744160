// The queue manager's own publications below $SYS/MQ, and `orchard monitor`.

#include "watching.hpp"

#include <orchard/jms.hpp>
#include <wire/pcf.hpp>

#include <QRegularExpression>

#include <filesystem>

#include <unistd.h>

using namespace orchard::test;
namespace jms = orchard::jms;
namespace pcf = orchard::wire::pcf;

namespace {

constexpr const char* everySecond = "ALTER QMGR MONINT(1)\n";

std::string monitorTopic(const std::string& rest) {
    return "$SYS/MQ/INFO/QMGR/QMPS/Monitor/" + rest;
}

/// Of one element, over all that the watcher has printed.
qint64 sumOf(const Process& watcher, const QString& element) {
    qint64 sum = 0;
    for (const std::string& line : watcher.lines()) {
        sum += parseLine(line)["figures"].toObject()[element].toInteger();
    }
    return sum;
}

/// Waits until it has printed an interval that began after this call, for each of its topics.
bool catchUp(const Process& watcher, std::size_t topics) {
    return watcher.waitForLines(watcher.lineCount() + 3 * topics);
}

QJsonObject lastFigures(const Process& watcher, const QString& type) {
    QJsonObject figures;
    for (const std::string& line : watcher.lines()) {
        if (const QJsonObject object = parseLine(line); object["type"] == type) {
            figures = object["figures"].toObject();
        }
    }
    return figures;
}

pcf::Message pcfOf(const std::string& line) {
    return pcf::decode(QByteArray::fromBase64(parseLine(line)["body"].toString().toLatin1()).toStdString());
}

} // namespace

class TopicsTest : public QObject {
    Q_OBJECT

private slots:
    void aSubscriptionFillsItsQueueAndAWildcardIsRefused() {
        Desk desk;
        QCOMPARE(desk.shown("DISPLAY QMGR MONINT", "MONINT"), "10");
        desk.mqsc("define ql(QSYS1) maxdepth(2)\ndefine ql(QS3)\n"
                  "define sub(SYS1) dest(QSYS1) destclas(provided) +\n"
                  "topicstr('$SYS/MQ/INFO/QMGR/QMPS/Monitor/CPU/QMgrSummary')\n" +
                  std::string{everySecond});
        const Outcome refused = desk.attempt(
            {"mqsc"}, "define sub(S3) dest(QS3) destclas(provided) topicstr('$SYS/MQ/INFO/QMGR/QMPS/Monitor/#')");
        VERIFY_EXIT(refused, 10);
        VERIFY_CONTAINS(refused.out, "2598");
        QVERIFY(desk.broker.process().waitForErr("queue QSYS1 is full"));
        QCOMPARE(desk.depths("QSYS1"), "2");

        // The publications are not persistent, but the subscription is.
        desk.broker.restart();
        const std::string line = desk.orchard({"receive", "queue:///QSYS1", "--count", "1", "--json"});
        VERIFY_CONTAINS(line, "MQPCF");
        const pcf::Message figures = pcfOf(line);
        QCOMPARE(figures.type, 21);
        QCOMPARE(figures.parameters.at(0), (pcf::Parameter{2015, "QMPS"}));
        QCOMPARE(figures.parameters.at(1), (pcf::Parameter{839, 0}));
        QCOMPARE(figures.parameters.at(2), (pcf::Parameter{840, 1}));
        QCOMPARE(figures.parameters.at(3).id, 845);
        QVERIFY(std::get<std::int64_t>(figures.parameters.at(3).value) >= 1'000'000);
    }

    void aNewSubscriberDoesNotWaitOutTheInterval() {
        const Desk desk;
        desk.mqsc("ALTER QMGR MONINT(86400)\nDEFINE QLOCAL(Q)\nDEFINE SUB(S) DEST(Q) TOPICSTR('" +
                  monitorTopic("STATQ/Q/INQSET") + "')");
        QVERIFY(waitUntil([&] { return desk.depths("Q") == "1"; }));
        for (int run = 0; run < 2; ++run) {
            VERIFY_CONTAINS(desk.orchard({"monitor", "-c", "STATQ", "-o", "Q", "-t", "INQSET", "-n", "1"}),
                            "MQINQ count 0");
        }
        QCOMPARE(desk.depths("Q"), "3");
        const QJsonObject first = parseLine(desk.attempt({"browse", "Q", "--json"}).lines().at(0));
        const int expiry = first["descriptor"].toObject()["Expiry"].toInt();
        QVERIFY(expiry > 30'000 && expiry <= 36'000);
    }

    void onlyTheQueueManagerPublishesThereAndNoWildcardSeesIt() {
        const Desk desk;
        VERIFY_REFUSED(desk.attempt({"send", "topic://" + monitorTopic("CPU/QMgrSummary"), "x"}), 1, "2598");
        VERIFY_REFUSED(desk.attempt({"receive", "topic://$SYS/MQ/INFO/+"}), 1, "2598");
        desk.mqsc(std::string{everySecond} +
                  "ALTER TOPIC(SYSTEM.ADMIN.TOPIC) WILDCARD(PASSTHRU) PUB(ASPARENT)\n"
                  "ALTER TOPIC(SYSTEM.BASE.TOPIC) PUB(DISABLED)\nDEFINE QLOCAL(SEEN)\n"
                  "DEFINE SUB(A) TOPICSTR('#') DEST(SEEN)\nDEFINE SUB(B) TOPICSTR('+/MQ/#') DEST(SEEN)\n"
                  "DEFINE SUB(C) TOPICSTR('$SYS/M*') WSCHEMA(CHAR) DEST(SEEN)");
        desk.orchard({"monitor", "-c", "CPU", "-n", "1"});
        desk.mqsc("DEFINE SUB(D) TOPICSTR('$SYS/#') DEST(SEEN)");
        QCOMPARE(desk.depths("SEEN"), "0");
        QVERIFY(desk.shown("DISPLAY TPSTATUS('#')", "TOPICSTR").find("$SYS/MQ") == std::string::npos);
    }

    void metadataIsRetainedOnceSomebodyLooks() {
        const Desk desk;
        QCOMPARE(desk.depths("SYSTEM.RETAINED.PUB.QUEUE"), "0");
        VERIFY_CONTAINS(desk.shown("DISPLAY TPSTATUS('$SYS/MQ/#') RETAINED", "TOPICSTR RETAINED"),
                        monitorTopic("METADATA/STATQ/GET YES"));
        const std::string classes = monitorTopic("METADATA/CLASSES");
        desk.mqsc("CLEAR TOPICSTR('" + classes + "') CLRTYPE(RETAINED)");
        const Outcome once = desk.attempt({"receive", "topic://" + classes, "--wait", "0", "--json"});
        QCOMPARE(once.lines().size(), 1U);
        QCOMPARE(pcfOf(once.out).parameters.at(4),
                 (pcf::Parameter{8015, pcf::Group{{839, 3},
                                                  {843, 1},
                                                  {2713, "STATQ"},
                                                  {2715, "API per-queue usage statistics"},
                                                  {2094, monitorTopic("METADATA/STATQ/TYPES")}}}));
        VERIFY_CONTAINS(desk.orchard({"monitor"}), "STATMQI : API usage statistics\n  CONNDISC : MQCONN and MQDISC\n");
    }

    void theFiguresAddUpToWhatWasDone() {
        const Desk desk;
        desk.mqsc(std::string{everySecond} +
                  "DEFINE QLOCAL('A/B') MAXDEPTH(7)\nDEFINE TOPIC(SHUT) TOPICSTR('shut') PUB(DISABLED)");
        const jms::Connection connection = desk.broker.connectionFactory().createConnection();
        connection.start();
        const Process calls = watch(desk, {"-c", "STATMQI"});
        const Process queue = watch(desk, {"-c", "STATQ", "-o", "A/B"});
        const Process log = watch(desk, {"-c", "DISK", "-t", "Log"});

        const jms::Session session = connection.createSession(jms::SessionMode::Transacted);
        const jms::Queue bare{"queue:///A/B?targetClient=1"};
        const jms::MessageProducer producer = session.createProducer(bare);
        for (int sent = 0; sent < 7; ++sent) {
            producer.setDeliveryMode(sent < 5 ? jms::DeliveryMode::Persistent : jms::DeliveryMode::NonPersistent);
            producer.send(jms::TextMessage{std::string(100, 'x')});
        }
        session.commit();
        VERIFY_EXIT(desk.attempt({"send", "queue:///A/B", "too many"}), 1);
        VERIFY_EXIT(desk.attempt({"send", "topic://shut", "no"}), 1);
        desk.orchard({"send", "topic://open", "1", "2", "3"});
        desk.orchard({"browse", "queue:///A/B"});
        const jms::MessageConsumer consumer = session.createConsumer(bare);
        QVERIFY(consumer.receive(patience));
        session.rollback();
        QVERIFY(consumer.receive(patience) && consumer.receive(patience));
        session.commit();
        QVERIFY(catchUp(calls, 8) && catchUp(queue, 5));

        QCOMPARE(sumOf(calls, "Persistent message MQPUT count"), 5);
        QCOMPARE(sumOf(calls, "Interval total MQPUT/MQPUT1 byte count"), 700);
        QCOMPARE(sumOf(calls, "Failed MQPUT count"), 1);
        QCOMPARE(sumOf(calls, "Failed topic MQPUT/MQPUT1 count"), 1);
        QCOMPARE(sumOf(calls, "Persistent - topic MQPUT/MQPUT1 count"), 3);
        QCOMPARE(sumOf(calls, "Persistent message destructive get - count"), 2);
        QCOMPARE(sumOf(calls, "Rollback count"), 1);
        QCOMPARE(sumOf(queue, "MQPUT/MQPUT1 count"), 7);
        QCOMPARE(sumOf(queue, "non-persistent byte count"), 200);
        QCOMPARE(sumOf(queue, "MQGET browse persistent message count"), 5);
        QCOMPARE(sumOf(queue, "rolled back MQGET count"), 1);
        QCOMPARE(sumOf(queue, "MQGET byte count"), 200);
        QCOMPARE(lastFigures(queue, "GENERAL")["Queue depth"].toInt(), 5);
        QVERIFY(sumOf(log, "Log - logical bytes written") > 500 && sumOf(log, "Log - write latency") > 0);

        // The totals of a queue that is defined again start again.
        session.close();
        desk.mqsc("DELETE QLOCAL('A/B') PURGE\nDEFINE QLOCAL('A/B')");
        desk.orchard({"send", "queue:///A/B", "new"});
        QVERIFY(waitUntil([&] { return sumOf(queue, "MQPUT/MQPUT1 count") == 8; }));
    }

    void theMachineIsMeasured() {
        const Desk desk;
        desk.mqsc(everySecond);
        Process processor = watch(desk, {"-c", "cpu", "-n", "1"});
        Process disk = watch(desk, {"-c", "DISK", "-n", "1"});
        QVERIFY(processor.waitForLines(2) && disk.waitForLines(3));
        QCOMPARE(lastFigures(processor, "SystemSummary")["RAM total bytes"].toInteger(),
                 sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20);
        QVERIFY(lastFigures(processor, "QMgrSummary")["RAM total bytes - estimate for queue manager"].toInt() > 5);
        QCOMPARE(static_cast<std::uintmax_t>(lastFigures(disk, "SystemSummary")["File system - bytes max"].toInteger()),
                 std::filesystem::space(desk.broker.dataFolder()).capacity >> 20);
        VERIFY_EXIT(processor.wait(), 0);

        const std::string text = desk.orchard({"monitor", "-c", "CPU", "-t", "QMgrSummary", "-n", "1"});
        const QRegularExpression form{
            "^Publication received PutDate:[0-9]{8} PutTime:[0-9]{8} Interval:[0-9.]+ seconds\n"
            "User CPU time - percentage estimate for queue manager [0-9]+[.][0-9][0-9]%\n"
            "System CPU time - percentage estimate for queue manager [0-9]+[.][0-9][0-9]%\n"
            "RAM total bytes - estimate for queue manager [0-9]+MB\n\n$"};
        QVERIFY2(form.match(QString::fromStdString(text)).hasMatch(), text.c_str());
    }

    void theCommandSaysWhatIsWrongAndEndsInOrder() {
        Desk desk;
        VERIFY_REFUSED(desk.attempt({"monitor", "-c", "RAM"}), 2, "CPU, DISK, STATMQI, STATQ");
        VERIFY_REFUSED(desk.attempt({"monitor", "-c", "DISK", "-t", "Tape"}), 2, "Tape", "Log");
        VERIFY_REFUSED(desk.attempt({"monitor", "-c", "STATQ"}), 2, "needs --object");
        VERIFY_REFUSED(desk.attempt({"monitor", "-c", "CPU", "-o", "Q"}), 2, "takes no --object");
        VERIFY_REFUSED(desk.attempt({"monitor", "-c", "STATQ", "-o", "MISSING"}), 1, "MISSING", "2085");
        VERIFY_EXIT(desk.attempt({"monitor", "-c", "CPU", "-n", "1000", "--wait", "0"}), 3);
        VERIFY_EXIT(watch(desk, {"-c", "CPU"}).stop(), 0);
        Process orphan = watch(desk, {"-c", "CPU"});
        desk.broker.kill();
        VERIFY_EXIT(orphan.wait(), 1);
    }
};

QTEST_GUILESS_MAIN(TopicsTest)
#include "topics_test.moc"
