#include "shared.hpp"

#include <store/maintenance.hpp>
#include <support/process.hpp>

#include <QDir>
#include <QTest>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <thread>

#include <sqlite3.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace orchard;
using namespace orchard::faults;

namespace {

int permissionsOf(const std::string& path) {
    struct stat status{};
    return ::stat(path.c_str(), &status) == 0 ? static_cast<int>(status.st_mode & 0777U) : -1;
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

    void aCopyTakesThePlaceOfOneThatWasInterrupted() {
        const TestStore store;
        QVERIFY(QDir().mkpath(store.beside("copy").c_str()));
        for (const char* name : {"copy/store.db.new", "copy/store.db.new-scratch"}) {
            QVERIFY(QFile(store.beside(name).c_str()).open(QFile::WriteOnly));
        }
        store::backUpStore(store.folder(), store.beside("copy") + "/");
        QCOMPARE(QDir(store.beside("copy").c_str()).entryList(QDir::Files), QStringList{"store.db"});
    }

    void aCopyLeavesAFileAloneThatOnlyResemblesItsDraft() {
        const TestStore store;
        QVERIFY(QDir().mkpath(store.beside("copy").c_str()));
        QFile own(store.beside("copy/store.db.newest").c_str());
        QVERIFY(own.open(QFile::WriteOnly));
        QVERIFY_THROWS_EXCEPTION(core::StoreError, store::backUpStore(store.folder(), store.beside("copy")));
        QVERIFY(own.exists());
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
        const test::Outcome spoilt = test::runOrchard({"store", "backup", copy, store.beside("second")});
        QVERIFY2(spoilt.exitCode == 3 && mentions(spoilt.out, "body 2 "), spoilt.describe().c_str());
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
