// The client against what real queue managers have answered IBM's client.
#include "../client/fixture.hpp"
#include "mock_listener.hpp"

#include <QFile>

using namespace orchard::test;
namespace wire = orchard::wire;
using wire::SegmentType;

namespace {

constexpr auto big = wire::ByteOrder::Big;

template <class T>
T numberAt(std::string_view bytes, std::size_t at, wire::ByteOrder order = big) {
    return wire::Reader{bytes.substr(at), order}.integer<T>(order);
}

/// What a request asks for, without the values that differ from one client to another.
std::string kindOf(std::string_view request) {
    wire::SegmentReader reader{1 << 20};
    const wire::Segment segment = assemble(reader, request).value();
    const auto word = [&](std::size_t at) { return std::to_string(numberAt<int>(segment.body, at, segment.order)); };
    const SegmentType type = segment.header.type;
    return wire::nameOf(type) + ' ' +
           (type == SegmentType::InitialData    ? std::string{request.substr(0, 4)}
            : type == SegmentType::Spi          ? word(16)
            : type == SegmentType::Inquire      ? word(28)
            : type == SegmentType::SocketAction ? word(8)
                                                : "");
}

/// The replies of captures, by the kind of request in front of them.
class Replies {
public:
    /// Takes the place of the replies so far, for the kinds that the file has.
    void load(const char* name) {
        QFile file{qEnvironmentVariable("ORCHARD_REFERENCE_DATA") + "/captures/" + name};
        QVERIFY(file.open(QFile::ReadOnly));
        const std::string bytes = file.readAll().toStdString();
        constexpr int cooked = 113;
        const std::size_t linkHeader = numberAt<int>(bytes, 20, wire::ByteOrder::Little) == cooked ? 16 : 0;
        Replies found;
        for (std::size_t at = 24; at < bytes.size();) {
            const auto size = numberAt<std::uint32_t>(bytes, at + 8, wire::ByteOrder::Little);
            found.takePacket(std::string_view{bytes}.substr(at + 16 + linkHeader, size - linkHeader));
            at += 16 + size;
        }
        found.byKind_.merge(byKind_);
        byKind_ = std::move(found.byKind_);
    }

    /// A close reports no failure, so only this shows that one had no reply.
    Texts unanswered() const { return unanswered_.all(); }

    /// Forgets all but the first reply of a kind.
    void keepFirst(const std::string& kind) { byKind_.at(kind).resize(1); }

    /// Gives each request the last reply of its kind, but deliveries in their order. Only the conversation is changed.
    void serve(MockSocket& client) {
        for (std::size_t deliveries = 0;;) {
            const std::string request = client.readSegment();
            const std::string kind = kindOf(request);
            const auto found = byKind_.find(kind);
            if (found == byKind_.end()) {
                if (kind == "USERID_DATA " || kind == "SOCKET_ACTION 2") {
                    continue;
                }
                unanswered_.add(kind);
                return;
            }
            std::string reply = kind == "REQUEST_MSGS " ? found->second.at(deliveries++) : found->second.back();
            if (kind == "SOCKET_ACTION 1") {
                const std::string number = request.substr(28, 4);
                reply.replace(36, 4, number).replace(8, 4, std::string{number.rbegin(), number.rend()});
            } else if (reply.starts_with("TSHM")) {
                reply.replace(8, 4, request.substr(8, 4));
            }
            client.write(reply);
        }
    }

private:
    struct Flow {
        std::uint32_t next = 0;
        std::string bytes;
    };

    void takePacket(std::string_view ip) {
        const std::string_view tcp =
            ip.substr(0, numberAt<std::uint16_t>(ip, 2)).substr(std::size_t{4} * (ip[0] & 0xF));
        const std::string_view data = tcp.substr(std::size_t{4} * (numberAt<std::uint8_t>(tcp, 12) >> 4));
        if (data.empty()) {
            return;
        }
        const auto from = numberAt<std::uint16_t>(tcp, 0), to = numberAt<std::uint16_t>(tcp, 2);
        const auto sequence = numberAt<std::uint32_t>(tcp, 4);
        Flow& flow = flows_.try_emplace({from, to}, Flow{sequence, {}}).first->second;
        if (sequence != flow.next) {
            return; // Packets were captured twice.
        }
        flow.next += static_cast<std::uint32_t>(data.size());
        flow.bytes += data;
        while (flow.bytes.size() >= 8 && flow.bytes.size() >= numberAt<std::uint32_t>(flow.bytes, 4)) {
            const std::string segment = flow.bytes.substr(0, numberAt<std::uint32_t>(flow.bytes, 4));
            flow.bytes.erase(0, segment.size());
            if (from == orchard::net::defaultPort) {
                byKind_[lastAsked_[to]].push_back(segment);
            } else {
                lastAsked_[from] = kindOf(segment);
            }
        }
    }

    std::map<std::pair<int, int>, Flow> flows_;
    std::map<int, std::string> lastAsked_;
    std::map<std::string, std::vector<std::string>> byKind_;
    Collected<std::string> unanswered_;
};

} // namespace

class ReplayTest : public QObject {
    Q_OBJECT

    static jms::ConnectionFactory loggingIn(const MockListener& peer) {
        return with(peer.factory(), {{"USERID", "app"}, {"PASSWORD", "any"}});
    }

private slots:
    void init() {
        if (!qEnvironmentVariableIsSet("ORCHARD_REFERENCE_DATA")) {
            QSKIP("ORCHARD_REFERENCE_DATA is not set.");
        }
    }

    void itConnectsOpensPutsAndCloses() {
        Replies replies;
        replies.load("jms_connect_put.pcap");
        const MockListener peer{[&](MockSocket& client) { replies.serve(client); }};
        const jms::Connection connection = loggingIn(peer).createConnection();
        const jms::MessageProducer producer = connection.createSession().createProducer(jms::Queue{"UNIFORM.QUEUE"});
        jms::TextMessage message{"hello"};
        producer.send(message);
        // The queue manager's own id: "AMQ QM".
        QVERIFY(message.getJMSMessageID().starts_with("ID:414d5120514d"));
        producer.close();
        connection.close();
        QCOMPARE(replies.unanswered(), Texts{});
    }

    void itGetsAndCommits() {
        Replies replies;
        replies.load("jms_connect_put.pcap");
        replies.load("java_get_rebuilt.pcap");
        const MockListener peer{[&](MockSocket& client) { replies.serve(client); }};
        const jms::JMSContext context = loggingIn(peer).createContext(jms::SessionMode::Transacted);
        const jms::JMSConsumer consumer = context.createConsumer(jms::Queue{"REPLIES"});
        for (const std::size_t length : {136, 52, 36}) {
            const jms::Message reply = consumer.receive(patience).value();
            QVERIFY(reply.getStringProperty("JMS_IBM_Format").value().starts_with("MQADMIN"));
            QCOMPARE(reply.getBody<jms::Bytes>().size(), length);
        }
        context.commit();
        consumer.close();
        context.close();
        QCOMPARE(replies.unanswered(), Texts{});
    }

    void aRefusedLoginHasItsReason() {
        Replies replies;
        replies.load("jms_connect_put.pcap");
        replies.keepFirst("MQCONN ");
        const MockListener peer{[&](MockSocket& client) { replies.serve(client); }};
        QCOMPARE(reasonOf([&] { peer.factory().createConnection(); }), 2035);
    }
};

QTEST_GUILESS_MAIN(ReplayTest)
#include "replay_test.moc"
