// What `orchard serve` tells a service manager.
#include <support/checks.hpp>
#include <support/temporary_folder.hpp>

#include <api/descriptor.hpp>

#include <array>
#include <cstddef>

#include <sys/socket.h>
#include <sys/un.h>

using namespace orchard::test;

namespace {

class NotifySocket {
public:
    explicit NotifySocket(const std::string& name) {
        sockaddr_un address{.sun_family = AF_UNIX};
        const std::size_t size = name.copy(address.sun_path, sizeof address.sun_path);
        if (name.starts_with('@')) {
            address.sun_path[0] = '\0';
        }
        if (bind(socket_.get(), reinterpret_cast<const sockaddr*>(&address), offsetof(sockaddr_un, sun_path) + size)) {
            throw std::runtime_error("cannot bind " + name);
        }
    }

    /// Empty if nothing is waiting.
    QByteArray take() const {
        std::array<char, 256> bytes{};
        return {bytes.data(), std::max<ssize_t>(0, recv(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT))};
    }

    QByteArray await() const {
        QByteArray state;
        return waitUntil([&] { return !(state = take()).isEmpty(); }) ? state : "nothing";
    }

private:
    orchard::api::Descriptor socket_{socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0)};
};

Command serve(const TemporaryFolder& folder, const std::string& socket, const std::string& script) {
    Command command = orchardCommand(
        {"serve", "NOTIFYING", "--port", "0", "--data", folder.path("data"), "--mqsc", folder.write("mqsc", script)});
    command.environment["NOTIFY_SOCKET"] = socket;
    return command;
}

} // namespace

class ServiceTest : public QObject {
    Q_OBJECT

private slots:
    void itReportsReadinessAndStopping_data() {
        QTest::addColumn<QByteArray>("prefix");
        QTest::newRow("path") << QByteArray{};
        QTest::newRow("abstract") << QByteArray{"@"};
    }

    void itReportsReadinessAndStopping() {
        QFETCH(QByteArray, prefix);
        const TemporaryFolder folder;
        const std::string name = prefix.toStdString() + folder.path("notify");
        const NotifySocket manager{name};
        Process broker{serve(folder, name, "DEFINE QLOCAL(Q1)")};

        QCOMPARE(manager.await(), "READY=1");
        QVERIFY(broker.waitForLines(1));
        const std::string ready = broker.lines().front();
        VERIFY_EXIT(runOrchard({"send", "queue:///Q1", "a", "--server", ready.substr(ready.rfind(' ') + 1)}), 0);
        QCOMPARE(manager.take(), "");

        VERIFY_EXIT(broker.stop(), 0);
        QCOMPARE(manager.take(), "STOPPING=1");
        QCOMPARE(manager.take(), "");
    }

    void aStartThatFailsIsNeverReady() {
        const TemporaryFolder folder;
        const NotifySocket manager{folder.path("notify")};
        VERIFY_EXIT(run(serve(folder, folder.path("notify"), "DELETE QLOCAL(ABSENT)")), 1);
        QCOMPARE(manager.take(), "");
    }

    void aSocketThatCannotBeUsedIsOnlyLogged() {
        const TemporaryFolder folder;
        for (const auto& [name, cause] : {std::pair{folder.path("absent"), "No such file"},
                                          {folder.path(std::string(200, 'x')), "at most 107 bytes"},
                                          {"relative", "start with / or @"}}) {
            Process broker{serve(folder, name, "DEFINE QLOCAL(Q1)")};
            QVERIFY2(broker.waitForErr(cause), broker.err().c_str());
            VERIFY_CONTAINS(broker.err(), "cannot send READY=1 to NOTIFY_SOCKET");
            VERIFY_EXIT(broker.stop(), 0);
        }
    }
};

QTEST_GUILESS_MAIN(ServiceTest)
#include "service_test.moc"
