#include <faults/faulty_disk.hpp>
#include <faults/test_store.hpp>
#include <store/maintenance.hpp>

#include <QFile>
#include <QTest>

#include <random>

using namespace orchard;
using namespace orchard::faults;

namespace {

constexpr std::size_t logHeaderSize = 32;
constexpr std::size_t frameSize = 24 + 16384;

/// Puts, erases and tidies at random, and keeps what the store must hold.
class Workload {
public:
    explicit Workload(unsigned seed) : random_(seed) {}

    /// Runs until the store fails.
    void run(TestStore& store) {
        errorOf([&] {
            while (true) {
                inDoubt_ = confirmed_;
                store->commit(nextBatch());
                confirmed_ = inDoubt_;
                if (random_() % 4 == 0) {
                    store->tidy();
                }
            }
        });
    }

    /// The interrupted commit may be there or not, but only whole; and what was seen once must stay.
    bool accepts(const Ids& found) {
        const bool acceptable = found == confirmed_ || found == inDoubt_;
        confirmed_ = inDoubt_ = found;
        return acceptable;
    }

private:
    core::Batch nextBatch() {
        Ids erased;
        for (const core::BodyId id : confirmed_) {
            if (random_() % 4 == 0) {
                erased.insert(id);
                inDoubt_.erase(id);
            }
        }
        const bool large = random_() % 8 == 0;
        const core::BodyId first = lastId_ + 1;
        lastId_ += 1 + static_cast<core::BodyId>(random_() % (large ? 8 : 40));
        inDoubt_.merge(range(first, lastId_));
        core::Batch batch = putting(range(first, lastId_), large ? 600000 : 2048);
        std::ranges::move(erasing(erased), std::back_inserter(batch));
        return batch;
    }

    std::mt19937 random_;
    Ids confirmed_;
    Ids inDoubt_;
    core::BodyId lastId_ = 0;
};

/// The first breach of durability in a seeded run of crashes and losses of power, or nothing.
std::string firstBreach(FaultyDisk& disk) {
    const int rounds = std::max(100, qEnvironmentVariableIntValue("ORCHARD_FAULT_ROUNDS"));
    std::mt19937 random(1);
    Workload workload(2);
    TestStore store;
    for (int round = 0; round < rounds; ++round) {
        disk.crashAfter(static_cast<int>(random() % (round % 10 == 0 ? 5000 : 300)));
        workload.run(store);
        if (round % 3 == 0) { // Once more, during recovery.
            store.close();
            disk.crashAfter(static_cast<int>(random() % 30));
            errorOf([&] { store.reopen(); });
            disk.crash();
        }
        if (round % 4 != 0) {
            disk.losePower(std::array{0.0, 0.5, 0.95}.at(random() % 3), static_cast<unsigned>(random()));
        }
        Ids found;
        const std::string error = errorOf([&] { found = store.survivors(); });
        if (!error.empty() || !workload.accepts(found)) {
            return "round " + std::to_string(round) + ": " + (error.empty() ? "wrong messages" : error);
        }
    }
    const store::CheckReport report = store::checkStore(store.folder());
    return report.problems.empty() ? "" : report.problems.front();
}

/// Leaves messages 1 to 5 in the log, a commit each, and gives the log's size after each.
std::vector<std::size_t> crashAfterFiveCommits(FaultyDisk& disk, TestStore& store) {
    std::vector<std::size_t> ends;
    for (core::BodyId id = 1; id <= 5; ++id) {
        store->commit(putting({id}));
        ends.push_back(static_cast<std::size_t>(QFile(store.log().c_str()).size()));
    }
    disk.crash();
    store.close();
    return ends;
}

} // namespace

class StoreFaultsTest : public QObject {
    Q_OBJECT

private slots:
    void nothingConfirmedIsLostToCrashesOrLossOfPower() {
        FaultyDisk disk;
        QCOMPARE(firstBreach(disk).c_str(), "");
    }

    void theSameRunFailsWithoutSyncing() {
        FaultyDisk disk;
        disk.ignoreSyncs();
        QVERIFY(firstBreach(disk).starts_with("round"));
    }

    void aFreshStoreAndEachCommitTakeOneSync() {
        const FaultyDisk disk;
        const TestStore store;
        QCOMPARE(disk.syncs(), 1);
        store->commit(putting({1})); // Also syncs the new log's header.
        const std::int64_t before = disk.syncs();
        store->commit(putting({2}));
        store.tidyFully();
        store->commit(putting(range(3, 102)));
        QCOMPARE(disk.syncs() - before, 2);
    }

    void aSmallCommitLogsOnePage() {
        FaultyDisk disk;
        TestStore store;
        QCOMPARE(crashAfterFiveCommits(disk, store).back(), logHeaderSize + 5 * frameSize);
    }

    void aSmallCommitSurvivesWhereverInAPageItEnds() {
        FaultyDisk disk;
        TestStore store;
        for (std::int64_t size = 16150; size < 16250; ++size) {
            store->commit(putting({size}, size));
            disk.crash();
            QVERIFY(store.survivors().contains(size));
        }
    }

    void aFlippedBitAmongTheLatestCommitsStopsRecovery() {
        const TestStore store;
        store->commit(putting(range(1, 20)));
        const std::string copy = store.beside("copy");
        store::backUpStore(store.folder(), copy);
        const std::string bytes = readFile(copy + "/store.db");
        // SQLite leaves dead copies of rows behind, so every copy is hit.
        const auto flipBefore = [&](const char* mark, std::size_t distance) {
            for (std::size_t at = bytes.find(mark); at != std::string::npos; at = bytes.find(mark, at + 1)) {
                flipBit(copy + "/store.db", at - distance);
            }
        };
        // The first row and the last, and the first row's count and checksum.
        for (const auto& [mark, distance] :
             {std::pair("<1@500>", 0U), {"<20@500>", 0U}, {"<1@0>", 21U}, {"<1@0>", 15U}}) {
            flipBefore(mark, distance);
            QCOMPARE(store::checkStore(copy).problemCount, 1);
            QVERIFY(mentions(errorOf([&] { store::openStore(copy); }), "the latest commits in"));
            flipBefore(mark, distance);
        }
        QCOMPARE(store::checkStore(copy).entries, 20);
    }

    void afterAFailedSyncNothingMoreIsConfirmed() {
        FaultyDisk disk;
        TestStore store;
        store->commit(putting({1}));
        disk.failSyncAfter(0);
        QVERIFY(mentions(errorOf([&] { store->commit(putting({2})); }), "cannot sync"));
        QVERIFY(mentions(errorOf([&] { store->commit(putting({3})); }), "cannot sync"));
        const Ids found = store.survivors();
        QVERIFY(found.contains(1) && !found.contains(3));
    }

    void aFailedSyncInACheckpointIsReported() {
        FaultyDisk disk;
        TestStore store;
        store->commit(putting({1}));
        disk.failSyncAfter(2); // The commit's, the log's again, then the database's.
        QVERIFY(mentions(errorOf([&] { store->commit(putting({2}, 20 * mebibyte)); }), "cannot sync"));
        disk.losePower();
        QCOMPARE(store.survivors(), range(1, 2));
    }

    void anUnsyncedCommitThatRecoveryShowsIsDurable() {
        FaultyDisk disk;
        TestStore store;
        store->commit(putting({1}));
        disk.failSyncAfter(0);
        QVERIFY_THROWS_EXCEPTION(core::StoreError, store->commit(putting({2})));
        QCOMPARE(store.survivors(), range(1, 2));
        disk.losePower();
        QCOMPARE(store.survivors(), range(1, 2));
    }

    void consumingAloneRecoversFromANearlyFullDisk() {
        FaultyDisk disk;
        disk.setCapacity(32 * mebibyte);
        TestStore store;
        core::BodyId last = 0;
        for (; !store->isNearlyFull(); last += 100) {
            store->commit(putting(range(last + 1, last + 100)));
        }
        QVERIFY(last > 8000);
        QVERIFY(store.survivors() == range(1, last));
        for (core::BodyId done = 0; done < last / 2; done += 100) {
            store->commit(erasing(range(done + 1, done + 100)));
        }
        store.tidyFully();
        QVERIFY(!store->isNearlyFull());
        QVERIFY(store.bytesOnDisk() < 14 * mebibyte);
    }

    void spaceThatOthersTakeOrFreeIsNoticedWithoutACommit() {
        FaultyDisk disk;
        const TestStore store;
        disk.setCapacity(mebibyte);
        QTRY_VERIFY_WITH_TIMEOUT(store->isNearlyFull(), 60000);
        disk.setCapacity(1000 * mebibyte);
        QTRY_VERIFY_WITH_TIMEOUT(!store->isNearlyFull(), 60000);
    }

    void aFullDiskFailsTheCommitAndLosesNothing() {
        FaultyDisk disk;
        TestStore store;
        store->commit(putting({1}));
        disk.setCapacity(2 * mebibyte);
        QVERIFY(mentions(errorOf([&] { store->commit(putting({2}, 3 * mebibyte)); }), "disk is full"));
        disk.setCapacity(100 * mebibyte);
        QCOMPARE(store.survivors(), Ids{1});
    }

    void aFlippedBitInTheLogStopsTheStoreUntouched_data() {
        QTest::addColumn<int>("commit"); // The damage is in its last frame; 0 is the header.
        QTest::addColumn<int>("offset");
        QTest::addColumn<bool>("indexSurvives");
        for (const int offset : {0, 10, 16, 31}) {
            QTest::addRow("header, byte %d", offset) << 0 << offset << false;
        }
        for (const int offset : {3, 7, 8, 15, 16, 23, 24, 9000}) {
            QTest::addRow("a middle commit, byte %d", offset) << 3 << offset << false;
            QTest::addRow("the last commit, byte %d", offset) << 5 << offset << true;
        }
        QTest::newRow("the last commit but one") << 4 << 9000 << false;
    }
    void aFlippedBitInTheLogStopsTheStoreUntouched() {
        QFETCH(const int, commit);
        QFETCH(const int, offset);
        QFETCH(const bool, indexSurvives);
        FaultyDisk disk;
        TestStore store;
        const std::vector<std::size_t> ends = crashAfterFiveCommits(disk, store);
        if (!indexSurvives) {
            disk.losePower();
        }
        const std::size_t place = (commit == 0 ? 0 : ends.at(commit - 1) - frameSize) + offset;
        flipBit(store.log(), place);
        const auto before = store.files();
        QVERIFY(mentions(errorOf([&] { store.reopen(); }), "store.db-wal is damaged"));
        QCOMPARE(store::checkStore(store.folder()).problemCount, 1);
        QVERIFY(mentions(errorOf([&] { store::backUpStore(store.folder(), store.beside("copy")); }), "is damaged"));
        QVERIFY(store.files() == before);
        flipBit(store.log(), place);
        QCOMPARE(store.survivors(), range(1, 5));
    }

    void aLastCommitWithAHoleWasNeverConfirmedAndIsDropped() {
        FaultyDisk disk;
        TestStore store;
        const std::vector<std::size_t> ends = crashAfterFiveCommits(disk, store);
        disk.losePower();
        flipBit(store.log(), ends.at(3) + 9000);
        QCOMPARE(store.survivors(), range(1, 4));
    }

    void aLogThatLostItsEndIsRefused() {
        FaultyDisk disk;
        TestStore store;
        crashAfterFiveCommits(disk, store);
        QVERIFY(QFile::resize(store.log().c_str(), logHeaderSize + 4 * frameSize));
        QVERIFY(mentions(errorOf([&] { store.reopen(); }), "is damaged"));
    }

    void aLogWithoutItsDatabaseIsRefused() {
        FaultyDisk disk;
        TestStore store;
        crashAfterFiveCommits(disk, store);
        QVERIFY(QFile::remove(store.database().c_str()));
        QVERIFY(mentions(errorOf([&] { store.reopen(); }), "is missing"));
    }

    void aFlippedBitInABodyIsReportedEvenAfterItMoves() {
        TestStore store;
        for (core::BodyId done = 0; done < 1000; done += 100) {
            store->commit(putting(range(done + 1, done + 100)));
        }
        store.close();
        flipBit(store.database(), readFile(store.database()).find("<7@500>"));
        store.reopen();
        QVERIFY_THROWS_EXCEPTION(core::DamagedBody, store->readBody(7));
        Ids consumed = range(1, 1000);
        std::erase_if(consumed, [](core::BodyId id) { return id % 100 == 7 || id % 100 == 8; });
        store->commit(erasing(consumed));
        store.tidyFully();
        QVERIFY_THROWS_EXCEPTION(core::DamagedBody, store->readBody(7));
        QCOMPARE(*store->readBody(8), bodyOf(8));
        const store::CheckReport report = store::checkStore(store.folder());
        QCOMPARE(report.problemCount, 1);
        QVERIFY(mentions(report.problems.front(), "body 7 "));
    }

    void aFlippedBitInAnEntryOrRecordStopsRecovery() {
        for (const char* victim : {"the stamp", "the value"}) {
            TestStore store;
            core::Batch batch = putting({1});
            std::get<core::StoredEntry>(batch.back()).envelope = "the stamp";
            batch.emplace_back(core::Record{"kind", "key", "the value"});
            store->commit(batch);
            store.close();
            flipBit(store.database(), readFile(store.database()).find(victim));
            QCOMPARE(store::checkStore(store.folder()).problemCount, 1);
            QVERIFY(mentions(errorOf([&] { store.reopen(); }), "fails its checksum"));
        }
    }

    void recoveryReadsNoBodies() {
        const FaultyDisk disk;
        TestStore store;
        for (core::BodyId id = 1; id <= 2000; ++id) {
            store->commit(putting({id * 2}, 4000));
        }
        store.close();
        const std::int64_t before = disk.bytesRead();
        store.reopen();
        QCOMPARE(store.entries.size(), 2000U);
        QVERIFY(disk.bytesRead() - before < mebibyte / 2);
    }

    void aBackupIsSyncedAndLeavesTheReserveAlone() {
        FaultyDisk disk;
        TestStore store;
        store->commit(putting({1}, 8 * mebibyte));
        store.reopen();
        disk.setCapacity(18 * mebibyte);
        const auto backUp = [&] { store::backUpStore(store.folder(), store.beside("copy")); };
        QVERIFY(mentions(errorOf(backUp), "no room"));
        disk.setCapacity(100 * mebibyte);
        backUp();
        disk.losePower();
        QCOMPARE(store::checkStore(store.beside("copy")).bodyBytes, 8 * mebibyte);
    }
};

QTEST_GUILESS_MAIN(StoreFaultsTest)
#include "store_faults_test.moc"
