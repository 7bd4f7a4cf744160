// Large batches of a growing backlog are not written to the log first.
#include <store/sqlite_store.hpp>

#include <QFile>
#include <QTemporaryDir>
#include <QTest>

using namespace orchard;

class BulkTest : public QObject {
    Q_OBJECT

private slots:
    void onlyTheBulkOfAGrowingBacklogPassesTheLogBy() {
        const QTemporaryDir folder;
        const auto store = store::openStore(folder.path().toStdString());
        core::BodyId last = 0;
        const auto commit = [&](int bodies, char filler, bool erases) {
            core::Batch batch;
            for (int count = 0; count < bodies; ++count) {
                if (erases) {
                    batch.emplace_back(core::change::EraseBody{last + 1 - bodies});
                }
                batch.emplace_back(core::change::WriteBody{++last, std::make_shared<std::string>(2048, filler)});
            }
            store->commit(batch);
        };
        // One of the two may find the log full.
        const auto goesToLog = [&](int bodies, char filler, bool erases) {
            commit(bodies, filler, erases);
            commit(bodies, filler, erases);
            QFile log(folder.filePath("store.log"));
            return log.open(QFile::ReadOnly) && log.readAll().contains(QByteArray(2048, filler));
        };
        for (const bool erases : {false, true}) {
            for (int count = 0; count < 20; ++count) {
                commit(200, 'x', erases);
            }
            QCOMPARE(goesToLog(200, erases ? 'a' : 'b', erases), erases);
            QCOMPARE(store->readBody(last)->front(), erases ? 'a' : 'b');
            QVERIFY(goesToLog(2, erases ? 'c' : 'd', erases));
        }
    }
};

QTEST_APPLESS_MAIN(BulkTest)
#include "bulk_test.moc"
