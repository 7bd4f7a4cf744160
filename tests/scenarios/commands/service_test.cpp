// What `orchard serve` tells a service manager.
#include <support/checks.hpp>
#include <support/notify_socket.hpp>
#include <support/temporary_folder.hpp>

using namespace orchard::test;

namespace {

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
