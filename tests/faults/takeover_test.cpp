// The fault run on two processes of one queue manager, and a PostgreSQL primary with a synchronous replica.
#include <faults/broker.hpp>
#include <faults/fault_run.hpp>

#include <QTest>

using namespace orchard::faults;

class TakeoverTest : public QObject {
    Q_OBJECT

private slots:
    void nothingConfirmedIsLost() {
        const double takeover = static_cast<double>(setting("ORCHARD_FAULT_TAKEOVER_MS", 1500)) / 1000;
        const RunResult result = runWithFaults({.seed = static_cast<unsigned>(setting("ORCHARD_FAULT_SEED", 1)),
                                                .faults = static_cast<int>(setting("ORCHARD_FAULTS", 16)),
                                                .pages = setting("ORCHARD_FAULT_PAGES", 0) != 0,
                                                .replicated = true,
                                                .takeoverSeconds = {takeover, 1.5 * takeover}});
        qInfo("%s", result.describe().c_str());
        QVERIFY(result.verdict.violations.empty());
        QVERIFY(result.verdict.confirmed > 0);
        for (const auto& [sink, account] : result.verdict.accounts) {
            QCOMPARE(account.handled + account.setAside, result.verdict.confirmed);
        }
        QVERIFY(result.faults.contains("active killed") && result.faults.contains("replica promoted"));
        QVERIFY(result.verdict.replacedOwners >= 3);
    }

    void onlyTheFenceStopsAFormerOwner_data() {
        QTest::addColumn<bool>("withoutFencing");
        QTest::newRow("fenced") << false;
        QTest::newRow("fence removed") << true;
    }
    void onlyTheFenceStopsAFormerOwner() {
        QFETCH(bool, withoutFencing);
        QCOMPARE(pauseAnOwner(withoutFencing).violations.contains("two owners"), withoutFencing);
    }
};

QTEST_APPLESS_MAIN(TakeoverTest)
#include "takeover_test.moc"
