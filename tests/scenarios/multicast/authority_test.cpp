#include "fixture.hpp"

#include <support/proxy.hpp>

#undef signals // Qt's keyword is the name of a field in the wire structures.
#include <multicast/batch.hpp>
#include <multicast/seal.hpp>
#include <multicast/socket.hpp>

using namespace orchard;
using namespace orchard::test;
using wire::extension::Zone;

/// What a client can do with the keys that it is given.
class AuthorityTest : public QObject {
    Q_OBJECT

    static void admit(const Market& market, const std::string& user, const std::string& profile,
                      const std::string& authorities) {
        market.runMqsc("DEFINE CHANNEL('" + user + "') CHLTYPE(SVRCONN) MCAUSER('" + user + "') REPLACE\n" +
                       "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('" + user + "') AUTHADD(CONNECT)\n" +
                       "SET AUTHREC PROFILE('" + profile + "') OBJTYPE(TOPIC) PRINCIPAL('" + user + "') AUTHADD(" +
                       authorities + ")");
    }

    static jms::ConnectionFactory as(const Market& market, const char* user) {
        return with(market.connectionFactory(), {{"CHANNEL", user}});
    }

    /// The zone as the queue manager tells it to a client that does this.
    static Zone granted(const Market& market, const char* user, const std::string& top,
                        const std::function<void(const Client&)>& action) {
        Proxy proxy(market.port());
        proxy.startRecording();
        action(Client(proxy.through(as(market, user))));
        std::string told;
        for (const Proxy::Packet& packet : proxy.recording()) {
            told += packet.fromClient ? "" : packet.bytes;
        }
        // A zone begins with its topic string, after the length.
        const std::size_t group = told.find("239.0.0.1");
        wire::Reader reader(std::string_view(told).substr(told.rfind(top, group) - 4), wire::nativeOrder);
        return wire::extension::read<Zone>(reader);
    }

    static Zone grantedToSubscriber(const Market& market, const char* user, const std::string& top,
                                    const std::string& pattern) {
        return granted(market, user, top, [&](const Client& client) { client.subscribe(pattern); });
    }

    /// Begins a stream of one message, without the client library.
    static void inject(const Zone& zone, std::string_view signingKey, std::string_view text) {
        multicast::Packer packer;
        packer.add({{.format = "MQSTR"}, zone.top, {}, {}, text}, 1000);
        const std::string batch = packer.take();
        multicast::Sealer sealer(zone.key, signingKey);
        QVERIFY(multicast::Socket::forSending(multicast::Group::of(zone), multicast::Interface::named("lo"), 0)
                    .sendToGroup(sealer.seal(multicast::Data{.origin = UINT64_MAX,
                                                             .sequence = 1,
                                                             .messages = 1,
                                                             .begins = true,
                                                             .ends = true,
                                                             .payload = batch})));
    }

private slots:
    void initTestCase() { SKIP_UNLESS_ISOLATED(); }

    void aUserWithSubAloneCannotPublish_data() {
        QTest::addColumn<QString>("profile");
        QTest::addColumn<QString>("pattern");
        QTest::newRow("on the object") << "FRUIT" << "price/fruit";
        QTest::newRow("by a generic profile") << "FR*" << "price/fruit";
        QTest::newRow("from above") << "SYSTEM.BASE.TOPIC" << "price/#";
    }
    void aUserWithSubAloneCannotPublish() {
        QFETCH(const QString, profile);
        QFETCH(const QString, pattern);
        const Market market;
        admit(market, "reader", profile.toStdString(), "SUB");
        admit(market, "writer", "FRUIT", "PUB");
        const Zone readers = grantedToSubscriber(market, "reader", "price/fruit", pattern.toStdString());
        const Zone writers =
            granted(market, "writer", "price/fruit", [](const Client& client) { client.publisher("price/fruit"); });
        QCOMPARE(readers.signingKey, "");

        const Client witness(market.connectionFactory());
        const jms::MessageConsumer consumer = witness.subscribe("price/fruit");
        inject(readers, {}, "unsigned");
        inject(readers, readers.key, "signed with the shared key");
        inject(readers, readers.verifyingKey, "signed with the public key");
        inject(writers, writers.signingKey, "authorised");
        QCOMPARE(next(consumer), "authorised");
        QVERIFY(market.shows("price/fruit", "SUB", "MCREJECT", "3"));
        QCOMPARE(drain(consumer), Texts{});
    }

    void signedStreamsCarryAllThatOthersDo() {
        const Market market("NSUBHIST(ALL) MSGHIST(1000)");
        admit(market, "reader", "NUTS", "SUB");
        admit(market, "writer", "NUTS", "PUB");
        const Client reader(as(market, "reader")), writer(as(market, "writer"));
        const jms::MessageConsumer early = reader.subscribe("price/nuts");
        Texts sent = numbers(0, 500);
        sent.emplace_back(200'000, 'x');
        writer.publish("price/nuts", sent);
        QVERIFY(take(early, sent.size()) == sent);
        QVERIFY(take(reader.subscribe("price/nuts"), sent.size()) == sent); // By a Join, and repairs.
        sendAll(market.connectionFactory(), jms::Topic{"price/nuts"}, {"bridged"});
        QCOMPARE(next(early), "bridged");
    }

    void signaturesComeAndGoWithTheRecords() {
        const Market market;
        admit(market, "both", "FRUIT", "PUB, SUB");
        admit(market, "elsewhere", "NUTS", "SUB");
        const auto current = [&] { return grantedToSubscriber(market, "both", "price/fruit", "price/fruit"); };
        const Client client(market.connectionFactory());
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        const jms::MessageProducer producer = client.publisher("price/fruit");
        const auto carries = [&](const char* text) {
            client.publish("elsewhere", {"the reply to this comes after the news"});
            producer.send(jms::TextMessage{text});
            return next(consumer) == text;
        };
        const Zone plain = current();
        QCOMPARE(plain.verifyingKey, "");
        QVERIFY(carries("unsigned"));

        market.runMqsc("SET AUTHREC PROFILE(FRUIT) OBJTYPE(TOPIC) PRINCIPAL('both') AUTHRMV(PUB)");
        QVERIFY(carries("signed"));
        QVERIFY(current().key != plain.key);
        inject(plain, {}, "under the former key");
        inject(current(), {}, "under the new key");
        QVERIFY(carries("only this"));

        market.runMqsc("DELETE AUTHREC PROFILE(FRUIT) OBJTYPE(TOPIC) PRINCIPAL('both')");
        QVERIFY(carries("unsigned again"));
        admit(market, "both", "FRUIT", "PUB, SUB");
        QCOMPARE(current().verifyingKey, "");
    }
};

QTEST_GUILESS_MAIN(AuthorityTest)
#include "authority_test.moc"
