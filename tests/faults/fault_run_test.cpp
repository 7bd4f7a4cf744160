#include <faults/broker.hpp>
#include <faults/fault_run.hpp>

#include <QTest>

using namespace orchard::faults;

class FaultRunTest : public QObject {
    Q_OBJECT

private slots:
    void theCheckerNamesEachViolation_data() {
        QTest::addColumn<QString>("history");
        QTest::addColumn<QString>("kind");
        const QString sent = "sending p 1 1,sent p 1,";
        QTest::newRow("sound") << sent + "got s p 1 0,returned,got s p 1 1,acknowledged" << "";
        QTest::newRow("in doubt, and absent") << "sending p 1 1" << "";
        QTest::newRow("in doubt, and present") << "sending p 1 1,got s p 1 0,acknowledging" << "";
        QTest::newRow("never got") << sent << "lost";
        QTest::newRow("gone after a rollback") << sent + "got s p 1 0,acknowledging,returned" << "lost";
        QTest::newRow("gone with its consumer") << sent + "got s p 1 0" << "lost";
        QTest::newRow("never sent") << "got s p 1 0,unknown" << "phantom";
        QTest::newRow("rolled back") << "sending p 1 1,unsent p 1,got s p 1 0,unknown" << "rolled back";
        QTest::newRow("half a transaction") << "sending p 1 1,sending p 2 1,got s p 1 0,unknown" << "torn";
        QTest::newRow("unflagged") << sent + "got s p 1 0,returned,got s p 1 0,unknown" << "unflagged";
        QTest::newRow("back again") << sent + "got s p 1 0,acknowledged,got s p 1 1,acknowledged" << "resurrected";
        QTest::newRow("overtaken") << sent + "sending p 2 2,got s p 2 0,got s p 1 0,unknown" << "order";
        QTest::newRow("confirmed, then replaced") << "confirmed 1,replaced 1,confirmed 2" << "";
        QTest::newRow("replaced, then confirmed") << "replaced 1,confirmed 1" << "two owners";
        QTest::newRow("a failed call") << "error 2009" << "error";

        const QString failed = sent + "got s p 1 0,failing,returned,";
        const QString second = "sending p 2 2,sent p 2,got s p 2 0,acknowledged,";
        QTest::newRow("set aside") << failed + "aside s p 1" << "";
        QTest::newRow("gone after a failure") << failed << "lost";
        QTest::newRow("set aside from another sink") << failed + "aside t p 1" << "lost";
        QTest::newRow("set aside twice") << failed + "aside s p 1,aside s p 1" << "resurrected";
        QTest::newRow("handled and set aside") << sent + "got s p 1 0,acknowledged,aside s p 1" << "resurrected";
        QTest::newRow("set aside, never sent") << "aside s p 1" << "phantom";
        QTest::newRow("gone in a replay") << sent + "replaying s p 1 0" << "lost";
        QTest::newRow("replayed afresh") << failed + second + "replaying s p 1 1,got s p 1 0,acknowledged" << "";
        QTest::newRow("its flag replaced") << failed + "replaying s p 1 0,got s p 1 0,acknowledged" << "unflagged";
        QTest::newRow("overtaken while it rests") << failed + second + "got s p 1 1,acknowledged" << "order";
    }
    void theCheckerNamesEachViolation() {
        QFETCH(QString, history);
        QFETCH(QString, kind);
        Log log;
        for (const QString& event : history.split(',', Qt::SkipEmptyParts)) {
            log.push_back(std::to_string(log.size()) + " " + event.toStdString());
        }
        QString found;
        for (const auto& [name, cases] : check({log}, {"s"}).violations) {
            found += name.c_str();
        }
        QCOMPARE(found, kind);
    }

    void nothingConfirmedIsLost_data() {
        QTest::addColumn<bool>("simulatedDisk");
        QTest::addColumn<bool>("pages");
        QTest::newRow("kills") << false << false;
        QTest::newRow("power") << true << false;
        QTest::newRow("kills, paged") << false << true;
        QTest::newRow("power, paged") << true << true;
    }
    void nothingConfirmedIsLost() {
        QFETCH(bool, simulatedDisk);
        QFETCH(bool, pages);
        const RunResult result = runWithFaults({.seed = static_cast<unsigned>(setting("ORCHARD_FAULT_SEED", 1)),
                                                .faults = static_cast<int>(setting("ORCHARD_FAULTS", 16)),
                                                .simulatedDisk = simulatedDisk,
                                                .pages = pages});
        qInfo("%s", result.describe().c_str());
        QVERIFY(result.verdict.violations.empty());
        QVERIFY(result.verdict.confirmed > 0);
        for (const auto& [sink, account] : result.verdict.accounts) {
            QCOMPARE(account.handled + account.setAside, result.verdict.confirmed);
        }
        QCOMPARE(result.faultsWhilePaged > 0, pages);
        QCOMPARE(result.operations.size(), 4);
        QVERIFY(result.verdict.failures > 0 && result.verdict.replayedAfterReplacement > 0);
    }

    void nothingConfirmedIsLostInStandardMode() {
        const RunResult result = runWithFaults({.seed = static_cast<unsigned>(setting("ORCHARD_FAULT_SEED", 1)),
                                                .faults = static_cast<int>(setting("ORCHARD_FAULTS", 24)),
                                                .simulatedDisk = true,
                                                .standard = true});
        qInfo("%s", result.describe().c_str());
        QVERIFY(result.verdict.violations.empty());
        QVERIFY(result.verdict.confirmed > 0 && result.verdict.failures > 0);
        for (const auto& [sink, account] : result.verdict.accounts) {
            QCOMPARE(account.handled + account.setAside, result.verdict.confirmed);
        }
    }

    void oneMessageThatIsDestroyedWhileSetAsideIsMissed() {
        const RunResult result = runWithFaults({.seed = 2, .losesOneMessage = true});
        qInfo("%s", result.describe().c_str());
        QVERIFY(result.verdict.violations == decltype(Verdict::violations)({{"lost", {result.lostOnPurpose}}}));
    }

    void theSameRunLosesMessagesWithoutSyncing() {
        const RunResult result = runWithFaults({.faults = 3, .simulatedDisk = true, .withoutSyncing = true});
        qInfo("%s", result.describe().c_str());
        QVERIFY(result.verdict.violations.contains("lost"));
    }
};

QTEST_APPLESS_MAIN(FaultRunTest)
#include "fault_run_test.moc"
