#include <faults/test_store.hpp>
#include <store/maintenance.hpp>
#include <support/process.hpp>

#include <QDir>
#include <QTest>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <random>
#include <thread>

#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace orchard;
using namespace orchard::faults;

namespace {

std::string query(const std::string& path, const char* sql) {
    sqlite3* database = nullptr;
    sqlite3_open(path.c_str(), &database);
    std::string result;
    const auto keep = [](void* into, int, char** values, char**) {
        *static_cast<std::string*>(into) = values[0];
        return 0;
    };
    sqlite3_exec(database, sql, keep, &result, nullptr);
    sqlite3_close(database);
    return result;
}

int permissionsOf(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? static_cast<int>(status.st_mode & 0777U) : -1;
}

auto fieldsOf(const core::StoredEntry& e) {
    return std::tie(e.queue, e.sequence, e.body, e.size, e.priority, e.expiresAt, e.deliverAt, e.groupKey,
                    e.correlationKey, e.backouts, e.failures, e.envelope, e.rank, e.messageKey);
}

Ids exceptEveryHundredth(Ids ids) {
    std::erase_if(ids, [](core::BodyId id) { return id % 100 == 0; });
    return ids;
}

/// Puts ten messages a commit, on a thread of its own.
class Load {
public:
    explicit Load(const TestStore& store)
        : thread_([this, &store](const std::stop_token& stop) {
              while (!stop.stop_requested()) {
                  store->commit(putting(range(last_ + 1, last_ + 10), 100));
                  last_ += 10;
              }
          }) {}
    core::BodyId last() const { return last_; }

private:
    std::atomic<core::BodyId> last_{1000};
    std::jthread thread_;
};

} // namespace

class StoreTest : public QObject {
    Q_OBJECT

private slots:
    void recordsAndEntriesComeBackWholeAndInOrder() {
        using namespace std::string_literals;
        TestStore store;
        const core::StoredEntry full{2,  -5, (1LL << 48) - 1, 4,  5,  INT64_MAX, 7, INT64_MIN, 9,
                                     10, 11, "a\0\xFF"s,      12, -13};
        store->commit({core::StoredEntry{3, 1, 1}, core::StoredEntry{2, 7, 1}, core::StoredEntry{2, -5, 1},
                       core::StoredEntry{2, 8, 1}, core::Record{"q", "a\0b"s, "old"}, core::Record{"", "", ""},
                       core::Record{"q", "a", "gone"}});
        store->commit({full, core::change::EraseEntry{2, 8}, core::change::EraseEntry{9, 9},
                       core::Record{"q", "a\0b"s, "new\0"s}, core::change::EraseRecord{"q", "a"},
                       core::change::EraseRecord{"absent", ""}, core::change::EraseBody{77}});
        store.reopen();
        QCOMPARE(store.entries.size(), 3U);
        QVERIFY(fieldsOf(store.entries[0]) == fieldsOf(full));
        QCOMPARE(store.entries[1].sequence, 7);
        QCOMPARE(store.entries[2].queue, 3);
        QCOMPARE(store.records.size(), 2U);
        QCOMPARE(store.records[1].key + store.records[1].value, "a\0bnew\0"s);
    }

    void bodiesOfAnySizeComeBackAndLeaveNothingBehind_data() {
        QTest::addColumn<int>("size");
        for (const int size : {0, 1, 131072, 131073, 262143, 262144, 262145, 524288, 101 << 20}) {
            QTest::addRow("%d", size) << size;
        }
    }
    void bodiesOfAnySizeComeBackAndLeaveNothingBehind() {
        QFETCH(const int, size);
        const Ids ids = range(1, size > mebibyte ? 1 : 3);
        TestStore store;
        sqlite3_memory_highwater(1);
        store->commit(putting(ids, size));
        QCOMPARE(store.survivors(), ids);
        store->commit(erasing(ids));
        QVERIFY(sqlite3_memory_highwater(0) < 6 * mebibyte);
        QVERIFY_THROWS_EXCEPTION(core::DamagedBody, store->readBody(1));
        store.tidyFully();
        QCOMPARE(query(store.database(), "SELECT count(*) FROM chunks"), "0");
    }

    void changesToBodiesApplyInOrder() {
        TestStore store;
        std::map<core::BodyId, std::string> expected;
        std::mt19937 random(3);
        for (int round = 0; round < 150; ++round) {
            core::Batch batch;
            core::BodyId id = static_cast<core::BodyId>(random() % 600);
            for (int change = 0; change < 40; ++change) {
                id = std::max<core::BodyId>(1, id + static_cast<core::BodyId>(random() % 8) - 2);
                if (random() % 3 == 0) {
                    batch.emplace_back(core::change::EraseBody{id});
                    expected.erase(id);
                } else {
                    expected[id] = bodyOf(round * 100 + change, std::array{0, 9, 700, 5000}.at(random() % 4));
                    batch.emplace_back(core::change::WriteBody{id, std::make_shared<std::string>(expected[id])});
                }
            }
            store->commit(batch);
            if (round > 100) {
                store->tidy();
            }
        }
        QCOMPARE(store::checkStore(store.folder()).bodies, std::ssize(expected));
        for (const auto& [id, body] : expected) {
            QVERIFY(*store->readBody(id) == body);
        }
        store.reopen();
        QCOMPARE(store.sweep().size(), expected.size()); // No entry names them.
        QCOMPARE(query(store.database(), "SELECT count(*) FROM chunks"), "0");
    }

    void aSweepErasesOnlyTheBodiesThatNoEntryNames() {
        TestStore store;
        core::Batch batch = putting(range(1, 2500), 10);
        for (const core::BodyId id : exceptEveryHundredth(range(1, 2500))) {
            batch.emplace_back(core::change::EraseEntry{1, id});
        }
        store->commit(bypassingLog(batch));
        QCOMPARE(store->readLooseBodies(98, 3).ids, (std::vector<core::BodyId>{99, 101}));
        QCOMPARE(store->readLooseBodies(99, 1).reached, 100);
        QVERIFY(store.sweep() == exceptEveryHundredth(range(1, 2500)));
        QCOMPARE(store.survivors().size(), 25U);
        QCOMPARE(store::checkStore(store.folder()).bodies, 25);
    }

    void aReleaseActsAtItsPlaceAmongTheChanges() {
        using core::change::EraseEntry, core::change::ReleaseBody;
        TestStore store;
        store->commit(putting(range(1, 4)));
        store->commit({core::StoredEntry{.queue = 2, .sequence = 1, .body = 3}, EraseEntry{1, 4}});
        store->commit({EraseEntry{1, 1}, ReleaseBody{1}, ReleaseBody{2}, EraseEntry{1, 2}, EraseEntry{1, 3},
                       ReleaseBody{3}, ReleaseBody{4}, ReleaseBody{77}});
        store->commit({EraseEntry{2, 1}});
        store.reopen();
        QCOMPARE(store.sweep(), (Ids{2, 3}));
    }

    void readsSeeEveryCommitWhereverItIs() {
        TestStore store;
        std::map<std::pair<core::QueueId, std::int64_t>, std::int64_t> expected;
        std::mt19937 random(4);
        const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
        const auto keyOf = [](std::int64_t sequence) { return std::to_string(100 + sequence); };
        for (std::int64_t round = 1; round <= 300; ++round) {
            core::Batch batch;
            for (int change = 0; change < 8; ++change) {
                const core::QueueId queue = 1 + below(3);
                const std::int64_t sequence = below(40);
                if (below(2) == 0) {
                    batch.emplace_back(core::change::EraseEntry{queue, sequence});
                    batch.emplace_back(core::change::EraseRecord{keyOf(queue), keyOf(sequence)});
                    expected.erase({queue, sequence});
                } else {
                    batch.emplace_back(core::StoredEntry{.queue = queue, .sequence = sequence, .rank = round});
                    batch.emplace_back(core::Record{keyOf(queue), keyOf(sequence), std::to_string(round)});
                    expected[{queue, sequence}] = round;
                }
            }
            if (round % 10 == 0) {
                batch.emplace_back(core::change::ReleaseBody{1}); // Settles all.
            }
            store->commit(batch);

            const core::EntryRange range{1 + below(3), below(30), below(60)};
            const std::size_t most = random() % 12;
            std::string wantedEntries, wantedRecords, entries, records;
            auto each = expected.lower_bound({range.queue, range.first});
            for (std::size_t n = 0; n < most && each != expected.end() && each->first.first == range.queue;
                 ++n, ++each) {
                const std::string line = keyOf(each->first.second) + "=" + std::to_string(each->second) + " ";
                wantedRecords += line;
                wantedEntries += each->first.second <= range.last ? line : "";
            }
            const core::StoredEntries found = store->readEntries(range, most);
            for (const core::StoredEntry& entry : found.entries) {
                entries += keyOf(entry.sequence) + "=" + std::to_string(entry.rank) + " ";
            }
            for (const core::Record& record : store->readRecords(keyOf(range.queue), keyOf(range.first), most)) {
                records += record.key + "=" + record.value + " ";
            }
            QCOMPARE(entries + found.damage, wantedEntries);
            QCOMPARE(records, wantedRecords);
        }
    }

    void aStartLearnsTheQueuesAndTheLastBody() {
        const TestStore store;
        QCOMPARE(store->lastBody(), 0);
        QVERIFY(store->queuesWithEntries().empty());
        store->commit({core::StoredEntry{9, 1, 5}, core::StoredEntry{3, 1, 2}, core::StoredEntry{3, 2, 2}});
        QCOMPARE(store->queuesWithEntries(), (std::vector<core::QueueId>{3, 9}));
        QCOMPARE(store->lastBody(), 5);
        store->commit({core::change::WriteBody{8, std::make_shared<std::string>()}});
        QCOMPARE(store->lastBody(), 8);
    }

    void anUpgradeSortsOutsideMemory() {
        constexpr std::int64_t large = std::int64_t{1} << 47;
        TestStore store;
        core::Batch batch;
        for (std::int64_t number = 0; number < 300000; ++number) {
            batch.emplace_back(core::StoredEntry{large, large + number, large + number});
        }
        store->commit(batch);
        store.close();
        turnIntoFormat1(store.folder());
        sqlite3_memory_highwater(1);
        store::openStore(store.folder());
        QVERIFY2(sqlite3_memory_highwater(0) < 8 * mebibyte, std::to_string(sqlite3_memory_highwater(0)).c_str());
        QCOMPARE(formatOf(store.folder()), 2);
    }

    void spaceIsGivenBackThoughOneMessageInAHundredStays_data() {
        QTest::addColumn<int>("group");
        QTest::newRow("in groups of 100") << 100;
        QTest::newRow("in groups of 7") << 7;
    }
    void spaceIsGivenBackThoughOneMessageInAHundredStays() {
        QFETCH(const int, group);
        TestStore store;
        for (core::BodyId done = 0; done < 14000; done += group) {
            store->commit(putting(range(done + 1, done + group)));
        }
        QVERIFY(store.bytesOnDisk() > 27 * mebibyte);
        store->commit(erasing(exceptEveryHundredth(range(1, 14000))));
        store.tidyFully();
        QVERIFY(store.bytesOnDisk() < 3 * mebibyte);
        QCOMPARE(store.survivors().size(), 140U);
    }

    void spaceIsReusedThoughTheWriterIsNeverIdle() {
        TestStore store;
        for (core::BodyId done = 0; done < 30000; done += 100) {
            store->commit(putting(range(done + 1, done + 100)));
            store->commit(erasing(exceptEveryHundredth(range(done + 1, done + 100))));
        }
        QCOMPARE(store.survivors().size(), 300U);
        QVERIFY(store.bytesOnDisk() < 16 * mebibyte);
    }

    void theFilesArePrivateAndLaidOutAsDocumented() {
        const TestStore store;
        store->commit(putting({1}));
        QCOMPARE(permissionsOf(store.folder()), 0700);
        for (const char* name :
             {"/lock", "/store.db", "/store.db-wal", "/store.db-shm", "/store.log", "/store.log-synced"}) {
            QCOMPARE(permissionsOf(store.folder() + name), 0600);
        }
        QCOMPARE(query(store.database(), "PRAGMA page_size"), "16384");
        QCOMPARE(query(store.database(), "PRAGMA auto_vacuum"), "2");
        QCOMPARE(query(store.database(), "PRAGMA user_version"), "2");
    }

    void aFolderHeldInThisProcessIsRefusedUntilReleased() {
        TestStore store;
        for (const char* spelling : {"", "/."}) {
            QVERIFY(mentions(errorOf([&] { store::openStore(store.folder() + spelling); }),
                             "in use by process " + std::to_string(::getpid()) + ";"));
        }
        store->commit(putting({1}));
        QCOMPARE(store.survivors(), Ids{1});
    }

    void anotherProcessHoldsTheFolderUntilItIsKilled() {
        TestStore store;
        store.close();
        const pid_t child = ::fork();
        QVERIFY(child >= 0);
        if (child == 0) {
            store.reopen();
            store->commit(putting({1}));
            ::raise(SIGSTOP);
            ::_exit(0);
        }
        ::waitpid(child, nullptr, WUNTRACED);
        const std::string refusal = errorOf([&] { store.reopen(); });
        std::int64_t entriesSeen = 0;
        errorOf([&] { entriesSeen = store::checkStore(store.folder()).entries; });
        ::kill(child, SIGKILL);
        ::waitpid(child, nullptr, 0);
        QVERIFY(mentions(refusal, "in use by process " + std::to_string(child) + ";"));
        QCOMPARE(entriesSeen, 1);
        QCOMPARE(store.survivors(), Ids{1});
    }

    void aNewerOrForeignDatabaseIsRefusedUntouched_data() {
        QTest::addColumn<QByteArray>("sql");
        QTest::addColumn<QByteArray>("cause");
        QTest::newRow("newer") << QByteArray("PRAGMA user_version = 3") << QByteArray("has format 3");
        QTest::newRow("foreign") << QByteArray("PRAGMA application_id = 0") << QByteArray("not an Orchard store");
    }
    void aNewerOrForeignDatabaseIsRefusedUntouched() {
        QFETCH(const QByteArray, sql);
        QFETCH(const QByteArray, cause);
        TestStore store;
        store.close();
        query(store.database(), sql.constData());
        const auto before = store.files();
        QVERIFY(mentions(errorOf([&] { store.reopen(); }), cause.toStdString()));
        QVERIFY(mentions(errorOf([&] { store::checkStore(store.folder()); }), cause.toStdString()));
        QVERIFY(store.files() == before);
    }

    void aWrongPathIsNamedInTheError() {
        const TestStore store;
        QVERIFY(mentions(errorOf([&] { store::openStore(store.database()); }), store.database()));
        QVERIFY(mentions(errorOf([&] { store::checkStore(store.beside("none")); }), "none is not a data folder"));
        QVERIFY(mentions(errorOf([&] { store::backUpStore(store.folder(), store.folder()); }), "not an empty folder"));
    }

    void theCheckFindsAnEntryWithoutItsBody() {
        const TestStore store;
        store->commit(putting(range(1, 3)));
        store->commit({core::change::EraseBody{2}});
        const store::CheckReport report = store::checkStore(store.folder());
        QCOMPARE(report.problemCount, 1);
        QVERIFY(mentions(report.problems.front(), "body 2, which is missing"));
    }

    void theCommandBacksUpAndChecks() {
        TestStore store;
        store->commit(putting(range(1, 2)));
        store.reopen();
        store->commit(putting({3}));
        const std::string copy = store.beside("copy");
        const test::Outcome backup =
            test::runOrchard({"store", "backup", store.folder(), copy, "--max-log-growth", "2GiB"});
        QVERIFY2(backup.exitCode == 0, backup.describe().c_str());
        const test::Outcome intact = test::runOrchard({"store", "check", copy});
        QVERIFY2(intact.exitCode == 0 && mentions(intact.out, "3 queued messages"), intact.describe().c_str());

        flipBit(copy + "/store.db", readFile(copy + "/store.db").find("<2@500>"));
        const test::Outcome damaged = test::runOrchard({"store", "check", copy});
        QVERIFY2(damaged.exitCode == 1 && mentions(damaged.out, "body 2 "), damaged.describe().c_str());
        QCOMPARE(test::runOrchard({"store", "check"}).exitCode, 2);
    }

    void aFolderAtRestIsReadAsItIs_data() {
        QTest::addColumn<QStringList>("files");
        QTest::addColumn<int>("messages");
        QTest::newRow("a backup") << QStringList{"store.db"} << 2;
        QTest::newRow("with a log") << QStringList{"store.db", "store.log"} << 3;
        QTest::newRow("with a WAL") << QStringList{"store.db", "store.db-wal", "store.log"} << 3;
        QTest::newRow("after a crash") << QStringList{"store.db", "store.db-wal", "store.db-shm", "store.log",
                                                      "store.log-synced"}
                                       << 3;
    }
    void aFolderAtRestIsReadAsItIs() {
        QFETCH(const QStringList, files);
        QFETCH(const int, messages);
        TestStore store;
        store->commit(putting(range(1, 2)));
        store.reopen();
        store->commit(putting({3}));
        const std::string copy = store.beside("50%25 of a?b#c");
        std::filesystem::create_directory(copy);
        for (const QString& file : files) {
            std::filesystem::copy(store.folder() + '/' + file.toStdString(), copy);
        }
        QCOMPARE(store::checkStore(copy).entries, messages);
        store::backUpStore(copy, store.beside("second"));
        QCOMPARE(store::checkStore(store.beside("second")).entries, messages);
        QCOMPARE(QDir(copy.c_str()).entryList(QDir::Files).size(), files.size());

        // Root ignores permissions, but not a read-only mount.
        if (test::run({{"unshare", "-rm", "true"}}).exitCode != 0) {
            QSKIP("this machine does not allow a mount namespace");
        }
        const test::Outcome outcome = test::run(
            {{"unshare", "-rm", "sh", "-c",
              "mount --bind -o ro \"$1\" \"$1\" && \"$0\" store check \"$1\" && \"$0\" store backup \"$1\" \"$2\"",
              test::orchardCommand({}).arguments.front(), copy, store.beside("third")}});
        QVERIFY2(outcome.exitCode == 0 && mentions(outcome.out, std::to_string(messages) + " queued messages"),
                 outcome.describe().c_str());
    }

    void aBackupGivesUpWhenABrokerStartsBeneathIt() {
        TestStore store;
        store->commit(putting(range(1, 10)));
        store.close();
        std::filesystem::last_write_time(store.database(),
                                         std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
        static TestStore* starting = nullptr;
        starting = &store;
        const auto onOpen = +[](sqlite3* opened, char**, const sqlite3_api_routines*) {
            if (mentions(sqlite3_db_filename(opened, "main"), "/copy/")) {
                starting->reopen();
                (*starting)->commit(erasing(range(1, 10)));
                starting->close();
            }
            return SQLITE_OK;
        };
        sqlite3_auto_extension(reinterpret_cast<void (*)()>(onOpen));
        const std::string error = errorOf([&] { store::backUpStore(store.folder(), store.beside("copy")); });
        sqlite3_reset_auto_extension();
        QVERIFY2(mentions(error, "a broker has started"), error.c_str());
        QVERIFY(QDir(store.beside("copy").c_str()).isEmpty());
    }

    void readsChecksAndBackupsWorkUnderLoad() {
        const TestStore store;
        store->commit(putting(range(1, 1000), 20000));
        const Load load(store);
        for (const char* name : {"first", "second/copy"}) {
            const core::BodyId confirmed = load.last();
            store::backUpStore(store.folder(), store.beside(name));
            const store::CheckReport copy = store::checkStore(store.beside(name));
            QCOMPARE(copy.problemCount, 0);
            QVERIFY(copy.entries >= confirmed && copy.entries % 10 == 0);
            QCOMPARE(permissionsOf(store.beside(name) + "/store.db"), 0600);
            QVERIFY(*store::openStore(store.beside(name))->readBody(1000) == bodyOf(1000, 20000));
            QCOMPARE(store::checkStore(store.folder()).problemCount, 0);
            QTRY_VERIFY_WITH_TIMEOUT(load.last() > confirmed, 60000);
            const core::BodyId newest = load.last();
            QCOMPARE(*store->readBody(newest), bodyOf(newest, 100));
            const core::StoredEntries entries = store->readEntries({1, 1, newest}, SIZE_MAX);
            QCOMPARE(entries.damage, "");
            QCOMPARE(std::ssize(entries.entries), newest);
        }
    }

    void aBackupGivesUpWhenTheLogGrowsTooMuch() {
        TestStore store;
        store->commit(putting(range(1, 1000), 20000));
        store.reopen();
        // Commits just as the backup opens its copy, by when it has taken its snapshot.
        static const TestStore* busy = nullptr;
        busy = &store;
        const auto onOpen = +[](sqlite3* opened, char**, const sqlite3_api_routines*) {
            if (mentions(sqlite3_db_filename(opened, "main"), "/copy/")) {
                (*busy)->commit(putting({1001}, 2 * mebibyte));
            }
            return SQLITE_OK;
        };
        sqlite3_auto_extension(reinterpret_cast<void (*)()>(onOpen));
        const std::string error = errorOf([&] { store::backUpStore(store.folder(), store.beside("copy"), mebibyte); });
        sqlite3_reset_auto_extension();
        QVERIFY2(mentions(error, "grew past its limit"), error.c_str());
        QVERIFY(QDir(store.beside("copy").c_str()).isEmpty());
    }
};

QTEST_GUILESS_MAIN(StoreTest)
#include "store_test.moc"
