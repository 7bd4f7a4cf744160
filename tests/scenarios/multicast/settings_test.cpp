#include "fixture.hpp"

#undef signals // Qt's keyword is the name of a field in the wire structures.
#include <multicast/socket.hpp>
#include <wire/pcf.hpp>

#include <fstream>

#include <sched.h>
#include <sys/mount.h>

using namespace orchard;
using namespace orchard::test;

namespace {

/// Hears and speaks on MC's group, without a key.
class Bystander {
public:
    std::vector<std::string> heard() {
        std::vector<std::string> datagrams;
        in_.receive([&](const multicast::Socket::Received& each) { datagrams.emplace_back(each.bytes, each.size); });
        return datagrams;
    }
    void say(const std::vector<std::string>& datagrams) {
        for (const std::string& each : datagrams) {
            QVERIFY(out_.sendToGroup(each));
        }
    }

private:
    multicast::Group group_ = multicast::Group::resolve("239.0.0.1", 1430);
    multicast::Socket in_ = multicast::Socket::forListening(group_, multicast::Interface::named("lo"));
    multicast::Socket out_ = multicast::Socket::forSending(group_, multicast::Interface::named("lo"), 0);
};

} // namespace

class SettingsTest : public QObject {
    Q_OBJECT

    static jms::Message carried(const Market& market, jms::Message message, const char* multicast = "ENABLED") {
        const Client reader(market.connectionFactory());
        const jms::MessageConsumer consumer = reader.subscribe("price/nuts");
        Client(with(market.connectionFactory(), {{"MULTICAST", multicast}})).publisher("price/nuts").send(message);
        return consumer.receive(patience).value();
    }

private slots:
    void initTestCase() { SKIP_UNLESS_ISOLATED(); }

    void aLateJoinerGetsTheHistoryWithAllAndNotWithNone_data() {
        QTest::addColumn<bool>("all");
        QTest::addColumn<bool>("bridged");
        QTest::newRow("ALL") << true << false;
        QTest::newRow("NONE") << false << false;
        QTest::newRow("ALL, bridged") << true << true;
        QTest::newRow("NONE, bridged") << false << true;
    }
    void aLateJoinerGetsTheHistoryWithAllAndNotWithNone() {
        QFETCH(const bool, all);
        QFETCH(const bool, bridged);
        const Market market(all ? "NSUBHIST(ALL)" : "NSUBHIST(NONE)");
        const Client writer(with(market.connectionFactory(), {{"MULTICAST", bridged ? "DISABLED" : "ENABLED"}}));
        const Client reader(market.connectionFactory());
        const jms::MessageConsumer early = reader.subscribe("price/nuts");
        const jms::MessageProducer fleeting = writer.publisher("price/nuts");
        fleeting.setTimeToLive(1ms);
        fleeting.send(jms::TextMessage{"expires"});
        writer.publish("price/nuts", numbers(0, 50));
        QVERIFY(waitUntil([&] { return next(early) == "49"; }));
        QCOMPARE(next(early, 150ms), "(none)");

        const jms::MessageConsumer late = reader.subscribe("price/nuts");
        writer.publish("price/nuts", numbers(50, 60));
        QCOMPARE(take(late, all ? 60 : 10), numbers(all ? 0 : 50, 60));
    }

    void mcpropDecidesWhatTravels() {
        const Market market;
        jms::TextMessage sent{"1.25"};
        sent.setStringProperty("color", "red");
        sent.setJMSCorrelationID("order 7");
        sent.setJMSReplyTo(jms::Topic{"answers"});
        sent.setJMSType("quote");
        int kept = 3;
        for (const char* setting : {"ALL", "REPLY", "USER", "NONE"}) {
            market.runMqsc(std::string("ALTER COMMINFO(MC) MCPROP(") + setting + ")");
            for (const char* multicast : {"ENABLED", "DISABLED"}) {
                const jms::Message got = carried(market, sent, multicast);
                QCOMPARE(got.getBody<std::string>(), "1.25");
                QCOMPARE(got.getJMSDestination()->as<jms::Topic>().getTopicName(), "price/nuts");
                QCOMPARE(got.getJMSType().has_value(), kept >= 3);
                QCOMPARE(got.getJMSCorrelationID() == "order 7", kept >= 2);
                QCOMPARE(got.getJMSReplyTo().has_value(), kept >= 2);
                QCOMPARE(got.propertyExists("color"), kept >= 1);
            }
            --kept;
        }
    }

    void textAndNumbersTravelInTheCcsidAndEncoding() {
        const Market market("CCSID(819) ENCODING(REVERSED)");
        for (const char* multicast : {"ENABLED", "DISABLED"}) {
            const jms::Message text = carried(market, jms::TextMessage{"pêche"}, multicast);
            QCOMPARE(text.getBody<std::string>(), "pêche");
            QCOMPARE(text.getStringProperty("JMS_IBM_Character_Set"), "ISO-8859-1");
        }
        jms::BytesMessage number;
        number.writeInt(1);
        auto got = carried(market, number).as<jms::BytesMessage>();
        QCOMPARE(got.getIntProperty("JMS_IBM_Encoding"), 546);
        QCOMPARE(got.readInt(), 1);
        QCOMPARE(got.getBody<jms::Bytes>(), (jms::Bytes{1, 0, 0, 0}));

        const Client client(market.connectionFactory());
        const jms::MessageConsumer consumer = client.subscribe("price/nuts");
        QCOMPARE(reasonOf([&] { client.publish("price/nuts", {"€"}); }), 2119);
        sendAll(market.connectionFactory(), jms::Topic{"price/nuts"}, {"€"});
        QCOMPARE(reasonOf([&] { next(consumer); }), 2572);
    }

    void heartbeatsAndTheRateFollowTheObject() {
        const Market market("MCHBINT(10) MCRATE(100)");
        Bystander bystander;
        const Client client(market.connectionFactory());
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        const jms::MessageProducer producer = client.publisher("price/fruit");
        std::size_t heartbeats = 0;
        QVERIFY(waitUntil([&] { return (heartbeats += bystander.heard().size()) > 50; })); // The default gives 40.
        const auto start = std::chrono::steady_clock::now();
        producer.send(jms::TextMessage{std::string(60 << 10, 'x')});
        QCOMPARE(next(consumer).size(), 60U << 10);
        QVERIFY(std::chrono::steady_clock::now() - start > 450ms);
    }

    void mistakesAreNamed() {
        const Market market;
        for (const char* setting : {"GRPADDR(10.1.2.3)", "GRPADDR('')", "GRPADDR(239.1.2)", "CCSID(7)", "PORT(0)"}) {
            QVERIFY2(run(market.client({"mqsc"}), std::string("ALTER COMMINFO(MC) ") + setting).exitCode != 0, setting);
        }
        market.runMqsc("DEFINE TOPIC(LOST) TOPICSTR('lost') MCAST(ONLY) COMMINFO(NOWHERE)");
        const Client client(market.connectionFactory());
        QCOMPARE(reasonOf([&] { client.publisher("lost"); }), 2558);
        QCOMPARE(reasonOf([&] { client.subscribe("lost"); }), 2558);
        std::string longest = "price/fruit/";
        for (int length = 12; length < 255; ++length) {
            longest += "é";
        }
        const jms::MessageConsumer consumer = client.subscribe(longest);
        client.publish(longest, {"fits"});
        QCOMPARE(next(consumer), "fits");
        QCOMPARE(reasonOf([&] { client.publisher(longest + "x"); }), 2425);
        QCOMPARE(reasonOf([&] { client.subscribe(longest + "x"); }), 2425);
        const Client astray(with(market.connectionFactory(), {{"MULTICASTINTERFACE", "none0"}}));
        QCOMPARE(reasonOf([&] { astray.publisher("price/fruit"); }), 2565);
        QCOMPARE(reasonOf([&] { astray.subscribe("price/fruit"); }), 2565);
        QCOMPARE(market.status("price/fruit", "TOPIC", "SUBCOUNT"), "0");
        QCOMPARE(market.status("lost", "TOPIC", "PUBCOUNT"), "0");
    }

    void openHandlesFollowTheDefinitions() {
        const Market market;
        const Client client(market.connectionFactory());
        const jms::MessageConsumer consumer = client.subscribe("price/fish/#");
        const jms::MessageProducer producer = client.publisher("price/fish/cod");
        for (const char* change : {"ALTER TOPIC(FISH) MCAST(ONLY)", "ALTER COMMINFO(MC) GRPADDR(239.0.0.2) PORT(1431)",
                                   "DEFINE TOPIC(COD) TOPICSTR('price/fish/cod')", "ALTER COMMINFO(MC) MSGHIST(50)",
                                   "DELETE COMMINFO(MC)\nDEFINE COMMINFO(MC)", "ALTER TOPIC(FISH) MCAST(ENABLED)",
                                   "DELETE TOPIC(COD)", "ALTER TOPIC(FISH) MCAST(DISABLED)"}) {
            market.runMqsc(change);
            client.publish("elsewhere", {"the reply to this comes after the news"});
            producer.send(jms::TextMessage{change});
            QCOMPARE(next(consumer), change);
        }
        market.runMqsc("ALTER TOPIC(FISH) MCAST(ONLY) PUB(DISABLED)");
        client.publish("elsewhere", {""});
        QCOMPARE(reasonOf([&] { producer.send(jms::TextMessage{"no"}); }), 2051);
        QCOMPARE(drain(consumer), Texts{});
    }

    void aGroupsNameIsLookedUpAgainOnlyWhenItsObjectChanges() {
        const TemporaryFolder folder;
        const std::string hosts = folder.path("hosts");
        std::ofstream(hosts) << "127.0.0.1 localhost\n239.0.0.1 prices.test\n";
        if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
            mount(hosts.c_str(), "/etc/hosts", nullptr, MS_BIND, nullptr) != 0) {
            QSKIP("this needs an /etc/hosts of its own, and no mount namespace can be made");
        }
        const auto unmount = qScopeGuard([] { umount2("/etc/hosts", MNT_DETACH); });
        const Market market;
        market.runMqsc("ALTER COMMINFO(MC) GRPADDR('prices.test')");
        const Client client(market.connectionFactory());
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");

        std::ofstream(hosts) << "127.0.0.1 localhost\n";
        market.runMqsc("DEFINE TOPIC(OTHER) TOPICSTR('other')");
        client.publish("price/fruit", {"still"});
        QCOMPARE(next(consumer), "still");
        market.runMqsc("ALTER COMMINFO(MC) DESCR('changed')");
        QCOMPARE(reasonOf([&] { client.publisher("price/fruit"); }), 2558);
    }

    void whatTheBridgeMissedWithoutAnInterfaceIsReported() {
        const Market market("MCINTF('none0')");
        const Client reader(with(market.connectionFactory(), {{"MULTICASTINTERFACE", "lo"}}));
        const jms::MessageConsumer consumer = reader.subscribe("price/nuts");
        const Client writer(with(market.connectionFactory(), {{"MULTICAST", "DISABLED"}}));
        const jms::MessageProducer producer = writer.session.createProducer(jms::Topic{"price/nuts"});
        producer.send(jms::TextMessage{"waits"});
        const std::string report = market.runMqsc("DISPLAY QLOCAL(SYSTEM.MULTICAST.BRIDGE.*)");
        const std::size_t name = report.rfind("(SYSTEM.MULTICAST.BRIDGE.");
        market.runMqsc("ALTER QLOCAL" + report.substr(name, report.find(')', name) - name) + ") MAXDEPTH(1)");
        producer.send(jms::TextMessage{"finds no room"});
        market.runMqsc("ALTER COMMINFO(MC) MCINTF('lo')");
        QCOMPARE(reasonOf([&] { next(consumer); }), 2572);
        QCOMPARE(next(consumer), "waits");
    }

    void theTraceShowsNoGrant() {
        Market market({}, {"--trace"});
        Client(market.connectionFactory()).publish("price/fruit", {"granted"});
        // The dump's last column has the text. A grant names the group just after the key.
        const std::string log = market.stop().err;
        std::string text;
        for (std::size_t start = 0, end = 0; (end = log.find('\n', start)) != std::string::npos; start = end + 1) {
            const std::string line = log.substr(start, end - start);
            text += line.substr(line.rfind(' ') + 1);
        }
        VERIFY_CONTAINS(log, "SPI_REPLY");
        QVERIFY(text.find("239.0.0.1") == std::string::npos);
    }

    void onlyAnAuthorisedClientGetsAKey() {
        const Market market;
        market.runMqsc("DEFINE CHANNEL(GUEST) CHLTYPE(SVRCONN) MCAUSER('guest')\n"
                       "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('guest') AUTHADD(CONNECT)\n"
                       "SET AUTHREC PROFILE(NUTS) OBJTYPE(TOPIC) PRINCIPAL('guest') AUTHADD(SUB)");
        const Client guest(with(market.connectionFactory(), {{"CHANNEL", "GUEST"}}));
        QCOMPARE(reasonOf([&] { guest.subscribe("price/fruit"); }), 2035);
        QCOMPARE(reasonOf([&] { guest.publisher("price/nuts"); }), 2035);
        const jms::MessageConsumer nuts = guest.subscribe("price/nuts");
        const Client writer(market.connectionFactory());
        writer.publish("price/fruit", {"on the same group"});
        writer.publish("price/nuts", {"allowed"});
        QCOMPARE(next(nuts), "allowed");
        QVERIFY(waitUntil([&] { return std::stoi(market.status("price/nuts", "SUB", "MCOTHER")) > 0; }));
    }

    void strayChangedAndRepeatedDatagramsAreDroppedAndCounted() {
        const Market market("MCHBINT(100)");
        Bystander bystander;
        const Client reader(market.connectionFactory());
        const jms::MessageConsumer witness = reader.subscribe("price/fruit");
        Client(market.connectionFactory()).publish("price/fruit", {"sell everything"});
        QCOMPARE(next(witness), "sell everything");
        const std::vector<std::string> recording = bystander.heard();
        QVERIFY(!recording.empty());
        std::vector<std::string> changed = recording;
        for (std::string& datagram : changed) {
            QVERIFY(datagram.find("sell") == std::string::npos);
            datagram[30] = static_cast<char>(datagram[30] ^ 1);
        }
        bystander.say({"", "stray", std::string(20'000, 'x')});
        bystander.say(changed);
        bystander.say(recording);
        QVERIFY(market.shows("price/fruit", "SUB", "MCREJECT", std::to_string(3 + 2 * recording.size())));
        QCOMPARE(drain(witness), Texts{});
        witness.close();

        const jms::MessageConsumer newcomer = reader.subscribe("price/fruit");
        bystander.say(recording);
        QVERIFY(market.shows("price/fruit", "SUB", "MCREJECT", "1"));
        reader.publish("price/fruit", {"genuine"});
        QCOMPARE(next(newcomer), "genuine");
    }

    void reportsBecomeEventsAsCommevSays() {
        const Market market("COMMEV(EXCEPTION)");
        const Client client(market.connectionFactory());
        const jms::MessageConsumer events = client.session.createConsumer(jms::Queue{"SYSTEM.ADMIN.PUBSUB.EVENT"});
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        client.publish("price/fruit", numbers(0, 3));
        QCOMPARE(take(consumer, 3), numbers(0, 3));
        QVERIFY(market.shows("price/fruit", "SUB", "NUMMSGS", "3"));
        QVERIFY(!events.receiveNoWait());

        market.runMqsc("ALTER COMMINFO(MC) COMMEV(ENABLED)");
        client.publish("price/fruit", numbers(0, 4));
        std::map<std::int32_t, wire::pcf::Message> byReason;
        while (byReason.size() < 2) {
            const auto bytes = events.receive(patience).value().getBody<jms::Bytes>();
            const wire::pcf::Message event = wire::pcf::decode(std::string(bytes.begin(), bytes.end()));
            byReason.emplace(event.reason, event);
        }
        QCOMPARE(*byReason.at(2571).find<std::int32_t>(790), 4);
        QCOMPARE(*byReason.at(2572).find<std::int32_t>(1351), 100);
        QCOMPARE(*byReason.at(2572).find<std::string>(2094), "price/fruit");
    }
};

QTEST_GUILESS_MAIN(SettingsTest)
#include "settings_test.moc"
