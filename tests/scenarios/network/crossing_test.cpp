// What happens on the way between two queue managers: faults, the bytes themselves, and who may connect.

#include "fixture.hpp"

#include <faults/broker.hpp>
#include <net/socket.hpp>
#include <support/certificates.hpp>
#include <support/checks.hpp>
#include <support/wireshark.hpp>

#include <QStandardPaths>

#include <random>

using namespace orchard::test;
namespace jms = orchard::jms;
namespace faults = orchard::faults;

namespace {

const std::string status = "DISPLAY CHSTATUS(QM1.TO.QM2)";

/// Numbered persistent messages cross, a share in each round, and each round is struck while they do.
class FaultRun {
public:
    FaultRun(std::int64_t messages, std::int64_t rounds, unsigned seed)
        : messages_(messages), rounds_(rounds), random_(seed) {
        two_.run({"DEFINE QLOCAL(IN) MAXDEPTH(999999999)"});
        addChannel(one_, two_, "", link_.port());
    }

    /// Throws unless each message arrives once, in order. Returns how many faults met messages on their way.
    int run() {
        int struck = 0;
        for (std::int64_t round = 0; round < rounds_; ++round) {
            one_.run({"STOP CHANNEL(QM1.TO.QM2) MODE(FORCE)"});
            const std::int64_t first = messages_ * round / rounds_ + 1;
            const std::int64_t last = messages_ * (round + 1) / rounds_;
            faults::sendNumbered(one_.session(jms::SessionMode::Transacted),
                                 jms::Queue{"queue://QM2/IN?putAsyncAllowed=1"}, first, last, size);
            struck += strikeMidway(round, static_cast<std::size_t>((last - first + 1) * size)) ? 1 : 0;
        }
        one_.await("DISPLAY QLOCAL(QM2)", "CURDEPTH", "0");
        faults::losePower(two_.process);
        two_.restart();
        two_.await("DISPLAY QLOCAL(IN)", "CURDEPTH", std::to_string(messages_));
        const jms::Session session = two_.session(jms::SessionMode::Transacted);
        faults::receiveNumbered(session, session.createConsumer(jms::Queue{"queue:///IN?readAheadAllowed=1"}), 1,
                                messages_, size);
        return struck;
    }

private:
    static constexpr std::int64_t size = 512;

    bool strikeMidway(std::int64_t round, std::size_t bytes) {
        const std::size_t mark = link_.bytes(Proxy::Way::ToBroker) + bytes / 4 + random_() % bytes;
        one_.run({"START CHANNEL(QM1.TO.QM2)"});
        const auto deadline = std::chrono::steady_clock::now() + patience;
        while (link_.bytes(Proxy::Way::ToBroker) < mark) {
            if (std::chrono::steady_clock::now() > deadline) {
                throw std::runtime_error("the channel does not run: " + one_.ask(status) + one_.log());
            }
            std::this_thread::sleep_for(std::chrono::microseconds{100});
        }
        link_.setRefusing(true);
        Node& victim = round % 2 == 0 ? one_ : two_;
        if (round % 6 < 4) {
            round % 6 < 2 ? victim.process.kill()
                          : faults::losePower(victim.process, static_cast<int>(random_() % 101), random_());
            victim.restart();
        } else {
            // An orphan leaves the receiver believing in a connection that the sender has given up.
            round % 2 == 0 ? link_.cut() : link_.orphan();
        }
        one_.await(status, "STATUS", "RETRYING");
        const bool isInDoubt = one_.column(status, "INDOUBT") == "YES";
        link_.setRefusing(false);
        one_.await("DISPLAY QLOCAL(QM2)", "CURDEPTH", "0");
        return isInDoubt;
    }

    std::int64_t messages_;
    std::int64_t rounds_;
    std::mt19937 random_;
    Node one_{"QM1", faults::faultyOrchard()};
    Node two_{"QM2", faults::faultyOrchard()};
    Proxy link_{two_.process.port()};
};

void installCertificate(Node& node, const TemporaryFolder& folder, const Certificate& issuer) {
    const Certificate own{folder, node.name, {.issuer = &issuer}};
    node.run({"ALTER QMGR SSLKEYR('" + folder.path() + "') CERTLABL(" + node.name + ")"});
}

} // namespace

class CrossingTest : public QObject {
    Q_OBJECT

private slots:
    /// ORCHARD_CROSSING_MESSAGES=100000 ORCHARD_CROSSING_FAULTS=50 is the full run.
    void eachMessageCrossesOnceAndInOrder() {
        const std::int64_t rounds = faults::setting("ORCHARD_CROSSING_FAULTS", 12);
        const std::int64_t messages = faults::setting("ORCHARD_CROSSING_MESSAGES", 6000);
        const auto seed = static_cast<unsigned>(faults::setting("ORCHARD_CROSSING_SEED", 1));
        const int struck = FaultRun(messages, rounds, seed).run();
        qInfo("%lld messages crossed once and in order; %d of %lld faults left messages in doubt",
              static_cast<long long>(messages), struck, static_cast<long long>(rounds));
        QVERIFY(struck > 0);
    }

    void wiresharkDecodesTheChannel() {
        if (QStandardPaths::findExecutable("tshark").isEmpty()) {
            QSKIP("tshark is not installed");
        }
        Node one{"QM1"};
        Node two{"QM2"};
        Proxy tap{two.process.port()};
        tap.startRecording();
        two.run({"DEFINE QLOCAL(IN)", "DEFINE SUB(IN) TOPICSTR('t') DEST(IN)", "ALTER QMGR PARENT(QM1)"});
        addChannel(two, one);
        addChannel(one, two, "HBINT(1)", tap.port());
        one.awaitProxies("QM2");
        one.run({"PING CHANNEL(QM1.TO.QM2)", "RESET CHANNEL(QM1.TO.QM2) SEQNUM(5)"});
        one.publish("t", {"publication"});
        const jms::MessageProducer producer = one.session().createProducer(jms::Queue{"queue://QM2/IN"});
        for (const std::size_t size : {0, 1, 2048, 100'000}) {
            jms::TextMessage message{std::string(size, 'x')};
            producer.send(message);
            message.setStringProperty("JMSXGroupID", "group");
            producer.send(message);
        }
        two.await("DISPLAY QLOCAL(IN)", "CURDEPTH", "9");
        QVERIFY(waitUntil([&] {
            return std::ranges::any_of(tap.recording(),
                                       [](const Proxy::Packet& packet) { return packet.bytes.size() == 28; });
        }));
        one.run({"STOP CHANNEL(QM1.TO.QM2)"});
        two.await(status, "STATUS", "INACTIVE");

        VERIFY_PRINTS(tshark(tap.recording(), {"-Y", faultyPackets}), "");
        const Outcome decoded = tshark(tap.recording(), {"-Y", "mq", "-O", "mq"});
        for (const char* part : {"INITIAL_DATA", "RESYNC_DATA", "RESET_DATA", "MESSAGE_DATA", "STATUS_DATA",
                                 "PING_DATA", "HEARTBEAT", "Transmission Queue Header", "Message Descriptor", "MDE"}) {
            QVERIFY2(decoded.out.find(part) != std::string::npos, part);
        }
    }

    void aDamagedStreamEndsOnlyItsOwnConnection() {
        Node one{"QM1"};
        Node two{"QM2"};
        Proxy tap{two.process.port()};
        tap.startRecording();
        two.run({"DEFINE QLOCAL(IN)", "DEFINE SUB(IN) TOPICSTR('t') DEST(IN)", "ALTER QMGR PARENT(QM1)"});
        const jms::MessageConsumer wanted = one.subscribe("u");
        addChannel(two, one);
        addChannel(one, two, "", tap.port());
        one.awaitProxies("QM2");
        one.publish("t", {"a"});
        QCOMPARE(two.take("IN", 1), "a");
        one.run({"STOP CHANNEL(QM1.TO.QM2)"});
        two.await(status, "STATUS", "INACTIVE");
        std::string stream;
        for (const Proxy::Packet& packet : tap.recording()) {
            stream += packet.fromClient ? packet.bytes : "";
        }

        for (std::size_t at = 0; at < stream.size(); at += 7) {
            std::string damaged = stream;
            damaged[at] = static_cast<char>(~damaged[at]);
            two.run({"RESET CHANNEL(QM1.TO.QM2)"});
            const auto deadline = std::chrono::steady_clock::now() + patience;
            orchard::net::Stream socket{orchard::net::connectTcp({"127.0.0.1", two.process.port()}, deadline)};
            // What follows the offer is taken only once that is answered.
            constexpr std::size_t offerSize = 268;
            socket.write(std::string_view(damaged).substr(0, offerSize));
            two.run({"PING QMGR", "PING QMGR"});
            try {
                socket.write(std::string_view(damaged).substr(offerSize));
            } catch (const orchard::net::NetworkError&) {
                // It was refused already.
            }
            two.run({"PING QMGR"});
        }
        VERIFY_CONTAINS(two.log(), "from QM1 at 127.0.0.1 ended: ");
        one.run({"RESET CHANNEL(QM1.TO.QM2)", "START CHANNEL(QM1.TO.QM2)"});
        two.run({"DEFINE QLOCAL(AFTER)"});
        one.send(jms::Queue{"queue://QM2/AFTER"}, {"b"});
        QCOMPARE(two.take("AFTER", 1), "b");
    }

    void aChannelKeepsToTls() {
        const TemporaryFolder keys;
        const Certificate issuer{keys, "ca", {}};
        Node one{"QM1"};
        Node two{"QM2"};
        installCertificate(one, keys, issuer);
        installCertificate(two, keys, issuer);
        two.run({"DEFINE QLOCAL(IN)",
                 "ALTER CHANNEL(SYSTEM.DEF.RECEIVER) CHLTYPE(RCVR) SSLCIPH(ANY_TLS13) SSLPEER('CN=QM9')"});
        addChannel(one, two);
        one.send(jms::Queue{"queue://QM2/IN"}, {std::string(300'000, 'x')});
        one.awaitPart(status, "CAUSE", "requires TLS");
        one.run({"ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(SDR) SSLCIPH(ANY_TLS13) SSLPEER('CN=QM8')"});
        one.awaitPart(status, "CAUSE", "but SSLPEER is CN=QM8");
        one.run({"ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(SDR) SSLPEER('CN=QM2')"});
        one.awaitPart(status, "CAUSE", "SSLPEER of channel QM1.TO.QM2 does not match");
        two.run({"ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(RCVR) SSLPEER('CN=QM1')"});
        QVERIFY(two.take("IN", 1) == std::string(300'000, 'x'));
    }

    void aChannelKeepsToRulesAndAuthority() {
        Node one{"QM1"};
        Node two{"QM2"};
        two.run({"DEFINE QLOCAL(OPEN)", "DEFINE QLOCAL(SHUT)", "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE)",
                 "SET CHLAUTH('QM1.*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS)"});
        addChannel(one, two);
        one.send(jms::Queue{"queue://QM2/SHUT"}, {"shut"});
        one.send(jms::Queue{"queue://QM2/SYSTEM.ADMIN.COMMAND.QUEUE"}, {"command"});
        one.send(jms::Queue{"queue://QM2/OPEN"}, {"open"});
        one.awaitPart(status, "CAUSE", "refuses this queue manager");
        QVERIFY(two.logs("TYPE(ADDRESSMAP) blocks"));
        two.run({"SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('branch') AUTHADD(CONNECT)",
                 "SET AUTHREC PROFILE(OPEN) OBJTYPE(QUEUE) PRINCIPAL('branch') AUTHADD(PUT)",
                 "SET AUTHREC PROFILE(SYSTEM.ADMIN.COMMAND.QUEUE) OBJTYPE(QUEUE) PRINCIPAL('branch') AUTHADD(PUT)",
                 "SET CHLAUTH('QM1.*') TYPE(QMGRMAP) QMNAME(QM1) ADDRESS('127.0.0.1') MCAUSER('branch')"});
        QCOMPARE(two.take("OPEN", 1), "open");
        QCOMPARE(two.take("SYSTEM.DEAD.LETTER.QUEUE", 2), "shut command");
        QCOMPARE(two.column(status, "MCAUSER"), "branch");

        addChannel(two, one);
        const jms::MessageConsumer denied = one.subscribe("private");
        const jms::MessageConsumer allowed = one.subscribe("public");
        one.run({"ALTER QMGR PARENT(QM2)"});
        one.awaitPart(status, "CAUSE", "may not put to SYSTEM.INTER.QMGR.CONTROL");
        two.run({"DEFINE TOPIC(PUBLIC) TOPICSTR('public')",
                 "SET AUTHREC PROFILE(PUBLIC) OBJTYPE(TOPIC) PRINCIPAL('branch') AUTHADD(SUB)",
                 "SET AUTHREC PROFILE('SYSTEM.INTER.QMGR.*') OBJTYPE(QUEUE) PRINCIPAL('branch') AUTHADD(PUT)"});
        two.await("DISPLAY SUB(*) SUBTYPE(PROXY)", "TOPICSTR", "public");
        QVERIFY(two.logs("QM1 gets no publications on 'private'"));
    }
};

QTEST_GUILESS_MAIN(CrossingTest)
#include "crossing_test.moc"
