#include "shared.hpp"

#include <api/guarded.hpp>
#include <support/checks.hpp>
#include <support/proxy.hpp>

#include <future>
#include <list>

#include <unistd.h>

using namespace orchard;
using namespace orchard::faults;
using namespace std::chrono_literals;
using test::Postgres;
using test::Proxy;
using test::waitUntil;

namespace {

/// Work on another thread. A failed check leaves it behind and does not wait, so it must own what it uses.
class Background {
public:
    explicit Background(std::function<void()> work) {
        std::packaged_task<void()> task(std::move(work));
        outcome_ = task.get_future();
        std::thread(std::move(task)).detach();
    }

    bool hasEnded() const { return outcome_.wait_for(0s) == std::future_status::ready; }
    /// Throws what the work threw.
    void finish() {
        if (outcome_.wait_for(test::patience) != std::future_status::ready) {
            throw std::runtime_error("it does not end");
        }
        outcome_.get();
    }

private:
    std::future<void> outcome_;
};

/// What one process has of a queue manager.
class Contender {
public:
    Contender(const std::string& url, const std::string& name, std::chrono::milliseconds takeoverAfter = longTakeover)
        : standby_({url, name, takeoverAfter}) {}

    void standBy() {
        *reason_.lock() = "";
        std::packaged_task<std::unique_ptr<core::Store>(std::stop_token)> task([this](std::stop_token stop) {
            return standby_.takeOver(std::move(stop), [this](const store::Waiting& now) { *reason_.lock() = now.why; });
        });
        outcome_ = task.get_future();
        thread_ = std::jthread(std::move(task));
    }
    [[nodiscard]] bool waitsBecause(const std::string& words) const {
        return waitUntil([&] { return mentions(*reason_.lock(), words); });
    }
    bool isWaiting() const { return outcome_.wait_for(0s) != std::future_status::ready; }
    void stop() { thread_.request_stop(); }
    /// False if it was stopped, or time ran out. Throws what takeOver() threw.
    [[nodiscard]] bool becomesOwner() {
        store_ = outcome_.wait_for(test::patience) == std::future_status::ready ? outcome_.get() : nullptr;
        return store_ != nullptr;
    }
    [[nodiscard]] bool takesOver() {
        close();
        standBy();
        return becomesOwner();
    }
    void close() { store_.reset(); }

    core::Store* operator->() const { return store_.get(); }
    Background committing(core::Batch batch) const {
        return Background([store = store_, batch = std::move(batch)] { store->commit(batch); });
    }
    Background checkingOwnership() const {
        return Background([store = store_] { store->checkOwnership(); });
    }
    /// Why it ceases to be the owner.
    std::string end() const {
        std::string error;
        std::ignore = waitUntil([&] { return !(error = errorOf([&] { store_->checkOwnership(); })).empty(); });
        return error;
    }
    Ids messages() const {
        Ids ids;
        for (const core::StoredEntry& entry : allEntries(*store_)) {
            ids.insert(*store_->readBody(entry.body) == bodyOf(entry.body, entry.size) ? entry.body : 0);
        }
        return ids;
    }

private:
    store::Standby standby_;
    std::shared_ptr<core::Store> store_;
    api::Guarded<std::string> reason_;
    std::future<std::unique_ptr<core::Store>> outcome_;
    std::jthread thread_;
};

bool comesTrue(const Postgres& server, const std::string& condition) {
    return waitUntil([&] { return server.sql("SELECT " + condition) == "t"; });
}

std::string waitingForReplica(const std::string& words) {
    return "pg_stat_activity WHERE wait_event = 'SyncRep' AND query LIKE '%" + words + "%'";
}

} // namespace

class OwnershipTest : public QObject {
    Q_OBJECT

    std::string table(const std::string& name) const { return "orchard_" + name_ + "." + name; }
    std::int64_t number(const std::string& column, const std::string& name) const {
        return std::stoll(server_->sql("SELECT " + column + " FROM " + table(name)));
    }
    bool renews(int times) const {
        const std::int64_t enough = number("renewals", "lease") + times;
        return waitUntil([&] { return number("renewals", "lease") >= enough; });
    }

    /// For the tests that leave it running. Each has a queue manager of its own.
    std::optional<Postgres> server_;
    std::string name_;
    int count_ = 0;

private slots:
    void initTestCase() {
        SKIP_WITHOUT_POSTGRES();
        server_.emplace();
    }
    void init() { name_ = "qm" + std::to_string(++count_); }

    void aStandbyWaitsUntilItIsStoppedOrTheOwnerHandsOver() {
        Contender owner(server_->url(), name_), standby(server_->url(), name_), stopped(server_->url(), name_);
        QVERIFY(owner.takesOver());
        owner->commit(putting({1}));
        standby.standBy();
        stopped.standBy();
        QVERIFY(standby.waitsBecause("is owned by process " + std::to_string(::getpid())));
        QVERIFY(renews(8));
        QVERIFY(standby.isWaiting());
        stopped.stop();
        QVERIFY(!stopped.becomesOwner());
        owner.close();
        QVERIFY(standby.becomesOwner());
        QCOMPARE(standby.messages(), Ids{1});
        standby.close();
        QCOMPARE(number("milliseconds", "lease"), 0);
    }

    void ofManyThatStartTogetherOneOwns() {
        std::list<Contender> all;
        for (int i = 0; i < 5; ++i) {
            all.emplace_back(server_->url(), name_).standBy();
        }
        QVERIFY(waitUntil([&] { return std::ranges::count_if(all, &Contender::isWaiting) < 5; }));
        QVERIFY(renews(3));
        QCOMPARE(std::ranges::count_if(all, &Contender::isWaiting), 4);
    }

    void queueManagersShareADatabase() {
        Contender first(server_->url(), "Q.m/1%"), second(server_->url(), "Q.M/1%");
        QVERIFY(first.takesOver() && second.takesOver());
        first->commit(putting({1, 2}));
        second->commit(putting({2, 3}));
        first->commit(erasing({2}));
        QCOMPARE(first.messages(), Ids{1});
        QCOMPARE(second.messages(), (Ids{2, 3}));
    }

    // To the database this is a kill. The owner lives on, and must not believe in its lease.
    void anOwnerWhoseSessionsEndIsReplacedWithoutTheLongWait() {
        Proxy proxy(server_->port());
        Contender owner(Postgres::urlOf({proxy.port()}), name_), standby(server_->url(), name_);
        QVERIFY(owner.takesOver());
        owner->commit(putting({1}));
        standby.standBy();
        proxy.setRefusing(true);
        proxy.cut();
        QVERIFY(standby.becomesOwner());
        Background check = owner.checkingOwnership();
        standby->commit(erasing({1}));
        QVERIFY(renews(1));
        proxy.setRefusing(false);
        QVERIFY_THROWS_EXCEPTION(core::OwnershipLost, check.finish());
        QVERIFY_THROWS_EXCEPTION(core::OwnershipLost, owner->readBody(1));
        QVERIFY_THROWS_EXCEPTION(core::OwnershipLost, owner->commit(putting({2})));
        standby.close();
        QVERIFY(owner.takesOver());
        QCOMPARE(owner.messages(), Ids{});
    }

    void anOwnerThatHangsWithinACommitIsReplaced() {
        Proxy proxy(server_->port());
        Contender owner(Postgres::urlOf({proxy.port()}), name_), standby(server_->url(), name_, 1500ms);
        QVERIFY(owner.takesOver());
        owner->commit(putting({1}));
        proxy.stallAfter(300000, Proxy::Way::ToBroker);
        Background commit = owner.committing(putting(range(2, 300)));
        QVERIFY(comesTrue(*server_, "count(*) > 0 FROM pg_locks WHERE mode = 'RowExclusiveLock' AND relation = '" +
                                        table("log") + "'::regclass"));
        proxy.setRefusing(true);
        proxy.stall();
        standby.standBy();
        QVERIFY(standby.becomesOwner());
        proxy.setRefusing(false);
        proxy.resume();
        QVERIFY_THROWS_EXCEPTION(core::OwnershipLost, commit.finish());
        QCOMPARE(standby.messages(), Ids{1});
    }

    void theFenceHoldsThoughTheLeaseSeemsGood() {
        Contender owner(server_->url(), name_);
        QVERIFY(owner.takesOver());
        owner->commit(putting({1}));
        server_->sql("UPDATE " + table("head") + " SET owner = 7, began = number + 1");
        QVERIFY_THROWS_EXCEPTION(core::OwnershipLost, owner->commit(putting({2})));
        QCOMPARE(number("count(*)", "log"), 1);
    }

    void anOwnerOnADeadLinkGivesUp() {
        Proxy proxy(server_->port());
        Contender owner(Postgres::urlOf({proxy.port()}), name_, 2s);
        QVERIFY(owner.takesOver());
        proxy.setRefusing(true);
        proxy.stall();
        QVERIFY_THROWS_EXCEPTION(core::OwnershipLost, owner.committing(putting({1})).finish());
        QVERIFY_THROWS_EXCEPTION(core::OwnershipLost, owner->checkOwnership());
        owner.close();
        owner.standBy();
        QVERIFY(owner.waitsBecause("cannot connect"));
        proxy.setRefusing(false);
        QVERIFY(owner.becomesOwner());
    }

    void anInterruptedCommitTakesEffectOnce_data() {
        QTest::addColumn<bool>("arrives");
        QTest::newRow("the request is lost") << false;
        QTest::newRow("the answer is lost") << true;
    }
    void anInterruptedCommitTakesEffectOnce() {
        QFETCH(const bool, arrives);
        Proxy proxy(server_->port());
        Contender owner(Postgres::urlOf({proxy.port()}), name_);
        QVERIFY(owner.takesOver());
        owner->commit(putting({1}));
        const std::int64_t before = number("number", "head");
        const Proxy::Way way = arrives ? Proxy::Way::ToClient : Proxy::Way::ToBroker;
        proxy.stall(way);
        Background commit = owner.committing(putting({2}));
        QVERIFY(waitUntil([&] { return arrives ? number("number", "head") > before : proxy.heldBack(way) > 2048; }));
        proxy.cut();
        commit.finish();
        QCOMPARE(number("number", "head"), before + 1);
        owner->commit(putting({3}));
        QCOMPARE(owner.messages(), range(1, 3));
    }

    void theOwnerOutlastsARestartOfTheDatabase() {
        Postgres server;
        Proxy proxy(server.port());
        Contender owner(Postgres::urlOf({proxy.port()}), name_), standby(server.url(), name_);
        QVERIFY(owner.takesOver());
        owner->commit(putting({1}));
        standby.standBy();
        QVERIFY(standby.waitsBecause("is owned"));
        proxy.setRefusing(true);
        server.kill();
        Background commit = owner.committing(putting({2}));
        QVERIFY(standby.waitsBecause("cannot connect"));
        server.start();
        // Another queue manager's renewals measure out more than a lease, in which the owner has no session.
        Contender clock(server.url(), "clock");
        QVERIFY(clock.takesOver());
        QVERIFY(comesTrue(server, "renewals > 8 FROM orchard_clock.lease"));
        proxy.setRefusing(false);
        commit.finish();
        QVERIFY(standby.isWaiting());
        QCOMPARE(owner.messages(), (Ids{1, 2}));
    }

    void aHostThatHangsUpIsPassedAndTheOneThatAnsweredComesFirst() {
        Proxy first(server_->port()), second(server_->port());
        first.setRefusing(true);
        Contender owner(Postgres::urlOf({first.port(), second.port()}), name_);
        QVERIFY(owner.takesOver());
        first.setRefusing(false);
        owner->commit(putting({1}));
        QCOMPARE(owner.messages(), Ids{1});
        QCOMPARE(first.bytes(Proxy::Way::ToClient), 0U);

        second.setRefusing(true);
        second.cut();
        owner.committing(putting({2})).finish();
        QCOMPARE(owner.messages(), (Ids{1, 2}));
    }

    void aCommitThatIsVisibleStillWaitsForTheReplica_data() {
        QTest::addColumn<QByteArray>("function");
        QTest::newRow("cancelled") << QByteArray("pg_cancel_backend");
        QTest::newRow("terminated") << QByteArray("pg_terminate_backend");
    }
    void aCommitThatIsVisibleStillWaitsForTheReplica() {
        QFETCH(const QByteArray, function);
        Postgres primary;
        Postgres replica(primary, Postgres::Replication::Synchronous);
        Contender owner(Postgres::urlOf({replica.port(), primary.port()}), name_);
        QVERIFY(owner.takesOver());
        replica.kill();
        Background commit = owner.committing(putting({1}));
        QVERIFY(comesTrue(primary, function.toStdString() + "(pid) FROM " + waitingForReplica("INTO log")));
        QVERIFY(comesTrue(primary, "count(*) = 1 FROM " + table("log")));
        QVERIFY(comesTrue(primary, "count(*) = 1 FROM " + waitingForReplica("head")));
        QVERIFY(!commit.hasEnded());
        replica.start();
        commit.finish();
        primary.kill();
        replica.promote();
        QCOMPARE(owner.messages(), Ids{1});
    }

    void workGoesOnWhenTheSynchronousReplicaIsPromoted() {
        Postgres primary;
        Postgres replica(primary, Postgres::Replication::Synchronous);
        const std::string url = Postgres::urlOf({primary.port(), replica.port()});
        Contender owner(url, name_), standby(url, name_);
        QVERIFY(owner.takesOver());
        standby.standBy();
        for (core::BodyId id = 1; id <= 50; ++id) {
            owner->commit(putting({id}));
        }
        Background commit = owner.committing(putting(range(51, 500)));
        primary.kill();
        replica.promote();
        commit.finish();
        owner->commit(erasing({1}));
        QCOMPARE(owner.messages(), range(2, 500));
        QVERIFY(standby.isWaiting());
        owner.close();
        QVERIFY(standby.becomesOwner());
    }

    void aDatabaseThatHasGoneBackInTimeStopsAllWhoKnow_data() {
        QTest::addColumn<bool>("isOvertaken");
        QTest::newRow("as it was") << false;
        QTest::newRow("after a newcomer has gone further") << true;
    }
    void aDatabaseThatHasGoneBackInTimeStopsAllWhoKnow() {
        QFETCH(const bool, isOvertaken);
        Postgres primary;
        Postgres replica(primary, Postgres::Replication::Asynchronous);
        Proxy proxy(replica.port());
        proxy.setRefusing(true);
        const std::string url = Postgres::urlOf({primary.port(), proxy.port()});
        Contender owner(url, name_), standby(url, name_), newcomer(replica.url(), name_, 1s);
        QVERIFY(owner.takesOver());
        owner->commit(putting({1}));
        QVERIFY(comesTrue(replica, "to_regclass('" + table("head") + "') IS NOT NULL"));
        replica.stop();
        for (core::BodyId id = 2; id < 20; ++id) {
            owner->commit(putting({id}));
        }
        standby.standBy();
        QVERIFY(standby.waitsBecause("is owned"));
        primary.kill();
        replica.start();
        replica.promote();
        if (isOvertaken) {
            QVERIFY(newcomer.takesOver());
            replica.sql("UPDATE " + table("head") + " SET number = number + 100");
        }
        proxy.setRefusing(false);
        VERIFY_CONTAINS(owner.end(), "has gone back in time");
        VERIFY_CONTAINS(errorOf([&] { owner->commit(putting({20})); }), "has gone back in time");
        VERIFY_CONTAINS(errorOf([&] { std::ignore = owner.takesOver(); }), "has gone back in time");
        VERIFY_CONTAINS(errorOf([&] { std::ignore = standby.becomesOwner(); }), "has gone back in time");
    }

    void aStandbyLeavesAStoreThatHasBeenUpgradedMeanwhile() {
        Contender owner(server_->url(), name_), standby(server_->url(), name_);
        QVERIFY(owner.takesOver());
        standby.standBy();
        QVERIFY(standby.waitsBecause("is owned"));
        server_->sql("UPDATE " + table("format") + " SET version = 2");
        owner.close();
        VERIFY_CONTAINS(errorOf([&] { std::ignore = standby.becomesOwner(); }), "has format 2");
    }

    void aStoreThatHasVanishedIsNotMadeAnew() {
        Contender owner(server_->url(), name_);
        QVERIFY(owner.takesOver());
        owner.close();
        server_->sql("DROP SCHEMA orchard_" + name_ + " CASCADE");
        VERIFY_CONTAINS(errorOf([&] { std::ignore = owner.takesOver(); }), "has gone back in time");
    }
};

QTEST_GUILESS_MAIN(OwnershipTest)
#include "ownership_test.moc"
