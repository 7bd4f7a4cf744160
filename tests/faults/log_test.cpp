// The log in front of the tables: what it spares them, and how its damage is told from a commit that was cut short.

#include <faults/faulty_disk.hpp>
#include <faults/test_store.hpp>
#include <store/maintenance.hpp>

#include <QTest>

#include <atomic>
#include <filesystem>
#include <thread>

using namespace orchard;
using namespace orchard::faults;
namespace fs = std::filesystem;

namespace {

/// Messages 1 to 5 are in the log, a commit each, and the store has crashed.
struct Crashed {
    Crashed() {
        for (core::BodyId id = 1; id <= 5; ++id) {
            store->commit(putting({id}));
        }
        disk.crash();
        store.close();
    }

    /// A frame's header has 32 bytes. The change's tag, id and length follow it, and then the body.
    std::size_t frameOf(core::BodyId id) const {
        return readFile(store.log()).find("<" + std::to_string(id) + "@0>") - 13 - 32;
    }
    std::string refusal() {
        return errorOf([&] { store.reopen(); });
    }

    FaultyDisk disk;
    TestStore store;
};

} // namespace

class LogTest : public QObject {
    Q_OBJECT

private slots:
    void whatIsConsumedSoonNeverReachesTheTables() {
        const FaultyDisk disk;
        const TestStore store;
        for (core::BodyId done = 0; done < 20000; done += 100) {
            store->commit(putting(range(done + 1, done + 100)));
            store->commit(erasing(range(done + 1, done + 100)));
        }
        // Of 40 MiB, only what a checkpoint happens to find.
        QVERIFY(fs::file_size(store.wal()) + fs::file_size(store.database()) < 4 * mebibyte);
        QVERIFY(fs::file_size(store.log()) <= 16 * mebibyte);
        QVERIFY(disk.syncs() < 410);
    }

    void theLogStartsSmallAndGoesWithAnOrderlyStop() {
        TestStore store;
        store->commit(putting({1}));
        const auto size = fs::file_size(store.log());
        QVERIFY(size <= 64 << 10);
        store->commit(putting({2}));
        QCOMPARE(fs::file_size(store.log()), size);
        store.close();
        QCOMPARE(store.files().size(), 2U);
        QCOMPARE(store.survivors(), range(1, 2));
    }

    void aBacklogIsNotKeptInMemory() {
        const FaultyDisk disk;
        const TestStore store;
        std::vector<std::weak_ptr<const std::string>> bodies;
        for (core::BodyId id = 1; id <= 200; ++id) {
            const core::Batch batch = putting({id}, mebibyte / 16);
            bodies.emplace_back(std::get<core::change::WriteBody>(batch.front()).bytes);
            store->commit(batch);
            QVERIFY(std::ranges::count_if(bodies, [](const auto& body) { return !body.expired(); }) <= 64);
        }
    }

    void aFlippedBitStopsTheStoreUntouched_data() {
        QTest::addColumn<int>("commit");
        QTest::addColumn<int>("offset");
        QTest::addColumn<bool>("losesPower");
        for (const int offset : {0, 8, 16, 20, 23, 24, 28, 32, 1000}) {
            for (const int commit : {1, 4, 5}) {
                QTest::addRow("commit %d, byte %d", commit, offset) << commit << offset << (commit < 5);
            }
        }
    }
    void aFlippedBitStopsTheStoreUntouched() {
        QFETCH(const int, commit);
        QFETCH(const int, offset);
        QFETCH(const bool, losesPower);
        Crashed crashed;
        TestStore& store = crashed.store;
        if (losesPower) {
            crashed.disk.losePower();
        }
        const std::size_t frame = crashed.frameOf(commit);
        flipBit(store.log(), frame + offset);
        const auto contents = [&] {
            auto files = store.files();
            files.erase("store.db-shm"); // SQLite makes it anew.
            return files;
        };
        const auto before = contents();
        const std::string refusal = crashed.refusal();
        QVERIFY2(mentions(refusal, "store.log is damaged at byte " + std::to_string(frame) + ","), refusal.c_str());
        QVERIFY(mentions(refusal, "orchard store salvage"));
        QCOMPARE(store::checkStore(store.folder()).problemCount, 1);
        QVERIFY(mentions(errorOf([&] { store::backUpStore(store.folder(), store.beside("copy")); }), "is damaged"));
        QVERIFY(contents() == before);
        flipBit(store.log(), frame + offset);
        QCOMPARE(store.survivors(), range(1, 5));
    }

    void aLastCommitWithAHoleIsDroppedForGood() {
        Crashed crashed;
        crashed.disk.losePower();
        const std::size_t place = crashed.frameOf(5) + 1000;
        flipBit(crashed.store.log(), place);
        QCOMPARE(crashed.store.survivors(), range(1, 4));
        crashed.disk.crash();
        flipBit(crashed.store.log(), place);
        QCOMPARE(crashed.store.survivors(), range(1, 4));
    }

    void aLogThatLostItsEndOrIsGoneIsRefused() {
        Crashed crashed;
        fs::resize_file(crashed.store.log(), crashed.frameOf(5));
        QVERIFY(mentions(crashed.refusal(), "store.log is damaged"));
        fs::remove(crashed.store.log());
        QVERIFY(mentions(crashed.refusal(), "store.log is damaged"));
    }

    void aLogWithoutItsDatabaseIsRefused() {
        Crashed crashed;
        fs::remove(crashed.store.database());
        QVERIFY(mentions(crashed.refusal(), "is missing"));
    }

    void aDatabaseThatLostItsCheckpointIsRefused() {
        Crashed crashed;
        crashed.store.reopen();
        crashed.store->commit(putting({6}));
        crashed.disk.losePower();
        crashed.store.close();
        fs::remove(crashed.store.wal());
        QVERIFY(mentions(crashed.refusal(), "out of date"));
    }

    void aDatabaseThatLostACommitTooLargeForTheLogIsRefused() {
        FaultyDisk disk;
        TestStore store;
        store->commit(putting({1}, 5 * mebibyte));
        const auto walBefore = fs::file_size(store.wal());
        store->commit(putting({2}, 5 * mebibyte));
        store->commit(putting({3}));
        disk.losePower();
        store.close();
        fs::resize_file(store.wal(), walBefore);
        fs::remove(store.database() + "-shm");
        QVERIFY(mentions(errorOf([&] { store.reopen(); }), "out of date"));
    }

    void framesInAMessageAreNotTakenForTheLogs() {
        Crashed other;
        const auto frames = std::make_shared<const std::string>(readFile(other.store.log()));
        TestStore store;
        store->commit({core::change::WriteBody{1, frames}});
        other.disk.losePower();
        store.close();
        flipBit(store.log(), 0);
        QVERIFY(store.survivors().empty());
    }

    void aCheckAndABackupSeeWholeCommitsWhileCheckpointsCome() {
        const FaultyDisk disk;
        const TestStore store;
        store->commit(putting(range(1, 10)));
        std::atomic<core::BodyId> last = 10;
        const std::jthread load([&](const std::stop_token& stop) {
            for (; !stop.stop_requested(); last += 10) {
                core::Batch batch = putting(range(last + 1, last + 10));
                std::ranges::move(erasing(range(last - 9, last)), std::back_inserter(batch));
                store->commit(last % 70 == 0 ? bypassingLog(batch) : batch);
            }
        });
        for (int round = 0; round < 20 || last < 2000; ++round) {
            const core::BodyId confirmed = last;
            const std::string copy = store.beside(std::to_string(round));
            store::backUpStore(store.folder(), copy);
            for (const std::string& folder : {store.folder(), copy}) {
                const store::CheckReport report = store::checkStore(folder);
                QVERIFY(report.problems.empty() && report.entries == 10 && report.bodies == 10);
            }
            QCOMPARE(std::distance(fs::directory_iterator(copy), {}), 1);
            QVERIFY(store::openStore(copy)->lastBody() >= confirmed);
        }
    }
};

QTEST_GUILESS_MAIN(LogTest)
#include "log_test.moc"
