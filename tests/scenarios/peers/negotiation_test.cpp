// What the client agrees on with another queue manager, and what it refuses.
#include "../security/fixture.hpp"
#include "foreign_peer.hpp"

#include <support/certificates.hpp>
#include <support/proxy.hpp>

using namespace orchard::test;
namespace wire = orchard::wire;
using wire::SegmentType;

class NegotiationTest : public QObject {
    Q_OBJECT

    std::optional<orchard::EmbeddedBroker> broker;
    TemporaryFolder folder;
    const jms::Queue queue{"Q"};

    void alterChannel(const std::string& attributes) {
        broker->runMqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) " + attributes);
    }

    /// Only a channel table can lower the client's own interval.
    jms::ConnectionFactory beatingEverySecond(std::uint16_t port) const {
        return with({}, {{"CCDTURL", folder.write("ccdt.json", R"({"channel": [{"name": "SYSTEM.DEF.SVRCONN",
            "type": "clientConnection", "connectionManagement": {"heartbeatInterval": 1},
            "clientConnection": {"connection": [{"host": "127.0.0.1", "port": )" +
                                                                   std::to_string(port) + "}]}}]}")}});
    }

private slots:
    void init() {
        broker = orchard::EmbeddedBroker::standard();
        broker->runMqsc("DEFINE QLOCAL(Q)");
    }

    void aStatusGivesItsReason_data() {
        QTest::addColumn<int>("code");
        QTest::addColumn<int>("reason");
        for (const auto& [code, reason] : std::map<int, int>{{1, 2540},
                                                             {2, 2539},
                                                             {3, 2059},
                                                             {14, 2539},
                                                             {22, 2537},
                                                             {23, 2537},
                                                             {24, 2400},
                                                             {32, 2543},
                                                             {243, 2059}}) {
            QTest::addRow("%d", code) << code << reason;
        }
    }
    void aStatusGivesItsReason() {
        QFETCH(int, code);
        QFETCH(int, reason);
        const MockListener peer{[code](MockSocket& client) {
            client.readSegment();
            std::string bytes;
            wire::SegmentWriter writer{
                bytes,
                {.order = wire::ByteOrder::Big, .isShared = false},
                {.type = SegmentType::Status, .flags = wire::flag::error | wire::flag::closeChannel}};
            for (const int word : {16, code, 0, 1}) {
                writer.int32(word);
            }
            writer.finish();
            client.write(bytes);
        }};
        QCOMPARE(reasonOf([&] { peer.factory().createConnection(); }), reason);
        VERIFY_HAS(connecting(peer.factory()), "(status " + std::to_string(code) + ")");
    }

    void whatCannotWorkIsRefusedInWords() {
        const auto refusal = [this](const Habits& habits) {
            const ForeignPeer peer{broker->port(), habits};
            return connecting(peer.factory());
        };
        VERIFY_HAS(refusal({.level = 8}), "protocol level 8");
        VERIFY_HAS(refusal({.amend = [](auto& answer) { answer.product = "ORCH01000000"; }}), "upgrade it");
        VERIFY_HAS(refusal({.amend = [](auto& answer) { answer.ccsid = 1200; }}), "CCSID 1200");
        VERIFY_HAS(refusal({.amend = [](auto& answer) { answer.maxSegment = 512; }}), "segments of 512 bytes");
        VERIFY_HAS(refusal({.maxSegment = 8000, .counterOffers = 100}), "refused its own counter-offers");
    }

    void compressionIsRefusedUnlessItIsOptional() {
        const ForeignPeer peer{broker->port(), {.amend = [](wire::InitialData& answer) {
                                   answer.messageCompression.front() = wire::compression::zlibFast;
                               }}};
        VERIFY_HAS(connecting(with(peer.factory(), {{"COMPMSG", "ZLIBFAST"}})), "COMPMSG");
        Proxy proxy{peer.port()};
        const std::string body(20'000, 'a');
        sendAll(proxy.through(with(peer.factory(), {{"COMPMSG", "ZLIBFAST NONE"}})), queue, {body});
        QVERIFY(proxy.bytes(Proxy::Way::ToBroker) > body.size());
    }

    void aPasswordIsWrittenInTheQueueManagersCcsid() {
        const auto hash = orchard::server::hashPassword("[größer]", orchard::core::PasswordHash::fewestRounds);
        broker->runMqsc("SET USER('ann') GROUPS('mqm') PWHASH('" + hash.text() + "')");
        const ForeignPeer peer{broker->port(), {.isEbcdic = true}};
        QCOMPARE(connecting(with(peer.factory(), {{"USERID", "ann"}, {"PASSWORD", "[größer]"}})), "ok");
        VERIFY_HAS(connecting(with(peer.factory(), {{"USERID", "ann"}, {"PASSWORD", "€"}})), "CCSID 500 lacks");
    }

    void heartbeatsKeepAnIdleLinkAndFindASilentOne_data() {
        QTest::addColumn<QString>("sharing");
        QTest::newRow("shared") << "SHARECNV(10)";
        QTest::newRow("not shared") << "SHARECNV(0)";
    }
    void heartbeatsKeepAnIdleLinkAndFindASilentOne() {
        QFETCH(QString, sharing);
        alterChannel("HBINT(1) " + sharing.toStdString());
        Proxy proxy{broker->port()};
        const jms::JMSContext context = beatingEverySecond(proxy.port()).createContext();
        const jms::JMSConsumer consumer = context.createConsumer(queue);
        QCOMPARE(next(consumer, 2500ms), "(none)");
        proxy.stall();
        QCOMPARE(reasonOf([&] { consumer.receive(); }), 2009);
    }

    void theClientSendsNoHeartbeatThatWasNotAgreed() {
        alterChannel("HBINT(0)");
        // The broker then sends none to be answered.
        const auto stating = [](int seconds, int conversations) {
            return Habits{.amend = [=](wire::InitialData& answer) {
                answer.heartbeatSeconds = seconds;
                answer.conversations = conversations;
            }};
        };
        const ForeignPeer none{broker->port(), stating(0, 10)}, rare{broker->port(), stating(300, 10)},
            unshared{broker->port(), stating(1, 0)}, frequent{broker->port(), stating(2, 10)};
        std::vector<jms::Connection> connections;
        for (const ForeignPeer* peer : {&none, &rare, &unshared, &frequent}) {
            connections.push_back(beatingEverySecond(peer->port()).createConnection());
        }
        QVERIFY(waitUntil([&] { return frequent.count(SegmentType::Heartbeat) > 0; }));
        for (const ForeignPeer* peer : {&none, &rare, &unshared}) {
            QCOMPARE(peer->count(SegmentType::Heartbeat), 0);
        }
    }

    void tlsNamesTheChannelOrTheHost() {
        const Certificate ca{folder, "ca", {}};
        const Certificate own{folder, "tls", {.issuer = &ca, .alternativeNames = "DNS:localhost"}};
        broker->runMqsc("ALTER QMGR SSLKEYR('" + folder.path() + "')\n" +
                        "DEFINE CHANNEL('To.QM_1') CHLTYPE(SVRCONN) SSLCIPH(ANY) SSLCAUTH(OPTIONAL)");
        const auto helloTo = [&](const std::string& host, const char* sni, const char* outcome) {
            Proxy proxy{broker->port()};
            proxy.startRecording();
            jms::ConnectionFactory factory = with(
                {}, {{"HOSTNAME", host}, {"PORT", int{proxy.port()}}, {"CHANNEL", "To.QM_1"}, {"SSLCAFILE", ca.file}});
            if (sni != nullptr) {
                factory.setProperty("OUTBOUNDSNI", sni);
            }
            [&] { VERIFY_HAS(connecting(factory), outcome); }();
            return proxy.recording().at(0).bytes;
        };
        const std::string channel = "t6f-2e-qm5f-1.chl.mq.ibm.com";
        QCOMPARE(occurrences(helloTo("localhost", nullptr, "ok"), channel), 1);
        QCOMPARE(occurrences(helloTo("127.0.0.1", nullptr, "another host name"), channel), 1);
        QCOMPARE(occurrences(helloTo("localhost", "HOSTNAME", "ok"), "localhost"), 1);
    }
};

QTEST_GUILESS_MAIN(NegotiationTest)
#include "negotiation_test.moc"
