// What the console's pages are told, and /metrics.

#include "fixture.hpp"

#include <faults/broker.hpp>
#include <support/many_subscriptions.hpp>

#include <QFile>
#include <QRegularExpression>
#include <QStandardPaths>

using namespace orchard;
using namespace orchard::test;

namespace {

const std::string awkward = "a\"b\\c/<i>'x'</i>";

QJsonObject named(const QJsonValue& rows, const char* name) {
    for (const auto& row : rows.toArray()) {
        if (row.toObject().value("name") == name) {
            return row.toObject();
        }
    }
    return {};
}

QJsonObject firstRow(const HttpAnswer& answer) {
    return answer.rows().at(0).toObject();
}

std::string numberedLines(int count) {
    std::string lines;
    for (int number = 1; number <= count; ++number) {
        lines += std::to_string(number) + '\n';
    }
    return lines;
}

} // namespace

class OperationsTest : public QObject {
    Q_OBJECT

private slots:
    void whatIsAnsweredOutlivesThePower() {
        Web web({}, faults::faultyOrchard());
        QVERIFY(web.call("command", {{"command", "DEFINE QLOCAL(KEPT)"}}).json()["ok"].toBool());
        VERIFY_STATUS(web.call("publish", {{"queue", "KEPT"}, {"body", "safe"}, {"persistent", true}}), 200);
        faults::losePower(web.broker);
        web.restart();
        QCOMPARE(web.call("messages", {{"queue", "KEPT"}}).column("text"), "safe");
    }

    void aChangeThatIsNotSyncedIsNotReported() {
        Web web({}, faults::faultyOrchard());
        VERIFY_STATUS(web.get("/healthz"), 200);
        faults::orderDisk(web.broker, "fail-sync-after 0");
        VERIFY_STATUS(web.call("command", {{"command", "DEFINE QLOCAL(LOST)"}}), 503);
        VERIFY_EXIT(web.broker.process().wait(), 1);
    }

    void aCommandIsOneCommand() {
        const Web web;
        QVERIFY(!web.call("command", {{"command", "DEFINE QLOCAL(A)\nDEFINE QLOCAL(B)"}}).json()["ok"].toBool());
        QCOMPARE(web.call("queues").column("name"), "");
        const QJsonObject run = web.call("script", {{"script", "DEFINE +\nQLOCAL(A)\nnonsense\nDEF QL(B)"}}).json();
        QCOMPARE(run["ok"], false);
        QCOMPARE(run["results"].toArray().size(), 3);
        QCOMPARE(web.get("/api/queues").column("name"), "A B");
    }

    void aPingIsAwaited() {
        const Web web;
        const BrokerProcess other({"OTHER"});
        other.runMqsc("DEFINE CHANNEL(OUT) CHLTYPE(RCVR)");
        web.mqsc("DEFINE QLOCAL(OTHER) USAGE(XMITQ)\nDEFINE CHANNEL(OUT) CHLTYPE(SDR) XMITQ(OTHER) CONNAME('" +
                 other.server() + "')");
        VERIFY_CONTAINS(web.call("command", {{"command", "PING CHANNEL(OUT)"}}).body, "Ping of channel OUT complete");
        web.mqsc("START CHANNEL(OUT)");
        QVERIFY(waitUntil([&] { return web.call("channels", {{"filter", "out"}}).column("STATUS") == "RUNNING"; }));
        QCOMPARE(web.call("network").json()["channels"].toArray().at(0)["RQMNAME"], "OTHER");
        VERIFY_CONTAINS(web.get("/metrics").body, "orchard_channel_running{channel=\"OUT\"} 1\n");
    }

    void topicsSayWhereTheirAttributesComeFrom() {
        const Web web;
        web.mqsc("DEFINE TOPIC(PRICE) TOPICSTR('Price') DEFPRTY(7)\n"
                 "DEFINE TOPIC(APPLES) TOPICSTR('Price/Fruit/Apples') PUB(DISABLED)\n"
                 "DEFINE SUB(ALL) TOPICSTR('Price/#') DESTCLAS(MANAGED)\nDEFINE TOPIC(SLASH) TOPICSTR('/odd')");
        const QJsonObject topic = web.call("topic", {{"topic", "Price/Fruit/Apples"}}).json();
        QCOMPARE(named(topic["attributes"], "PUB")["source"], "APPLES");
        QCOMPARE(named(topic["attributes"], "DEFPRTY")["source"], "PRICE");
        QCOMPARE(named(topic["attributes"], "DEFPRTY")["value"], "7");
        QCOMPARE(named(topic["attributes"], "DURSUB")["source"], "SYSTEM.BASE.TOPIC");
        QCOMPARE(named(topic["audience"], "ALL")["topic"], "Price/#");
        QCOMPARE(web.call("topics", {{"parent", "Price"}}).column("topic"), "Price/Fruit");
        QCOMPARE(web.call("topics", {{"parent", ""}}).column("topic"), "/odd");
        QCOMPARE(web.call("topics", {{"filter", "FRUIT"}}).column("topic"), "Price/Fruit Price/Fruit/Apples");
        const QJsonObject unused = web.call("topic", {{"topic", "Price/None"}}).json();
        QCOMPARE(named(unused["audience"], "ALL")["topic"], "Price/#");
        QCOMPARE(web.call("topics", {{"parent", "Price"}}).column("topic"), "Price/Fruit");
    }

    void aSubscriptionShowsItsClonesAndItsIdleTime() {
        const Web web;
        jms::ConnectionFactory factory = web.broker.connectionFactory();
        factory.setProperty("CLIENTID", "pricing");
        factory.setProperty("CLONESUP", "ENABLED");
        std::vector<jms::MessageConsumer> clones;
        for (int count = 0; count < 2; ++count) {
            jms::Session session = factory.createConnection().createSession(jms::SessionMode::ClientAcknowledge);
            clones.push_back(session.createDurableSubscriber(jms::Topic{"Price"}, "audit"));
        }
        const QJsonObject byId{{"id", web.call("subscriptions").column("id")}};
        const QJsonObject attended = web.call("subscription", byId).json();
        QCOMPARE(attended["consumers"], 2);
        QCOMPARE(attended["idleSeconds"], 0);
        const QJsonArray attached =
            web.call("command", {{"command", "DISPLAY SBSTATUS(*) TYPE(CONSUMER)"}}).json()["objects"].toArray();
        QCOMPARE(attached.size(), 2);
        VERIFY_CONTAINS(web.call("connections", {{"filter", "PRICING"}}).body,
                        attached[0]["CONN"].toString().toStdString());
        clones.clear();
        VERIFY_EXIT(run(web.broker.client({"send", "topic://Price", "1", "2", "3"})), 0);
        QVERIFY(waitUntil([&] { return web.call("subscription", byId).json()["idleSeconds"].toInt() > 0; }));
        QCOMPARE(web.call("subscriptions").column("backlog"), "3");
        QVERIFY(waitUntil([&] {
            const QJsonObject latest = web.call("overview").json()["samples"].toArray().last().toObject();
            return latest["depth"] == 3 && latest["copies"] == 3;
        }));
    }

    void theBrowserPagesAndTakesNothing() {
        const Web web;
        web.mqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(ODD) MAXMSGL(9000000)\nALTER QMGR MAXMSGL(9000000)\n"
                 "ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MAXMSGL(9000000)");
        VERIFY_EXIT(run(web.broker.client({"send", "queue:///Q", "--property", "color=red"}), numberedLines(28)), 0);
        const HttpAnswer first = web.call("messages", {{"queue", "Q"}});
        QCOMPARE(first.rows().size(), 25);
        QCOMPARE(first.json()["hasMore"], true);
        QCOMPARE(named(firstRow(first)["properties"], "color")["value"], "red");
        const HttpAnswer second = web.call("messages", {{"queue", "Q"}, {"after", first.rows().at(24)["key"]}});
        QCOMPARE(second.column("text"), "26 27 28");
        QCOMPARE(second.json()["hasMore"], false);
        VERIFY_CONTAINS(web.mqsc("DISPLAY QLOCAL(Q) CURDEPTH"), "CURDEPTH(28)");

        jms::Session session =
            web.broker.connectionFactory().createConnection().createSession(jms::SessionMode::AutoAcknowledge);
        jms::MessageProducer producer = session.createProducer(jms::Queue{"ODD"});
        producer.send(session.createTextMessage(std::string(32767, 'a') + "\xC3\xA9"));
        producer.send(session.createTextMessage(std::string(5 << 20, 'a')));
        VERIFY_EXIT(run(web.broker.client({"send", "queue:///ODD", "--bytes", "\xFF\x01"})), 0);
        VERIFY_EXIT(run(web.broker.client({"send", "queue:///ODD?CCSID=500", "EBCDIC"})), 0);
        const QJsonArray odd = web.call("messages", {{"queue", "ODD"}}).rows();
        QCOMPARE(odd[0]["text"].toString(), QString(32767, 'a'));
        QVERIFY(odd[1]["size"].toInt() > 5 << 20 && odd[1]["text"].isUndefined());
        QCOMPARE(odd[2]["hex"], "FF01");
        QCOMPARE(odd[3]["ccsid"], 500);
        QCOMPARE(odd[3]["text"], "EBCDIC");

        web.mqsc("ALTER QLOCAL(Q) GET(DISABLED)");
        QCOMPARE(web.call("messages", {{"queue", "Q"}}).json()["reason"], 2016);
        VERIFY_STATUS(web.call("messages", {{"queue", "SYSTEM.DEFAULT.MODEL.QUEUE"}}), 409);
        VERIFY_STATUS(web.call("messages", {{"queue", "NONE"}}), 404);
    }

    void aTestMessageIsAJmsMessage() {
        const Web web;
        const QJsonObject properties{{"color", "<red>"}, {"weight", 5}, {"price", 1.25}, {"ripe", true}};
        const QJsonObject message{
            {"topic", "Price"}, {"body", "<b>1.25</b>"}, {"properties", properties}, {"retain", true}};
        QCOMPARE(web.call("publish", message).json()["matched"], false);
        const std::string selector = "color = '<red>' AND weight = 5 AND price > 1 AND ripe";
        VERIFY_PRINTS(run(web.broker.client({"receive", "topic://Price", "--count", "1", "--selector", selector})),
                      "<b>1.25</b>\n");
        VERIFY_STATUS(web.call("publish", {{"topic", "a"}, {"body", ""}, {"properties", QJsonObject{{"a><b", 1}}}}),
                      400);
        VERIFY_STATUS(web.call("publish", {{"topic", "a"}, {"queue", "b"}, {"body", ""}}), 400);
        VERIFY_STATUS(web.call("publish", {{"topic", "$SYS/MQ/INFO"}, {"body", ""}}), 409);
    }

    void aPublicationReachesVeryManySubscriptions() {
        const Web web;
        web.mqsc("DEFINE QLOCAL(WIDE) MAXDEPTH(99999)");
        defineSubscriptions(web.broker, 8300, "TOPICSTR('wide') DEST(WIDE)");
        QCOMPARE(web.call("publish", {{"topic", "wide"}, {"body", "x"}}).json()["matched"], true);
        QVERIFY(web.broker.runMqsc("DISPLAY QLOCAL(WIDE) CURDEPTH").find("CURDEPTH(8300)") != std::string::npos);
        web.mqsc("ALTER QMGR DEADQ('')");
        web.mqsc("ALTER QLOCAL(WIDE) MAXDEPTH(16000)");
        VERIFY_STATUS(web.call("publish", {{"topic", "wide"}, {"body", "x"}, {"persistent", true}}), 409);
        QVERIFY(web.broker.runMqsc("DISPLAY QLOCAL(WIDE) CURDEPTH").find("CURDEPTH(8300)") != std::string::npos);
    }

    void aTestSubscriberThatDoesNotReadStopsNoPublisher() {
        const Web web;
        web.mqsc("DEFINE TOPIC(STRICT) TOPICSTR('Price') PMSGDLV(ALL) NPMSGDLV(ALL)");
        for (const int room : {5000, 10}) {
            web.mqsc("ALTER QMODEL(SYSTEM.NDURABLE.MODEL.QUEUE) MAXDEPTH(" + std::to_string(room) + ')');
            const QJsonObject tap{{"id", web.call("subscribe", {{"topic", "Price/#"}}).json()["id"].toString()}};
            VERIFY_EXIT(run(web.broker.client({"send", "topic://Price/Fruit"}), numberedLines(300)), 0);
            const HttpAnswer received = web.call("receive", tap);
            const int kept = std::min(room, 100);
            QCOMPARE(received.rows().size(), kept);
            QCOMPARE(received.json()["skipped"], 300 - kept);
            QCOMPARE(firstRow(received)["text"].toString(), QString::number(301 - kept));
            QCOMPARE(firstRow(received)["topic"], "Price/Fruit");
            QCOMPARE(web.call("receive", tap).column("text"), "");
            VERIFY_STATUS(web.call("unsubscribe", tap), 200);
            QCOMPARE(web.call("subscriptions").json()["total"], 0);
        }
        VERIFY_STATUS(web.call("subscribe", {{"topic", "a"}, {"selector", "= ="}}), 409);
    }

    void aTestSubscriberMayUseCharacterWildcards() {
        const Web web;
        const HttpAnswer made = web.call("subscribe", {{"topic", "Pr?ce/*s"}, {"characterWildcards", true}});
        for (const char* topic : {"Price/Fruit", "Price/Fruit/Apples"}) {
            VERIFY_STATUS(web.call("publish", {{"topic", topic}, {"body", "x"}}), 200);
        }
        QCOMPARE(web.call("receive", {{"id", made.json()["id"].toString()}}).column("topic"), "Price/Fruit/Apples");
    }

    void aTestSubscriberIsAConnection() {
        Web web;
        const QJsonObject tap{{"id", web.call("subscribe", {{"topic", "a"}}).json()["id"].toString()}};
        web.mqsc("STOP CONN(" + web.call("connections", {{"filter", "Orchard console"}}).column("id").toStdString() +
                 ')');
        QVERIFY(waitUntil([&] { return web.call("receive", tap).status == 404; }));
        for (int count = 0; count < 32; ++count) {
            VERIFY_STATUS(web.call("subscribe", {{"topic", "a"}}), 200);
        }
        VERIFY_CONTAINS(web.call("subscribe", {{"topic", "a"}}).body, "32 test subscribers");
        VERIFY_EXIT(web.broker.stop(), 0);
    }

    void tenThousandTopicsAndSubscriptionsComeInPages() {
        std::string script = "DEFINE QLOCAL(Q)\nDEFINE QLOCAL(DEEP)\n";
        for (int number = 10'000; number < 20'000; ++number) {
            const std::string digits = std::to_string(number);
            script += "DEFINE SUB(S" + digits + ") TOPICSTR('many/" + digits +
                      (number == 17'000 ? "') DEST(DEEP)\n" : "') DEST(Q)\n");
        }
        const TemporaryFolder folder;
        const Web web({"--mqsc", folder.write("many.mqsc", script)});
        const HttpAnswer last = web.call("subscriptions", {{"offset", 9998}});
        QCOMPARE(last.json()["total"], 10'000);
        QCOMPARE(last.column("name"), "S19998 S19999");
        QCOMPARE(web.call("subscriptions").rows().size(), 50);
        VERIFY_STATUS(web.call("publish", {{"topic", "many/17000"}, {"body", "x"}}), 200);
        QCOMPARE(web.call("subscriptions", {{"sort", "backlog"}, {"limit", 2}}).column("name"), "S17000 S10000");
        QCOMPARE(web.call("topics", {{"parent", "many"}, {"offset", 5000}, {"limit", 1}}).column("topic"),
                 "many/15000");
        QCOMPARE(web.call("topics", {{"filter", "many/1999"}}).json()["total"], 10);

        const QJsonObject display = web.call("command", {{"command", "DISPLAY SUB(*)"}}).json();
        QCOMPARE(display["objects"].toArray().size(), 200);
        QVERIFY(display["text"].toString().contains("Only the first 200"));
        QCOMPARE(QByteArray::fromStdString(web.get("/metrics").body).count("\norchard_subscription_backlog{"), 10'000);
    }

    void promtoolAcceptsTheMetrics() {
        const Web web;
        web.mqsc("DEFINE QLOCAL(Q)");
        jms::Session session =
            web.broker.connectionFactory().createConnection().createSession(jms::SessionMode::AutoAcknowledge);
        const jms::Topic topic{awkward + "\nnext 1"};
        const jms::MessageConsumer consumer = session.createSharedDurableConsumer(topic, "odd");
        session.createProducer(topic).send(session.createTextMessage("one"));
        VERIFY_EXIT(run(web.broker.client({"send", "queue:///Q", "1", "2"})), 0);
        web.mqsc(
            "DEFINE QLOCAL(R)\nDEFINE SUB(S) TOPICSTR('s') DEST(R)\nDEFINE SUB(GONE) TOPICSTR('s') DESTCLAS(MANAGED)");
        VERIFY_EXIT(run(web.broker.client({"send", "topic://s", "1", "2", "3", "--non-persistent"})), 0);
        web.mqsc("CLEAR QLOCAL(R)\nDELETE SUB(GONE)");

        const HttpAnswer metrics = web.get("/metrics");
        VERIFY_CONTAINS(metrics.body,
                        "\norchard_subscription_removed_total{subscription=\"S\",topic=\"s\",cause=\"cleared\"} 3\n");
        VERIFY_CONTAINS(metrics.body, "\norchard_removed_total{cause=\"deleted\"} 3\n");
        VERIFY_CONTAINS(metrics.head, "text/plain; version=0.0.4");
        VERIFY_CONTAINS(metrics.body, "\norchard_queue_depth{queue=\"Q\"} 2\n");
        VERIFY_CONTAINS(metrics.body, "\norchard_publications_total{persistent=\"true\"} 1\n");
        VERIFY_CONTAINS(metrics.body, "odd\",topic=\"a\\\"b\\\\c/<i>'x'</i>\\nnext 1\"} 1\n");
        VERIFY_CONTAINS(metrics.body, "host=\"127.0.0.1\",process=\"" +
                                          std::to_string(QCoreApplication::applicationPid()) + "\"} 0\n");
        VERIFY_CONTAINS(metrics.body, "\norchard_queue_oldest_message_seconds{queue=\"Q\"} ");
        QFile rules{ORCHARD_ALERTS};
        QVERIFY(rules.open(QIODevice::ReadOnly));
        for (const auto& name : QRegularExpression{"orchard_\\w+"}.globalMatch(QString{rules.readAll()})) {
            VERIFY_CONTAINS(metrics.body, "# TYPE " + name.captured().toStdString() + " ");
        }
        if (QStandardPaths::findExecutable("promtool").isEmpty()) {
            QSKIP("promtool is not on PATH; tests/run.sh puts it there");
        }
        const Command promtool{{"promtool", "check", "metrics"}};
        VERIFY_PRINTS(run(promtool, metrics.body), "");
        QVERIFY(run(promtool, metrics.body + "broken{\n").exitCode != 0);
        VERIFY_EXIT(run({{"promtool", "check", "rules", ORCHARD_ALERTS}}), 0);
    }

    void aShortageOfMemoryIsNamed() {
        Web web({"--memory", "64MiB"});
        std::string script = "DEFINE QLOCAL(HOG) MAXDEPTH(999999)\n";
        for (int number = 0; number < 20; ++number) {
            script += "DEFINE SUB(S" + std::to_string(number) + ") TOPICSTR('t') DEST(HOG) USERDATA('" +
                      std::string(10'000, 'x') + "')\n";
        }
        web.mqsc(script);
        VERIFY_CONTAINS(web.get("/metrics").body, "orchard_memory_short 0\n");
        // What is not committed cannot be paged out.
        const jms::JMSContext context = web.broker.connectionFactory().createContext(jms::SessionMode::Transacted);
        std::string refusal;
        try {
            for (int number = 0; number < 200; ++number) {
                context.createProducer().send(jms::Topic{"t"}, "x");
            }
        } catch (const jms::JMSException& error) {
            refusal = error.what();
        }
        VERIFY_CONTAINS(refusal, "queue HOG holds the most");
        VERIFY_CONTAINS(web.get("/metrics").body, "orchard_memory_largest_holder_bytes{queue=\"HOG\"");
        VERIFY_STATUS(web.get("/healthz"), 200);
        VERIFY_CONTAINS(web.get("/healthz").body, "memory is short: queue HOG holds the most");
        VERIFY_CONTAINS(web.mqsc("DISPLAY SUB(*) ALL"), "SUB(S9)");
        web.mqsc("ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
        QCOMPARE(web.get("/healthz").body, "memory is short: /metrics names what holds the most\n");
        context.rollback();
        QVERIFY(waitUntil([&] { return web.get("/healthz").body == "ok\n"; }));
    }

    void healthFailsWhileTheQueueManagerStops() {
        Web web;
        QCOMPARE(web.get("/healthz").body, "ok\n");
        web.mqsc("DEFINE QLOCAL(Q)");
        // Work that is not committed makes it wait.
        jms::Session session =
            web.broker.connectionFactory().createConnection().createSession(jms::SessionMode::Transacted);
        session.createProducer(jms::Queue{"Q"}).send(session.createTextMessage("open"));
        QVERIFY(waitUntil([&] { return web.call("connections").column("hasUncommittedWork").contains("true"); }));
        web.broker.process().signal(SIGTERM);
        QVERIFY(waitUntil([&] { return web.get("/healthz").status == 503; }));
        session.commit();
    }
};

QTEST_GUILESS_MAIN(OperationsTest)
#include "operations_test.moc"
