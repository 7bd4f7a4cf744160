// Each limit of docs/reference/limits.md: the most is taken, and one more is refused with its reason.

#include <faults/broker.hpp>
#include <faults/test_store.hpp>
#include <net/socket.hpp>
#include <wire/handshake.hpp>

#include <QTest>

#include <deque>

#include <sys/resource.h>

using namespace orchard;
using namespace orchard::faults;

namespace {

#define VERIFY_REFUSED(action, expectedReason, words)                                                                  \
    do {                                                                                                               \
        const Refused refused = refusalOf([&] { action; });                                                            \
        QVERIFY2(refused.reason == (expectedReason) && refused.mentions(words), refused.text.c_str());                 \
    } while (false)

std::string repeated(std::string_view part, std::size_t count) {
    std::string text;
    while (count-- > 0) {
        text += part;
    }
    return text;
}

/// A client that sends bytes of its own.
class RawClient {
public:
    explicit RawClient(std::uint16_t port)
        : stream_(net::connectTcp({"127.0.0.1", port}, std::chrono::steady_clock::now() + test::patience)) {}

    void send(std::string_view bytes) try {
        (void)test::waitUntil([&] {
            bytes.remove_prefix(stream_.write(bytes));
            return bytes.empty();
        });
    } catch (const net::NetworkError&) {
        return; // the broker has refused it already
    }

    /// Reads what has come.
    bool isClosed() try {
        std::array<char, 4096> buffer{};
        answer.append(buffer.data(), stream_.read(buffer));
        return false;
    } catch (const net::NetworkError&) {
        return true;
    }

    std::string answer;

private:
    net::Stream stream_;
};

std::string offer() {
    std::string bytes;
    wire::SegmentWriter writer(bytes, {}, {.type = wire::SegmentType::InitialData, .kind = wire::HeaderKind::Plain});
    writer.write(wire::InitialData{.channel = "SYSTEM.DEF.SVRCONN", .conversations = 1});
    writer.finish();
    return bytes;
}

} // namespace

class LimitsTest : public QObject {
    Q_OBJECT

    std::optional<test::BrokerProcess> broker_;
    const jms::Queue queue_{"Q"};

    jms::Session connect(jms::SessionMode mode = jms::SessionMode::AutoAcknowledge) const {
        const jms::Connection connection = broker_->connectionFactory().createConnection();
        connection.start();
        return connection.createSession(mode);
    }

private slots:
    void init() {
        broker_.emplace();
        broker_->runMqsc("DEFINE QLOCAL(Q) MAXDEPTH(99999)");
    }

    void aMessageHasUpToFourMebibytes() {
        const jms::Session session = connect();
        const jms::Queue bare("queue:///Q?targetClient=1");
        const jms::MessageProducer producer = session.createProducer(bare);
        const std::string most(4 * mebibyte, 'x');
        producer.send(session.createTextMessage(most));
        VERIFY_REFUSED(producer.send(session.createTextMessage(most + "x")), 2218, "MAXMSGL");
        QVERIFY(session.createConsumer(queue_).receive(test::patience)->getBody<std::string>() == most);
    }

    void aMessageCanBeAllowedAHundred() {
        constexpr std::int64_t size = 100 * mebibyte - 1024; // the RFH2 counts too
        broker_->runMqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) MAXMSGL(104857600)");
        VERIFY_REFUSED(sendNumbered(connect(), queue_, 1, 1, 5 * mebibyte), 2031, "MAXMSGL(4194304)");
        broker_->runMqsc("ALTER QMGR MAXMSGL(104857600)");
        VERIFY_REFUSED(sendNumbered(connect(), queue_, 1, 1, 5 * mebibyte), 2030, "MAXMSGL(4194304)");
        broker_->runMqsc("ALTER QLOCAL(Q) MAXMSGL(104857600)");
        sendNumbered(connect(), queue_, 1, 1, size);
        VERIFY_REFUSED(sendNumbered(connect(), queue_, 2, 2, size + 1025), 2218, "MAXMSGL");
        QVERIFY(stayedWithin(*broker_, 256));
        broker_->restart();
        const jms::Session session = connect();
        receiveNumbered(session, session.createConsumer(queue_), 1, 1, size);
        QVERIFY(stayedWithin(*broker_, 256));
        QCOMPARE(test::run(broker_->client({"mqsc"}), "ALTER QMGR MAXMSGL(104857601)").exitCode, 10);
    }

    void topicsHaveALengthAndADepth() {
        const jms::Session session = connect();
        for (const std::string& name : {std::string(10240, 't'), "t" + repeated("/t", 255)}) {
            const jms::MessageConsumer consumer = session.createConsumer(jms::Topic(name));
            sendNumbered(session, jms::Topic(name), 1, 1);
            receiveNumbered(session, consumer, 1, 1);
        }
        VERIFY_REFUSED(sendNumbered(session, jms::Topic(std::string(10241, 't')), 1, 1), 2425, "10240");
        VERIFY_REFUSED(sendNumbered(session, jms::Topic(repeated("é", 5121)), 1, 1), 2425, "10240 bytes");
        const jms::Topic tooDeep("t" + repeated("/t", 256));
        VERIFY_REFUSED(sendNumbered(session, tooDeep, 1, 1), 2425, "256 levels");
        VERIFY_REFUSED(session.createConsumer(tooDeep), 2425, "256 levels");
    }

    void selectorsHaveALengthAndANesting() {
        const jms::Session session = connect();
        const jms::Topic topic("t");
        const auto nested = [](std::size_t depth) {
            return repeated("(", depth) + "number = 2" + repeated(")", depth);
        };
        std::string longest = repeated("number = 0 OR ", 4600) + "number = 2";
        longest.insert(0, 65536 - longest.size(), ' ');
        for (const jms::Destination& destination : {jms::Destination(topic), jms::Destination(queue_)}) {
            for (const std::string& selector : {longest, nested(100)}) {
                const jms::MessageConsumer consumer = session.createConsumer(destination, selector);
                sendNumbered(session, destination, 1, 2);
                receiveNumbered(session, consumer, 2, 2);
            }
            VERIFY_REFUSED(session.createConsumer(destination, "NOT " + longest), 2459, "65536");
            VERIFY_REFUSED(session.createConsumer(destination, nested(101)), 2459, "100");
        }
    }

    void propertiesHaveANumberAndMayHaveALength() {
        const jms::Session session = connect();
        const jms::MessageProducer producer = session.createProducer(queue_);
        jms::Message message = session.createMessage();
        const auto fill = [&](int from, int to) {
            for (int index = from; index < to; ++index) {
                message.setIntProperty("p" + std::to_string(index), index);
            }
        };
        fill(0, 16'370);
        producer.send(message);
        QCOMPARE(session.createConsumer(queue_, "p16369 = 16369").receive(test::patience)->getIntProperty("p9"), 9);
        fill(16'370, 16'385);
        VERIFY_REFUSED(producer.send(message), 2478, "16384");

        broker_->runMqsc("ALTER QMGR MAXPROPL(1000)");
        sendNumbered(session, queue_, 1, 1, 100'000);
        message.clearProperties();
        message.setStringProperty("long", std::string(1000, 'x'));
        VERIFY_REFUSED(producer.send(message), 2478, "MAXPROPL(1000)");
    }

    void handlesAreCounted() {
        broker_->runMqsc("ALTER QMGR MAXHANDS(20)");
        const jms::Session session = connect();
        std::vector<jms::MessageConsumer> consumers;
        for (int count = 0; count < 20; ++count) {
            consumers.push_back(session.createConsumer(queue_));
        }
        VERIFY_REFUSED(session.createConsumer(queue_), 2017, "MAXHANDS(20)");
        consumers.pop_back();
        session.createConsumer(queue_);
    }

    void uncommittedMessagesAreCounted() {
        broker_->runMqsc("ALTER QMGR MAXUMSGS(50)");
        const jms::Session session = connect(jms::SessionMode::Transacted);
        VERIFY_REFUSED(sendNumbered(session, queue_, 1, 51), 2024, "MAXUMSGS(50)");
        session.rollback();
        sendNumbered(session, queue_, 1, 100, 10, jms::DeliveryMode::Persistent, 50);
        const jms::MessageConsumer consumer = session.createConsumer(queue_);
        for (int count = 0; count < 50; ++count) {
            QVERIFY(consumer.receive(test::patience));
        }
        VERIFY_REFUSED(consumer.receive(test::patience), 2024, "MAXUMSGS(50)");
        session.commit();
        receiveNumbered(session, consumer, 51, 100, 10);
    }

    void aChannelCountsItsSockets_data() {
        QTest::addColumn<QString>("limit");
        QTest::newRow("all") << "MAXINST";
        QTest::newRow("from one address") << "MAXINSTC";
    }
    void aChannelCountsItsSockets() {
        QFETCH(QString, limit);
        broker_->runMqsc("DEFINE CHANNEL(FEW) CHLTYPE(SVRCONN) " + limit.toStdString() + "(2)");
        jms::ConnectionFactory factory = broker_->connectionFactory();
        factory.setProperty("CHANNEL", "FEW");
        const std::array connections{factory.createConnection(), factory.createConnection()};
        VERIFY_REFUSED(factory.createConnection(), 2537, limit.toStdString());
        connections[0].close();
        QVERIFY(test::waitUntil([&] { return refusalOf([&] { factory.createConnection(); }).reason == 0; }));
    }

    void theMemoryBudgetLimitsAllSockets() {
        constexpr std::size_t most = 2048;
        rlimit descriptors{};
        getrlimit(RLIMIT_NOFILE, &descriptors);
        descriptors.rlim_cur = descriptors.rlim_max;
        if (descriptors.rlim_max < most + 100 || setrlimit(RLIMIT_NOFILE, &descriptors) != 0) {
            QSKIP("this process may not open enough sockets");
        }
        broker_.emplace(test::Arguments{"--memory", "64MiB"});
        const jms::Session first = connect();
        std::deque<RawClient> clients;
        const auto isRefused = [&] {
            while (clients.size() < most - 1) {
                clients.emplace_back(broker_->port());
            }
            const Refused refused = refusalOf([&] { connect(); });
            std::erase_if(clients, [](RawClient& client) { return client.isClosed(); }); // their time has run out
            return refused.reason == 2537 && refused.mentions("2048");
        };
        QVERIFY(test::waitUntil(isRefused));
        first.createTemporaryQueue();
        clients.clear();
        QVERIFY(test::waitUntil([&] { return refusalOf([&] { connect(); }).reason == 0; }));
    }

    void aHandshakeHasTenSeconds() {
        std::array clients{RawClient(broker_->port()), RawClient(broker_->port()), RawClient(broker_->port())};
        clients[1].send(offer().substr(0, 100));
        clients[2].send(offer());
        const jms::Session session = connect();
        for (RawClient& client : clients) {
            QVERIFY(test::waitUntil([&] { return client.isClosed(); }));
        }
        QVERIFY(mentions(clients[2].answer, "within 10 seconds"));
        sendNumbered(session, queue_, 1, 1);
    }

    void decompressionIsBounded() {
        const auto compressedPut = [](std::size_t size) {
            std::string bytes;
            wire::SegmentWriter writer(bytes, {.compression = 9}, {wire::SegmentType::Put}, {});
            writer.bytes(std::string(size, '\0'));
            writer.finish();
            return bytes;
        };
        const auto expect = [&](const std::string& bytes, const std::string& complaint) {
            RawClient client(broker_->port());
            client.send(offer() + bytes);
            return test::waitUntil([&] { return client.isClosed(); }) && broker_->process().waitForErr(complaint);
        };
        const std::size_t statedLength = wire::headerSize(wire::HeaderKind::Conversation);
        QVERIFY(expect(compressedPut(8 * mebibyte), "longer than the limit"));
        QVERIFY(expect(compressedPut(30'000).replace(statedLength, 1, "\x7F"), "claims a length"));
        QVERIFY(expect(compressedPut(30'000).replace(statedLength + 2, 1, "\x01"), "does not inflate"));
    }
};

QTEST_GUILESS_MAIN(LimitsTest)
#include "limits_test.moc"
