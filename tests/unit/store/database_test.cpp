#include "shared.hpp"

#include <store/copy.hpp>
#include <store/maintenance.hpp>
#include <support/broker_process.hpp>
#include <support/certificates.hpp>
#include <support/checks.hpp>
#include <support/proxy.hpp>

#include <fmt/core.h>

#include <filesystem>

#include <sys/stat.h>
#include <unistd.h>

using namespace orchard;
using namespace orchard::faults;
using test::Postgres;
using test::runOrchard;

namespace {

std::string refusalOf(const std::string& url, const std::string& name) {
    return errorOf([&] { inDatabase(url, name)(); });
}

/// The records, entries and bodies that the latest recovery found.
std::string contentsOf(const TestStore& store) {
    std::string text;
    for (const core::Record& record : store.records) {
        text += fmt::format("{} {} {}\n", record.kind, record.key, record.value);
    }
    for (const core::StoredEntry& entry : store.entries) {
        std::apply([&](const auto&... field) { ((text += fmt::format("{} ", field)), ...); }, fieldsOf(entry));
        text += *store->readBody(entry.body);
    }
    for (const core::BodyId id : store->readLooseBodies(0, 1000000).ids) {
        text += *store->readBody(id);
    }
    return text;
}

} // namespace

/// The store in PostgreSQL, apart from who owns it.
class DatabaseTest : public QObject {
    Q_OBJECT

    std::string url() const { return server_->url(); }
    std::string url(const std::string& user, const std::string& database) const {
        return fmt::format("postgresql://{}@127.0.0.1:{}/{}", user, server_->port(), database);
    }
    std::string table(const std::string& name) const { return "orchard_" + name_ + "." + name; }
    bool isStored() const { return server_->sql("SELECT to_regnamespace('orchard_" + name_ + "') IS NOT NULL") == "t"; }

    std::optional<Postgres> server_;
    /// Each test has a queue manager of its own.
    std::string name_;
    int count_ = 0;

private slots:
    void initTestCase() {
        SKIP_WITHOUT_POSTGRES();
        server_.emplace(std::vector<std::string>{"autovacuum_naptime = 1h"});
    }
    void init() { name_ = "qm" + std::to_string(++count_); }

    void settingsThatConfirmTooEarlyAreRefused() {
        VERIFY_CONTAINS(refusalOf(url() + "?options=-csynchronous_commit%3Doff", name_), "synchronous_commit = off");
        QVERIFY(!isStored());
        const TestStore store(inDatabase(url(), name_));
        store->commit(putting({1}));
        server_->set("fsync", "off");
        const auto restore = qScopeGuard([&] { server_->set("fsync", "on"); });
        VERIFY_CONTAINS(refusalOf(url(), "other"), "fsync = off");
        std::string error;
        QVERIFY(test::waitUntil([&] { return !(error = errorOf([&] { store->commit({}); })).empty(); }));
        VERIFY_CONTAINS(error, "fsync = off");
    }

    void theSessionOverridesWhatWouldWeakenOrInterruptIt() {
        std::string log;
        const std::string weak = url() + "?options=-csynchronous_commit%3Dlocal%20-cidle_session_timeout%3D100000";
        const auto store =
            store::Standby({weak, name_, longTakeover, [&](const std::string& line) { log += line; }}).takeOver({}, {});
        VERIFY_CONTAINS(log, "synchronous_commit = local; this queue manager uses on");
        server_->sql("ALTER TABLE " + table("entries") +
                     " ADD seen text DEFAULT current_setting('synchronous_commit') ||"
                     " current_setting('idle_session_timeout')");
        store->commit(bypassingLog(putting({1})));
        QCOMPARE(server_->sql("SELECT seen FROM " + table("entries")), "on0");
    }

    void aNewerSchemaIsRefused() {
        inDatabase(url(), name_)();
        server_->sql("UPDATE " + table("format") + " SET version = 2");
        VERIFY_CONTAINS(refusalOf(url(), name_), "has format 2");
        VERIFY_REFUSED(runOrchard({"store", "check", url(), "--qmgr", name_}), 1, "has format 2");
    }

    void anOrdinaryUserNeedsOnlyItsSchemaAndMayUseAPasswordFile() {
        server_->sql("CREATE USER app PASSWORD 'se@c/ret'; CREATE SCHEMA orchard_" + name_ + " AUTHORIZATION app");
        VERIFY_CONTAINS(refusalOf(url("app:se%40c%2Fret", "postgres"), "other"), "permission denied");
        const test::TemporaryFolder folder;
        std::filesystem::permissions(folder.write("passwords", "*:*:*:app:se@c/ret\n"),
                                     std::filesystem::perms::owner_read);
        TestStore store(inDatabase(url("app", "postgres?passfile=" + folder.path("passwords")), name_));
        store->commit(putting({1}));
        QCOMPARE(store.survivors(), Ids{1});
    }

    void tlsCarriesLargeAndSmallBodies() {
        namespace fs = std::filesystem;
        const test::TemporaryFolder folder;
        const Certificate certificate(folder, "database", {});
        // The server may be another user, and wants a key of its own.
        const std::string data = server_->sql("SHOW data_directory");
        struct stat owner{};
        fs::copy(certificate.file, data + "/server.crt");
        fs::copy(certificate.keyFile, data + "/server.key");
        for (const std::string& file : {data + "/server.crt", data + "/server.key"}) {
            fs::permissions(file, fs::perms::owner_read);
            QVERIFY(::stat(data.c_str(), &owner) == 0 && ::chown(file.c_str(), owner.st_uid, owner.st_gid) == 0);
        }
        server_->set("ssl", "on");
        TestStore store(inDatabase(url() + "?sslmode=verify-full&sslrootcert=" + certificate.file, name_));
        store->commit(putting({1}, 20 * mebibyte));
        store->commit(putting(range(2, 50), 16000));
        QCOMPARE(store.survivors(), range(1, 50));
    }

    void aMistakeIsReportedWithoutThePassword_data() {
        QTest::addColumn<QString>("pattern");
        QTest::addColumn<QString>("cause");
        const auto add = [](const char* pattern, const char* cause) { QTest::newRow(pattern) << pattern << cause; };
        add("u:hunter2@HOST/postgres", "authentication failed");
        add("u@HOST/postgres?password=hunter2&sslpassword=hunter2", "authentication failed");
        add("u@HOST/postgres?pass%77ord=a@hunter2", "authentication failed");
        add("orchard:hunter2@HOST/absent", "does not exist");
        add("orchard:hunter2@HOST/postgres?sslmode=maybe", "sslmode");
        for (const char* malformed :
             {"u:hunter2%zz@HOST/postgres", "u:hunter2@[HOST/postgres", "u:a@hunter2@HOST/postgres",
              "u:1/hunter2@HOST/postgres", "u:hunter2/postgres", "HOST?password=hunter2@HOST",
              "u@HOST/postgres?password=a&hunter2", "u@HOST/postgres?sslpassword=hunter2%",
              "u@HOST/postgres?sslmode=disable?password=hunter2", "u@HOST/postgres&password=hunter2"}) {
            add(malformed, "malformed");
        }
    }
    void aMistakeIsReportedWithoutThePassword() {
        QFETCH(QString, pattern);
        QFETCH(const QString, cause);
        const std::string mistaken =
            "postgresql://" + pattern.replace("HOST", QString("127.0.0.1:%1").arg(server_->port())).toStdString();
        if (cause == "malformed") { // First without connecting, since a misread URL would name some other host.
            VERIFY_CONTAINS(errorOf([&] { store::describeDatabase(mistaken); }), "malformed");
        }
        std::string said;
        const auto note = [&](const std::string& line) { said += line + '\n'; };
        const auto noteWaiting = [&](const store::Waiting& waiting) { note(waiting.why); };
        const std::string error =
            errorOf([&] { store::Standby({mistaken, name_, longTakeover, note}).takeOver({}, noteWaiting); });
        VERIFY_CONTAINS(error, cause.toStdString());
        const test::Outcome check = runOrchard({"store", "check", mistaken});
        VERIFY_REFUSED(check, 1, cause.toStdString());
        said += error + check.err;
        QVERIFY2(!mentions(said, "hunter2"), said.c_str());
    }

    void damageIsReportedAndNeverDelivered() {
        TestStore store(inDatabase(url(), name_));
        store->commit(putting(range(1, 4)));
        store->commit(putting({5, 6}, mebibyte));
        store->commit(bypassingLog({core::Record{"kind", "key", "value"}}));
        server_->sql(fmt::format("UPDATE {0} SET bytes = set_byte(bytes, 9, 0) WHERE id = 2 OR id = 5 AND start > 0;"
                                 "DELETE FROM {0} WHERE id = 6 AND start = 262144;"
                                 "UPDATE {1} SET body = 1 WHERE sequence = 3; UPDATE {2} SET value = 'other'",
                                 table("bodies"), table("entries"), table("records")));
        for (const core::BodyId id : {2, 5, 6}) {
            QVERIFY_THROWS_EXCEPTION(core::DamagedBody, store->readBody(id));
        }
        const std::vector<core::SharedBytes> bodies = store->readBodies({4, 2, 1});
        QVERIFY(*bodies.at(0) == bodyOf(4) && !bodies.at(1) && *bodies.at(2) == bodyOf(1));
        const core::StoredEntries found = store->readEntries({1}, 3);
        QCOMPARE(found.entries.back().sequence, 4);
        VERIFY_CONTAINS(found.damage, "entry 3 of queue 1");
        const test::Outcome check = runOrchard({"store", "check", url(), "--qmgr", name_});
        VERIFY_REFUSED(check, 1, "problems found: 5");
        VERIFY_CONTAINS(errorOf([&] { store.reopen(); }), "a record of kind");
    }

    void whatIsSoonErasedNeverReachesTheTables() {
        TestStore store(inDatabase(url(), name_));
        store->commit(bypassingLog(putting({1, 2})));
        store->commit(putting(range(3, 100)));
        store->commit(erasing(range(2, 98)));
        const auto count = [&](const char* name) { return server_->sql("SELECT count(*) FROM " + table(name)); };
        QCOMPARE(count("bodies"), "2");
        const store::CheckReport report = store::checkDatabase(url(), name_);
        QVERIFY(report.problemCount == 0 && report.bodies == 3 && report.entries == 3);
        store.close();
        QCOMPARE(store::copyStore(url(), store.beside("copy"), name_).entries, 3);
        QCOMPARE(count("bodies"), "2");
        QCOMPARE(store.survivors(), Ids({1, 99, 100}));
        QCOMPARE(count("log"), "0");
    }

    void aDamagedLogIsRefused_data() {
        QTest::addColumn<QString>("damage");
        QTest::addRow("a byte") << "UPDATE %1 SET bytes = set_byte(bytes, 900, 0) WHERE start = 8000";
        QTest::addRow("the first part") << "DELETE FROM %1 WHERE start = 0";
        QTest::addRow("a middle part") << "DELETE FROM %1 WHERE start = 8000";
        QTest::addRow("the last part") << "DELETE FROM %1 WHERE start > 8000";
        QTest::addRow("a whole commit") << "DELETE FROM %1";
    }
    void aDamagedLogIsRefused() {
        QFETCH(QString, damage);
        TestStore store(inDatabase(url(), name_));
        store->commit(putting(range(1, 10)));
        store.close();
        server_->sql(damage.arg(table("log").c_str()).toStdString());
        VERIFY_REFUSED(runOrchard({"store", "check", url(), "--qmgr", name_}), 1, "the log of", "is damaged");
        VERIFY_CONTAINS(errorOf([&] { store.reopen(); }), "is damaged");
    }

    void aCommitIsOneRoundTripAndItsBodiesAreNotCompressed() {
        test::Proxy proxy(server_->port());
        const TestStore store(inDatabase(Postgres::urlOf({proxy.port()}) + "?sslmode=disable", name_));
        store->commit(bypassingLog(putting({1}, mebibyte)));
        proxy.startRecording();
        core::Batch batch = bypassingLog(putting(range(2, 101)));
        batch.insert(batch.end(), {core::Record{"a", "b", "c"}, core::change::EraseBody{1000}});
        store->commit(batch);
        std::map<int, std::string> sent;
        for (const test::Proxy::Packet& packet : proxy.recording()) {
            sent[packet.link] += packet.fromClient ? packet.bytes : "";
        }
        const std::string& commit =
            std::ranges::max_element(sent, {}, [](const auto& link) { return link.second.size(); })->second;
        QCOMPARE(QByteArray::fromStdString(commit).count(QByteArray("S\0\0\0\4", 5)), 1); // The protocol's Sync.
        QVERIFY(commit.size() < 100 * (2048 + 300));
        QCOMPARE(server_->sql("SELECT count(pg_column_compression(bytes)) FROM " + table("bodies")), "0");
    }

    // The plans are made while the statistics say that the tables are empty.
    void neitherWorkNorAStartReadsTheBacklog() {
        TestStore store(inDatabase(url(), name_));
        server_->sql(fmt::format("VACUUM ANALYZE {}, {}, {}", table("bodies"), table("entries"), table("records")));
        const auto work = [&](core::BodyId id) {
            store->commit(putting({id, id + 1}, 10));
            store->commit(
                {core::change::EraseEntry{1, id}, core::change::ReleaseBody{id}, core::Record{"a", "b", "c"}});
            store->readBodies({id + 1});
            store->readBody(id + 1);
            store->readEntries({1, id}, 2);
            store->readRecords("ledger", "", 2);
            store->readLooseBodies(0, 2);
            store->queuesWithEntries();
            store->commit(erasing({id + 1}));
        };
        work(1);
        core::Batch backlog = putting(range(10, 20000), 10);
        for (int number = 0; number < 20000; ++number) {
            backlog.emplace_back(core::Record{"ledger", std::to_string(number), ""});
        }
        store->commit(backlog);
        work(30000);
        store.close();
        inDatabase(url(), name_)()->queuesWithEntries();
        // A session reports its counts as it ends.
        const std::string where = " WHERE schemaname = 'orchard_" + name_ + "'";
        QVERIFY(test::waitUntil([&] {
            return server_->sql("SELECT count(*) FROM pg_stat_activity WHERE application_name = 'orchard'") == "0";
        }));
        const std::string rowsRead = server_->sql(
            "SELECT (SELECT sum(seq_tup_read) FROM pg_stat_user_tables" + where + " AND relname <> 'lease')" +
            " + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes" + where + ")");
        QVERIFY2(std::stoi(rowsRead) > 10 && std::stoi(rowsRead) < 1000, rowsRead.c_str());
    }

    void aCopyThereAndBackKeepsEverything() {
        TestStore folder;
        folder->commit(bypassingLog(putting(range(1, 3000))));
        folder->commit(bypassingLog(putting({4000}, 5 * mebibyte)));
        folder->commit(bypassingLog({core::Record{"a", "old", "1"}, core::Record{"a", "changed", "1"}}));
        folder->commit(erasing({5, 6}));
        folder->commit(putting({4001}, 0));
        folder->commit({core::change::EraseEntry{1, 7}, core::change::EraseRecord{"a", "old"},
                        core::Record{"a", "changed", "2"},
                        core::StoredEntry{2, 1, 8, 3, 4, 5, 6, 7, 8, 9, 10, "envelope", 11, 12}});
        // As after a crash, the latest commits are only in the log.
        const std::string crashed = folder.beside("crashed"), back = folder.beside("back");
        std::filesystem::copy(folder.folder(), crashed);
        folder.reopen();
        VERIFY_CONTAINS(errorOf([&] { store::copyStore(crashed, url()); }), "--qmgr");
        int reports = 0;
        const store::CopyReport report = store::copyStore(crashed, url(), name_, [&](const auto&) { ++reports; });
        QCOMPARE(report.entries, std::ssize(folder.entries));
        QVERIFY(reports > 3);
        {
            const TestStore database(inDatabase(url(), name_));
            QVERIFY(contentsOf(database) == contentsOf(folder));
            QCOMPARE(database->lastBody(), 4001);
        }
        store::copyStore(url(), back, name_);
        QVERIFY(contentsOf(TestStore([&] { return store::openStore(back); })) == contentsOf(folder));
        QCOMPARE(store::checkStore(back).problemCount, 0);
    }

    void aDumpCanBeRestored() {
        inDatabase(url(), name_)()->commit(putting({1, 2}));
        server_->sql("CREATE DATABASE restored");
        const test::Outcome dump = test::run({{"pg_dump", "--schema=orchard_" + name_, url()}});
        VERIFY_EXIT(dump, 0);
        VERIFY_EXIT(test::run({{"psql", "-Xq", "--set=ON_ERROR_STOP=1", url("orchard", "restored")}}, dump.out), 0);
        TestStore store(inDatabase(url("orchard", "restored"), name_));
        store->commit(erasing({1}));
        QCOMPARE(store.survivors(), Ids{2});
    }

    void aCopyIsAllOrNone() {
        TestStore folder;
        folder->commit(putting(range(1, 3000)));
        folder.close();
        store::copyStore(folder.folder(), url(), "whole");
        flipBit(folder.database(), readFile(folder.database()).find("<2900@500>"));
        VERIFY_CONTAINS(errorOf([&] { store::copyStore(folder.folder(), url(), name_); }), "body 2900");
        QVERIFY(!isStored());
        server_->sql("UPDATE orchard_whole.bodies SET checksum = 0 WHERE id = 2900");
        VERIFY_CONTAINS(errorOf([&] { store::copyStore(url(), folder.beside("back"), "whole"); }), "body 2900");
        QVERIFY(std::filesystem::is_empty(folder.beside("back")));
    }

    void nobodyTakesOverDuringACopy() {
        inDatabase(url(), name_)();
        const test::TemporaryFolder folder;
        std::string reason, locksThatGetItEvicted;
        store::copyStore(url(), folder.path(), name_, [&](const auto&) {
            locksThatGetItEvicted =
                server_->sql("SELECT count(*) FROM pg_locks WHERE mode = 'RowExclusiveLock' AND relation = '" +
                             table("head") + "'::regclass");
            std::stop_source stop;
            store::Standby({url(), name_}).takeOver(stop.get_token(), [&](const store::Waiting& waiting) {
                reason = waiting.why;
                stop.request_stop();
            });
        });
        VERIFY_CONTAINS(reason, "is locked");
        QCOMPARE(locksThatGetItEvicted, "0");
    }

    void theCommandsMoveAQueueManager() {
        server_->sql("CREATE DATABASE moving");
        const std::string database = url("orchard:hunter2", "moving"), shown = url("orchard", "moving");
        VERIFY_REFUSED(runOrchard({"store", "check", database}), 1, shown + " holds no queue manager");
        test::BrokerProcess broker;
        const std::string folder = broker.dataFolder();
        broker.runMqsc("DEFINE QLOCAL(ORDERS)");
        VERIFY_EXIT(test::run(broker.client({"send", "queue:///ORDERS", "hello"})), 0);
        VERIFY_REFUSED(runOrchard({"store", "copy", folder, database}), 1, "is in use by process");
        broker.stop();
        VERIFY_REFUSED(runOrchard({"store", "copy", folder, database, "--qmgr", "QM2"}), 1, "QM1, not QM2");
        const test::Outcome copied = runOrchard({"store", "copy", folder, database});
        VERIFY_CONTAINS(copied.out, "copied QM1 from " + folder + " to " + shown + ": 1 queued messages");
        QCOMPARE(copied.err, "");
        VERIFY_CONTAINS(runOrchard({"store", "check", database}).out, "QM1 in " + shown + " is intact: 1 queued");
        VERIFY_REFUSED(runOrchard({"store", "copy", folder, database}), 1, "exists already");
        VERIFY_REFUSED(runOrchard({"store", "copy", database, folder}), 1, "not an empty folder");

        std::filesystem::remove_all(folder);
        {
            const auto owner = inDatabase(database, "QM1")();
            VERIFY_REFUSED(runOrchard({"store", "copy", database, folder}), 1, "is being served by process");
            VERIFY_EXIT(runOrchard({"store", "check", database}), 0);
        }
        inDatabase(database, "QM2")();
        VERIFY_REFUSED(runOrchard({"store", "copy", database, folder}), 1, "holds QM1, QM2; choose with --qmgr");
        VERIFY_REFUSED(runOrchard({"store", "check", database, "--qmgr", "QM3"}), 1, "but no QM3");
        // `script` gives it a terminal.
        const test::Outcome back =
            test::run({{"script", "-qec", "\"$ORCHARD\" store copy \"$FROM\" \"$TO\" --qmgr QM1", "/dev/null"},
                       {{"ORCHARD", test::orchardCommand({}).arguments.front()},
                        {"FROM", database},
                        {"TO", folder},
                        {"SHELL", "/bin/sh"}}});
        VERIFY_EXIT(back, 0);
        VERIFY_CONTAINS(back.out, "copying QM1: 100%");
        broker.restart();
        VERIFY_PRINTS(test::run(broker.client({"receive", "queue:///ORDERS", "--count", "1"})), "hello\n");
    }

    void whatIsOnlyForOneKindOfStoreSaysSo() {
        const test::TemporaryFolder folder;
        VERIFY_REFUSED(runOrchard({"store", "backup", url(), folder.path()}), 2, "pg_dump");
        VERIFY_REFUSED(runOrchard({"store", "backup", folder.path(), url()}), 2, "store copy");
        VERIFY_REFUSED(runOrchard({"store", "salvage", url(), folder.path()}), 2, "replica");
        VERIFY_REFUSED(runOrchard({"store", "check", url(), "--max-log-growth", "1GiB"}), 2, "for a data folder");
        VERIFY_REFUSED(runOrchard({"store", "check", folder.path(), "--qmgr", "QM1"}), 2, "for a database");
        const test::Outcome mistyped = runOrchard({"store", "check", "postgre://u:hunter2@127.0.0.1/db"});
        VERIFY_REFUSED(mistyped, 2, "must begin with postgresql://");
        QVERIFY(!mentions(mistyped.err, "hunter2"));
    }
};

QTEST_GUILESS_MAIN(DatabaseTest)
#include "database_test.moc"
