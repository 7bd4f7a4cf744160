#include <net/tls.hpp>
#include <support/certificates.hpp>

#include <QTest>

#include <future>
#include <random>

#include <sys/socket.h>

using namespace orchard::net;
using namespace std::chrono_literals;

namespace {

constexpr std::size_t record = 16 << 10;

bool isReady(const Stream& stream, short event, int milliseconds) {
    pollfd wanted{stream.descriptor(), event, 0};
    return ::poll(&wanted, 1, milliseconds) == 1;
}

std::string noise(std::size_t size) {
    std::string bytes(size, 0);
    std::ranges::generate(bytes, [random = std::minstd_rand{}]() mutable { return static_cast<char>(random()); });
    return bytes;
}

/// Both ends of a connection on loopback, after their handshake.
struct Ends {
    explicit Ends(int version) {
        const Deadline deadline = std::chrono::steady_clock::now() + 60s;
        const orchard::test::TemporaryFolder folder;
        const Certificate own{folder, "tls", {}};
        const Descriptor listener = listenTcp({"127.0.0.1", 0});
        writer.emplace(connectTcp(localAddress(listener.get()), deadline));
        pollfd knock{listener.get(), POLLIN, 0};
        pollUntil({&knock, 1}, deadline);
        reader.emplace(accept(listener));
        reader->acceptTls({TlsContext::Role::Server, {.certificateFile = own.file, .keyFile = own.keyFile}});
        std::future<void> handshake = std::async(std::launch::async, [&] {
            writer->connectTls({TlsContext::Role::Client, {.trustedFile = own.file, .highestVersion = version}},
                               "127.0.0.1", deadline);
            writer->write("!");
        });
        for (std::string room(record, 0); isReady(*reader, POLLIN, 60'000) && reader->read(room) == 0;) {
        }
        handshake.get();
    }

    std::optional<Stream> writer;
    std::optional<Stream> reader;
};

} // namespace

class NetTlsTest : public QObject {
    Q_OBJECT

private slots:
    void bytesArriveWhateverTheSocketAndTheReaderTake_data() {
        QTest::addColumn<int>("version");
        QTest::addColumn<int>("sendBuffer");
        QTest::newRow("1.3") << tls13 << (1 << 20);
        QTest::newRow("1.3, cut short") << tls13 << 10'000;
        QTest::newRow("1.2, cut short") << tls12 << 30'000;
    }

    void bytesArriveWhateverTheSocketAndTheReaderTake() {
        const QFETCH(int, version);
        const QFETCH(int, sendBuffer);
        Ends ends{version};
        ::setsockopt(ends.writer->descriptor(), SOL_SOCKET, SO_SNDBUF, &sendBuffer, sizeof sendBuffer);
        const std::string sent = noise(3 << 20);
        std::minstd_rand random;
        std::string received;
        std::size_t offered = 0, taken = 0;
        for (const QDeadlineTimer deadline{60s}; received.size() < sent.size();) {
            QVERIFY(!deadline.hasExpired());
            offered = std::min(sent.size(), std::max(offered, taken + random() % (random() % 2 == 0 ? 100 : 300'000)));
            if (taken < offered) {
                taken += ends.writer->write(std::string_view{sent}.substr(taken, offered - taken));
            }
            // As an event loop does, so that nothing may wait where poll() cannot see it.
            if (random() % 3 == 0 && isReady(*ends.reader, POLLIN, 1)) {
                std::vector<char> room(ends.reader->smallestRead() * (1 + random() % 4) + random() % 2 * 777);
                received.append(room.data(), ends.reader->read(room));
            }
        }
        QVERIFY(received == sent);
    }

    void whatCameBeforeTheEndIsReadFirst() {
        Ends ends{tls13};
        const std::string sent = noise(record + 100);
        QCOMPARE(ends.writer->write(sent), sent.size());
        ends.writer.reset();
        std::string received;
        const auto readAll = [&] {
            for (std::string room(8 * record, 0); isReady(*ends.reader, POLLIN, 60'000);) {
                received.append(room.data(), ends.reader->read(room));
            }
        };
        QVERIFY_THROWS_EXCEPTION(NetworkError, readAll());
        QVERIFY(received == sent);
    }
};

QTEST_GUILESS_MAIN(NetTlsTest)
#include "tls_test.moc"
