#include <faults/faulty_disk.hpp>
#include <faults/test_store.hpp>
#include <store/maintenance.hpp>

#include <QFile>
#include <QTest>

#include <filesystem>
#include <fstream>
#include <random>

using namespace orchard;
using namespace orchard::faults;

namespace {

constexpr std::size_t pageSize = 16384;
constexpr std::size_t frameSize = 24 + pageSize;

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

/// Leaves messages 1 to 5 in the WAL, a commit each, and gives its size after each.
std::vector<std::size_t> crashAfterFiveCommits(FaultyDisk& disk, TestStore& store) {
    std::vector<std::size_t> ends;
    for (core::BodyId id = 1; id <= 5; ++id) {
        store->commit(bypassingLog(putting({id})));
        ends.push_back(static_cast<std::size_t>(QFile(store.wal().c_str()).size()));
    }
    disk.crash();
    store.close();
    return ends;
}

/// As SQLite stores a number of three bytes.
std::string stored(std::int64_t number) {
    return {static_cast<char>(number >> 16), static_cast<char>(number >> 8), static_cast<char>(number)};
}

/// The end of an entry's header, which says that its rank and message key are 0, and its first two numbers.
std::string rowOf(std::int64_t sequence, core::BodyId body) {
    return "\x08\x08" + stored(sequence) + stored(body);
}

/// A closed store whose messages have ids of three bytes, so that their rows can be found. The entries fill six pages.
struct Backlog {
    static constexpr core::BodyId first = 0x110001, last = first + 2499;

    Backlog() {
        store->commit(putting(range(first, last), 10));
        store.close();
        intact = readFile(store.database());
    }

    /// Opens the store with other bytes in place of each copy of some. SQLite leaves dead copies of rows behind.
    std::unique_ptr<core::Store> openWith(const std::string& damage, const std::string& original) const {
        std::string bytes = intact;
        for (std::size_t at = 0; (at = bytes.find(original, at)) != std::string::npos; ++at) {
            bytes.replace(at, damage.size(), damage);
        }
        std::ofstream(store.database(), std::ios::binary) << bytes;
        return store::openStore(store.folder());
    }

    TestStore store;
    std::string intact;
};

/// Makes a folder of format 1 with messages 1 to 300 in its tables, and with 1 to 5 consumed and 301 put in `recent`.
void makeFormat1(const std::string& folder) {
    const TestStore store;
    store->commit(putting(range(1, 300), 300));
    store::backUpStore(store.folder(), folder);
    core::Batch recent = erasing(range(1, 5));
    std::ranges::move(putting({301}), std::back_inserter(recent));
    turnIntoFormat1(folder, recent);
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
        store->commit(putting({1}));
        QCOMPARE(disk.syncs(), 2);
        const std::int64_t before = disk.syncs();
        store->commit(putting({2}));
        store.tidyFully();
        store->commit(putting(range(3, 102)));
        QCOMPARE(disk.syncs() - before, 2);
    }

    void aSmallCommitSurvivesWhereverInAFrameItEnds() {
        FaultyDisk disk;
        TestStore store;
        for (std::int64_t size = 16300; size < 16400; ++size) {
            store->commit(putting({size}, size));
            disk.crash();
            QVERIFY(store.survivors().contains(size));
        }
    }

    void aFlippedBitAmongTheLatestCommitsOfFormat1StopsRecovery() {
        const TestStore store;
        const std::string copy = store.beside("copy");
        store::backUpStore(store.folder(), copy);
        turnIntoFormat1(copy, putting(range(1, 20)));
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
        store->commit(bypassingLog(putting({1})));
        disk.failSyncAfter(2); // The commit's, the WAL's again, then the database's.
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

    void aFlippedBitInTheWalStopsTheStoreUntouched_data() {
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
    void aFlippedBitInTheWalStopsTheStoreUntouched() {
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
        flipBit(store.wal(), place);
        const auto before = store.files();
        QVERIFY(mentions(errorOf([&] { store.reopen(); }), "store.db-wal is damaged"));
        QCOMPARE(store::checkStore(store.folder()).problemCount, 1);
        QVERIFY(mentions(errorOf([&] { store::backUpStore(store.folder(), store.beside("copy")); }), "is damaged"));
        QVERIFY(store.files() == before);
        flipBit(store.wal(), place);
        QCOMPARE(store.survivors(), range(1, 5));
    }

    void aLastCommitWithAHoleWasNeverConfirmedAndIsDropped() {
        FaultyDisk disk;
        TestStore store;
        const std::vector<std::size_t> ends = crashAfterFiveCommits(disk, store);
        disk.losePower();
        flipBit(store.wal(), ends.at(3) + 9000);
        QCOMPARE(store.survivors(), range(1, 4));
    }

    void aWalThatLostItsEndIsRefused() {
        FaultyDisk disk;
        TestStore store;
        const std::vector<std::size_t> ends = crashAfterFiveCommits(disk, store);
        QVERIFY(QFile::resize(store.wal().c_str(), static_cast<qint64>(ends.at(3))));
        QVERIFY(mentions(errorOf([&] { store.reopen(); }), "is damaged"));
    }

    void aWalWithoutItsDatabaseIsRefused() {
        FaultyDisk disk;
        TestStore store;
        crashAfterFiveCommits(disk, store);
        QVERIFY(QFile::remove(store.database().c_str()));
        QVERIFY(mentions(errorOf([&] { store.reopen(); }), "is missing"));
    }

    void aFlippedBitInABodyIsReportedEvenAfterItMoves() {
        TestStore store;
        for (core::BodyId done = 0; done < 1000; done += 100) {
            store->commit(bypassingLog(putting(range(done + 1, done + 100))));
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

    void aStartReadsOnlyTheEndsOfAQueue() {
        const FaultyDisk disk;
        TestStore store;
        store->commit(putting(range(1, 50000), 0));
        store.close();
        const std::int64_t before = disk.bytesRead();
        const auto opened = store::openStore(store.folder());
        QCOMPARE(opened->queuesWithEntries().size(), 1U);
        QCOMPARE(opened->lastBody(), 50000);
        QCOMPARE(opened->readEntries({1, 25000}, 512).entries.size(), 512U);
        QCOMPARE(opened->readLooseBodies(25000, 512).reached, 25512);
        opened->commit({core::change::ReleaseBody{50001}});
        QVERIFY(disk.bytesRead() - before < mebibyte / 2);
    }

    void aCommitMovesLittleMoreThanItErases() {
        const FaultyDisk disk;
        const TestStore store;
        constexpr core::BodyId perChunk = 16, last = 200 * perChunk;
        store->commit(putting(range(1, last), 16384));
        // Every chunk is left half alive, and then turns sparse at once.
        Ids half = range(1, last), few = half;
        std::erase_if(half, [](core::BodyId id) { return id % 2 == 0; });
        std::erase_if(few, [](core::BodyId id) { return id % perChunk != 0; });
        store->commit(erasing(half));
        store->commit({core::change::ReleaseBody{1}});
        store->commit(erasing(few));
        const std::int64_t before = disk.bytesRead();
        store->commit({core::change::ReleaseBody{1}});
        QVERIFY2(disk.bytesRead() - before < 12 * mebibyte, std::to_string(disk.bytesRead() - before).c_str());
    }

    void aDamagedEntryIsReportedWithTheIntactOnes() {
        const Backlog backlog;
        for (const core::BodyId id : {Backlog::first, Backlog::first + 700, Backlog::last}) {
            for (const std::string& damage : {rowOf(id, id ^ 1), rowOf(id + 0x200000, id), rowOf(id - 0x100000, id)}) {
                const auto store = backlog.openWith(damage, rowOf(id, id));
                const core::StoredEntries found = store->readEntries({1, Backlog::first, Backlog::last}, 5000);
                QVERIFY(mentions(found.damage, "fails its checksum") && mentions(found.damage, "store salvage"));
                QCOMPARE(found.entries.size(), 2499U);
                QCOMPARE(store->readEntries({1, Backlog::first + 1500}, 512).damage, "");
            }
        }
    }

    void aSearchThatADamagedKeyMisleadsIsReported() {
        const Backlog backlog;
        // Every search of a page starts near its middle.
        for (core::BodyId id = Backlog::first + 100; id < Backlog::first + 300; ++id) {
            const auto store = backlog.openWith(rowOf(id - 0x100000, id), rowOf(id, id));
            for (core::BodyId first = id - 60; first <= id; first += 20) {
                const core::StoredEntries found = store->readEntries({1, first, first + 9}, 10);
                QVERIFY(found.entries.size() == 10 || !found.damage.empty());
            }
        }
    }

    void aDamagedPageOfEntriesCostsOnlyWhatItHeld() {
        const Backlog backlog;
        for (const core::BodyId id : {Backlog::first, Backlog::first + 1200, Backlog::last}) {
            const std::string page =
                backlog.intact.substr(backlog.intact.rfind(rowOf(id, id)) / pageSize * pageSize, pageSize);
            const auto store = backlog.openWith(std::string(pageSize, '\0'), page);
            const core::StoredEntries found = store->readEntries({1}, 5000);
            QVERIFY(mentions(found.damage, "is damaged"));
            const auto rowsInPage = static_cast<unsigned char>(page[3]) * 256U + static_cast<unsigned char>(page[4]);
            QCOMPARE(found.entries.size(), 2500 - rowsInPage);
        }
    }

    void aDamagedIndexReleasesNoBodyThatIsInUse() {
        constexpr core::BodyId id = Backlog::first + 700;
        for (const core::BodyId wrong : {id ^ 1, id + 0x200000, id - 0x100000}) {
            const Backlog backlog;
            // A key ends its header with the sequence number's type, and then holds the body's id and that number.
            const std::string types = "\x04\x03\x09\x03";
            auto store = backlog.openWith(types + stored(wrong), types + stored(id) + stored(id));
            QVERIFY(mentions(errorOf([&] { store->commit({core::change::ReleaseBody{id}}); }), "store salvage"));
            store.reset();
            QCOMPARE(*store::openStore(backlog.store.folder())->readBody(id), bodyOf(id, 10));
            QVERIFY(store::checkStore(backlog.store.folder()).problemCount > 0);
        }
    }

    void anUpgradeLeavesOneFormatOrTheOtherWhereverItStops() {
        namespace fs = std::filesystem;
        const test::TemporaryFolder old;
        makeFormat1(old.path("QM1"));
        for (const double survivingShare : {1.0, 0.5, 0.0}) {
            std::set<int> formats;
            bool isInterrupted = true;
            for (int operations = 0; isInterrupted; ++operations) {
                FaultyDisk disk;
                TestStore store;
                store.close();
                fs::copy_file(old.path("QM1/store.db"), store.database(), fs::copy_options::overwrite_existing);
                disk.crashAfter(operations);
                isInterrupted = !errorOf([&] { store.reopen(); }).empty();
                survivingShare == 1 ? disk.crash() : disk.losePower(survivingShare, static_cast<unsigned>(operations));
                const store::CheckReport report = store::checkStore(store.folder());
                QCOMPARE(report.problemCount, 0);
                QCOMPARE(report.entries, 296);
                store::backUpStore(store.folder(), store.beside("copy"));
                QCOMPARE(std::distance(fs::directory_iterator(store.beside("copy")), {}), 1);
                formats.insert(formatOf(store.beside("copy")));
                QVERIFY(store.survivors() == range(6, 301));
                QVERIFY(store.sweep().empty());
                store.close();
                QCOMPARE(formatOf(store.folder()), 2);
            }
            QCOMPARE(formats, (std::set{1, 2}));
        }
    }

    void aDamagedStoreIsNotUpgraded() {
        const Backlog backlog;
        turnIntoFormat1(backlog.store.folder());
        const std::string row = stored(Backlog::first + 700) + stored(Backlog::first + 700) + '\x0A';
        const std::string bytes = readFile(backlog.store.database());
        for (std::size_t at = 0; (at = bytes.find(row, at)) != std::string::npos; ++at) {
            flipBit(backlog.store.database(), at + 4);
        }
        QVERIFY(mentions(errorOf([&] { store::openStore(backlog.store.folder()); }), "store salvage"));
        QCOMPARE(formatOf(backlog.store.folder()), 1);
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
