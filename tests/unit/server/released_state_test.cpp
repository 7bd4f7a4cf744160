// What released data folders hold that only a client's token or a multicast socket would show.

#include <multicast/zones.hpp>
#include <orchard/ledgers.hpp>
#include <store/sqlite_store.hpp>

#include <QDateTime>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

using namespace orchard;

class ReleasedStateTest : public QObject {
    Q_OBJECT

private slots:
    void theLedgerAndTheMulticastKeyAreAsTheyWere_data() {
        // Each key is the one that the release itself gave its clients for that folder.
        QTest::addColumn<QString>("key");
        QTest::newRow("1.0") << "D3F2A0B8E85DCE2B23F430EB5C46D58043E8FC17D7AC68143B6C59FAE0EDE38B";
        QTest::newRow("1.1") << "E27A366692F76B9191ED79FB92EB26860A9AABF3202AEFCBE3C0B1211512CF79";
    }

    void theLedgerAndTheMulticastKeyAreAsTheyWere() {
        QFETCH(QString, key);
        const QTemporaryDir folder;
        const QString archive = QString(ORCHARD_FOLDERS "/%1.tar.gz").arg(QTest::currentDataTag());
        QCOMPARE(QProcess::execute("tar", {"-xzf", archive, "--no-same-owner", "-C", folder.path()}), 0);
        const std::unique_ptr<core::Store> store = store::openStore(folder.filePath("QM1").toStdString());
        core::QueueManager manager(*store, {.name = "QM1",
                                            .now = QDateTime::currentMSecsSinceEpoch(),
                                            .log = [](core::Severity, const std::string&) {}});

        server::EventLoop loop;
        server::Zones zones(manager, loop);
        QCOMPARE(wire::toHex(zones.find("ticks")->zone.key), key.toStdString());

        // One session reconnects. It had made two sends and a commit, and one more send that it never committed.
        const std::vector<core::Record> stored = store->readRecords(core::record::ledger.name, {}, SIZE_MAX);
        QCOMPARE(stored.size(), 1U);
        server::Ledgers ledgers(manager);
        server::Ledgers::Open open(ledgers, stored.front().key);
        core::Reads reads = manager.messages().pageIns().take();
        reads.carryOut(*store);
        manager.queues().finishReads(std::move(reads));
        QVERIFY(open.ledger() != nullptr);
        QCOMPARE(open.ledger()->calls, 3);
        QCOMPARE(open.ledger()->crashes, 1);
        QVERIFY(open.ledger()->failures.empty());
    }
};

QTEST_GUILESS_MAIN(ReleasedStateTest)
#include "released_state_test.moc"
