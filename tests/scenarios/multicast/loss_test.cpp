#include "fixture.hpp"

#include <net/socket.hpp>

#include <future>
#include <list>

#include <fcntl.h>
#include <sched.h>

using namespace orchard::test;

namespace {

constexpr int messages = 20'000;

/// A network namespace on the test's bridge, which loses a share of the datagrams that reach it.
class Host {
public:
    Host(int number, int lossPercent) : keeper_({{"unshare", "--net", "sh", "-c", "echo ready; exec cat"}}) {
        if (!keeper_.waitForLines(1)) {
            throw std::runtime_error("no namespace for a host: " + keeper_.err());
        }
        const std::string pid = std::to_string(keeper_.pid());
        const std::string inside = "; nsenter --net --target " + pid + " ";
        shell("ip link add name port" + pid + " master lan up type veth peer name eth0 netns " + pid + inside +
              "ip address add 10.77.0." + std::to_string(number) + "/24 dev eth0" + inside + "ip link set eth0 up" +
              inside +
              "nft 'add table ip lossy; add chain ip lossy in { type filter hook input priority 0; }; "
              "add rule ip lossy in meta l4proto udp numgen random mod 100 < " +
              std::to_string(lossPercent) + " drop'");
    }

    /// Runs the work on a thread there. The threads and sockets that it makes stay there.
    template <class Work>
    auto start(Work work) const {
        return std::async(std::launch::async, [work, path = "/proc/" + std::to_string(keeper_.pid()) + "/ns/net"] {
            if (setns(orchard::net::Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)).get(), CLONE_NEWNET) != 0) {
                throw std::runtime_error("cannot enter " + path);
            }
            return work();
        });
    }

private:
    Process keeper_;
};

jms::ConnectionFactory fromAfar(const Market& market) {
    return with(market.connectionFactory(), {{"HOSTNAME", "10.77.0.1"}});
}

/// A consumer on a host of its own.
struct Reader {
    Reader(const Market& market, int number, int lossPercent) : host(number, lossPercent) {
        const auto subscribe = [&] {
            client.emplace(fromAfar(market));
            client->connection.setExceptionListener([this](const jms::JMSException& error) {
                const std::string text = error.what();
                lost += error.reason() == 2572 ? std::stoi(text.substr(text.find(" lost ") + 6)) : messages;
            });
            consumer = client->subscribe("price/fruit");
            consumer->setMessageListener([this](const jms::Message& message) {
                const int value = std::stoi(message.getBody<std::string>());
                inOrder = inOrder && value > std::exchange(last, value);
                ++received;
            });
        };
        host.start(subscribe).get();
    }

    Host host;
    std::atomic<int> received = 0;
    std::atomic<int> lost = 0;
    std::atomic<bool> inOrder = true;
    int last = -1;
    std::optional<Client> client;
    std::optional<jms::MessageConsumer> consumer;
};

} // namespace

class LossTest : public QObject {
    Q_OBJECT

    /// Sends from a fourth host, which loses as many of the subscribers' answers.
    void exchange(const Market& market, int lossPercent) {
        for (const int number : {11, 12, 13}) {
            readers_.emplace_back(market, number, lossPercent);
        }
        const auto publish = [&] {
            writer_.emplace(fromAfar(market));
            producer_ = writer_->publisher("price/fruit");
            for (std::string& body : numbers(0, messages)) {
                body.resize(128, ' ');
                producer_->send(jms::TextMessage{body});
            }
        };
        writersHost_.emplace(10, lossPercent).start(publish).get();
        for (const Reader& reader : readers_) {
            QVERIFY2(waitUntil([&] { return reader.received + reader.lost >= messages; }),
                     std::to_string(reader.received).c_str());
            QCOMPARE(reader.received + reader.lost, messages);
            QVERIFY(reader.inOrder);
        }
    }

    Market& market(const std::string& commInfo) {
        return market_.emplace(commInfo, Arguments{"--bind", "0.0.0.0", "--insecure"});
    }

    std::optional<Market> market_;
    std::list<Reader> readers_;
    std::optional<Host> writersHost_;
    std::optional<Client> writer_;
    std::optional<jms::MessageProducer> producer_;

private slots:
    void initTestCase() {
        SKIP_UNLESS_ISOLATED();
        try {
            // Without an address of its own, a bridge takes a port's, and cuts the other hosts off when that port goes.
            shell("ip link add name lan address 02:00:00:00:00:01 up type bridge mcast_snooping 0; "
                  "ip address add 10.77.0.1/24 dev lan");
            const Host trial(9, 1);
        } catch (const std::runtime_error& error) {
            QSKIP((std::string("this needs iproute2, nftables, and a kernel with bridges and veth: ") + error.what())
                      .c_str());
        }
    }

    void cleanup() {
        producer_.reset();
        writer_.reset();
        writersHost_.reset();
        readers_.clear();
        market_.reset();
        if (whyNotIsolated().empty()) {
            shell("ip neighbour flush dev lan"); // The next hosts have the same addresses.
        }
    }

    void threeSubscribersGetEverythingInOrder_data() {
        QTest::addColumn<int>("loss");
        QTest::newRow("5%") << 5;
        QTest::newRow("20%") << 20;
    }
    void threeSubscribersGetEverythingInOrder() {
        QFETCH(const int, loss);
        exchange(market("MSGHIST(8192)"), loss);
        for (const Reader& reader : readers_) {
            QCOMPARE(reader.received.load(), messages);
        }
        QVERIFY(market_->shows("price/fruit", "PUB", "NUMPUBS", std::to_string(messages)));
        QVERIFY(std::stoi(market_->status("price/fruit", "PUB", "MCREPAIR")) > 100);
        QCOMPARE(market_->status("price/fruit", "PUB", "MCASTREL"), "100,100");
        QCOMPARE(market_->status("price/fruit", "SUB", "MCASTREL"), "100,100");
    }

    void withoutHistoryTheLossIsReportedAndMcastrelFalls() {
        exchange(market("MSGHIST(0) COMMEV(EXCEPTION)"), 20);
        for (const Reader& reader : readers_) {
            QVERIFY(reader.lost > messages / 10);
        }
        for (const char* type : {"SUB", "PUB"}) {
            QVERIFY(waitUntil([&] {
                const std::string both = market_->status("price/fruit", type, "MCASTREL");
                const int overall = std::stoi(both.substr(both.find(',') + 1));
                return overall > 60 && overall < 90;
            }));
        }
        const Client watcher(market_->connectionFactory());
        QVERIFY(watcher.session.createConsumer(jms::Queue{"SYSTEM.ADMIN.PUBSUB.EVENT"}).receive(patience));
    }

    void aNetworkThatGoesDownIsReportedAndThenUsedAgain() {
        shell("ip link add name spare up type veth peer name peer; ip address add 10.78.0.1/24 dev spare; ip link set "
              "peer up");
        const Client client(market("MCINTF('spare')").connectionFactory());
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        const jms::MessageProducer producer = client.publisher("price/fruit");
        int sent = 0;
        const auto sendGives = [&](int reason) {
            return waitUntil([&] {
                return reasonOf([&] {
                           producer.send(jms::TextMessage{std::to_string(sent)});
                           ++sent;
                       }) == reason;
            });
        };
        shell("ip link set spare down");
        QVERIFY(sendGives(2566));
        shell("ip link set spare up");
        QVERIFY(sendGives(-1));
        QCOMPARE(take(consumer, static_cast<std::size_t>(sent)), numbers(0, sent));
        shell("ip link delete spare");
    }

    void theBridgeAndALocalClientReachOtherHosts() {
        const Market& local = market("MSGHIST(1000)");
        local.runMqsc("ALTER TOPIC(FRUIT) MCAST(ENABLED)");
        const Reader& reader = readers_.emplace_back(local, 11, 5);
        sendAll(local.connectionFactory(), jms::Topic{"price/fruit"}, numbers(0, 500));
        QVERIFY(waitUntil([&] { return reader.received == 500; }));
        Client(local.connectionFactory()).publish("price/fruit", numbers(500, 1000));
        QVERIFY(waitUntil([&] { return reader.received == 1000; }));
        QVERIFY(reader.inOrder);
    }
};

QTEST_GUILESS_MAIN(LossTest)
#include "loss_test.moc"
