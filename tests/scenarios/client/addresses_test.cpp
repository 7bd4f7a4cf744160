// A host with several addresses, of which only the last, 127.0.0.1, leads to the queue manager.
#include "fixture.hpp"

#include <net/socket.hpp>

#include <dlfcn.h>
#include <netdb.h>

namespace net = orchard::net;

namespace {

constexpr const char* host = "several.test";

/// Listens at the two other addresses, and never answers.
class Silence {
public:
    /// Without `accepts` its backlog is full, and the system drops requests as a firewall would.
    Silence(std::uint16_t port, bool accepts) {
        for (const char* address : {"127.0.0.2", "127.0.0.3"}) {
            sockets_.push_back(net::listenTcp({address, port}));
            if (!accepts) {
                listen(sockets_.back().get(), 0);
                sockets_.push_back(net::connectTcp({address, port}, std::chrono::steady_clock::now() + patience));
            }
        }
    }

private:
    std::vector<net::Descriptor> sockets_;
};

} // namespace

/// Stands in for the system's resolver, which knows no name with addresses that a test can count on.
extern "C" [[gnu::visibility("default")]] int getaddrinfo(const char* name, const char* service, const addrinfo* hints,
                                                          addrinfo** found) {
    const auto real = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
    if (name == nullptr || std::string_view{name} != host) {
        return real(name, service, hints, found);
    }
    for (const char* address : {"127.0.0.2", "127.0.0.3", "127.0.0.1"}) {
        if (const int error = real(address, service, hints, found)) {
            return error;
        }
        found = &(*found)->ai_next;
    }
    return 0;
}

class AddressesTest : public QObject {
    Q_OBJECT

private slots:
    void silentAddressesDoNotHideTheLast_data() {
        QTest::addColumn<bool>("accepts");
        QTest::addColumn<bool>("fromOnePort");
        QTest::newRow("dropping") << false << false;
        QTest::newRow("accepting") << true << false;
        QTest::newRow("dropping, from one port") << false << true;
    }

    void silentAddressesDoNotHideTheLast() {
        QFETCH(bool, accepts);
        QFETCH(bool, fromOnePort);
        const orchard::EmbeddedBroker broker;
        const Silence silence(broker.port(), accepts);
        jms::ConnectionFactory factory = with(broker.connectionFactory(), {{"HOSTNAME", host}});
        if (fromOnePort) {
            const std::uint16_t port = net::localAddress(net::listenTcp({"127.0.0.4", 0}).get()).port;
            factory.setProperty("LOCALADDRESS", "127.0.0.4(" + std::to_string(port) + ")");
        }
        QCOMPARE(reasonOf([&] { factory.createConnection(); }), -1);
    }

    void eachIsTriedBeforeTheConnectFails_data() {
        QTest::addColumn<QString>("provider");
        QTest::newRow("mq") << "mq";
        QTest::newRow("amqp") << "amqp";
    }

    void eachIsTriedBeforeTheConnectFails() {
        QFETCH(QString, provider);
        const net::Descriptor last = net::listenTcp({"127.0.0.1", 0});
        const std::uint16_t port = net::localAddress(last.get()).port;
        const Silence silence(port, true);
        const jms::ConnectionFactory factory = with(
            {}, {{"PROVIDER", provider.toStdString()}, {"HOSTNAME", host}, {"PORT", int{port}}, {"CONNECTTIMEOUT", 3}});
        QCOMPARE(reasonOf([&] { factory.createConnection(); }), 2059);
        QVERIFY(net::accept(last));
        QVERIFY(!net::accept(last));
    }
};

QTEST_GUILESS_MAIN(AddressesTest)
#include "addresses_test.moc"
