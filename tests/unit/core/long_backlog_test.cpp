// What paging and large units of work cost, counted in reads, changes and bytes.

#include "driven_core.hpp"

#include <QTest>

namespace orchard::test {
namespace {

using core::Consumer;

/// Leaves queues 3 MiB, which is room for about 18,000 entries.
constexpr std::size_t smallBudget = (35 << 20) / 7 * 8;
constexpr std::size_t mostChangesInATurn = 3 * core::TurnSteps::full;

struct Site {
    explicit Site(std::size_t budget = smallBudget) : driven(budget) {
        driven.defineQueue("Q");
        driven.defineQueue("OTHER");
        core::Definition manager = driven.manager().objects().queueManager();
        manager.set(core::Attr::MAXUMSGS, 1'000'000);
        driven.manager().objectCommands().define({.isSystem = true}, manager, true);
        driven.await(driven.manager().journal().latest());
        session = driven.connect();
    }

    /// The messages are numbered from 1, and have their number as MsgId.
    void put(int count, wire::Descriptor model = {.priority = 0, .persistence = wire::persistence::yes},
             std::int32_t options = 0, const char* name = "Q") {
        core::Handle& handle = driven.open(*session, {{.name = name}}, wire::openOption::output);
        for (; count > 0; --count) {
            wire::Descriptor descriptor = model;
            descriptor.messageId = wire::Id::from(std::to_string(++last));
            session->put(handle, descriptor, {.options = options}, std::to_string(last));
            if (count % 100 == 1) {
                turn();
            }
        }
    }
    void putInWork(int count, const char* name = "Q") {
        put(count, {.priority = 0, .persistence = wire::persistence::yes}, wire::putOption::syncpoint, name);
    }

    void alter(core::ObjectKind kind, const char* name, core::Attr attribute, const std::string& value) {
        core::Definition definition = *driven.manager().objects().find(kind, name);
        definition.set(attribute, value);
        driven.manager().objectCommands().define({.isSystem = true}, definition, true);
    }
    /// Rolls each of the next messages back by itself, which counts as its failure.
    void fail(Consumer& consumer, int count) {
        for (; count > 0; --count) {
            take(consumer, true);
            session->rollBack();
            if (count % 100 == 1) {
                turn();
            }
        }
    }

    void turn() { mostChanges = std::max(mostChanges, driven.turn()); }
    void crash() {
        session.reset();
        driven.crash();
        session = driven.connect();
    }
    core::Queue& queue(const char* name = "Q") { return *driven.manager().queues().find(name); }
    Consumer& open(const char* name = "Q") {
        Consumer& consumer = *driven.open(*session, {{.name = name}}, wire::openOption::inputShared).consumer;
        consumer.setBackOff({.first = 0});
        return consumer;
    }

    /// The number of the next message, or 0.
    int take(Consumer& consumer, bool intoWork = false) {
        for (;; turn()) {
            const std::optional<Consumer::Position> found = consumer.next(Consumer::Reads::Background);
            if (found && consumer.seeker().pageIn(*found)) {
                const int number = std::stoi(std::string(consumer.render(*found, core::PropertyForm::AsPut).rest));
                flagged += (*found)->second.backouts > 0 ? 1 : 0;
                const core::BatchNumber batch = intoWork ? consumer.takeIntoWork(*found) : consumer.takeForGood(*found);
                driven.await(intoWork ? batch : core::nothingToSync);
                return number;
            }
            if (!consumer.seeker().isPending()) {
                return 0;
            }
        }
    }
    /// Whether just these come, in order.
    bool drains(int first, int final, const char* name = "Q") {
        Consumer& consumer = open(name);
        for (; first <= final; ++first) {
            if (take(consumer) != first) {
                return false;
            }
        }
        return take(consumer) == 0;
    }

    DrivenCore driven;
    std::unique_ptr<core::Session> session;
    int last = 0;
    int flagged = 0;
    std::size_t mostChanges = 0;
};

} // namespace

class LongBacklogTest : public QObject {
    Q_OBJECT

private slots:
    void aBacklogOutgrowsMemory_data() {
        QTest::addColumn<int>("persistence");
        QTest::newRow("persistent") << int{wire::persistence::yes};
        QTest::newRow("non-persistent") << int{wire::persistence::no};
    }
    void aBacklogOutgrowsMemory() {
        QFETCH(int, persistence);
        Site site;
        site.put(40'000, {.priority = 0, .persistence = persistence});
        QVERIFY(site.queue().pagedCount() > 37'000);
        QVERIFY(site.drains(1, 40'000));
        QCOMPARE(site.driven.blockingReads(), 0);
        site.driven.settle();
        QCOMPARE(site.driven.storedEntries() + site.driven.store().bodyCount(), 0U);
    }

    void manyShortQueuesOutgrowMemory() {
        Site site;
        for (int queue = 0; queue < 60; ++queue) {
            site.driven.defineQueue("S" + std::to_string(queue));
            site.put(500, {.priority = 0}, 0, ("S" + std::to_string(queue)).c_str());
        }
        QVERIFY(site.drains(1, 500, "S0"));
        QVERIFY(site.drains(29'501, 30'000, "S59"));
    }

    void aPublisherPaysForSpillingOnceMemoryFillsFasterThanPagingFreesIt() {
        Site site;
        site.put(1000, {.priority = 0});
        Consumer& consumer = site.open();
        while (site.queue().residentCount() > 100) {
            site.take(consumer);
        }
        site.driven.settle();
        const std::size_t before = site.driven.storedEntries();
        site.put(1, {.priority = 0});
        QCOMPARE(site.driven.storedEntries(), before);
        const core::MemoryShare others(site.driven.manager().env().memory, 2500 << 10);
        site.put(1, {.priority = 0});
        QCOMPARE(site.driven.storedEntries(), before + 1);
    }

    void theBacklogThatFillsTheDiskIsRefusedFirstAndNamed() {
        Site site;
        const core::Shortage& shortage = site.driven.manager().router().shortage();
        site.put(36'000);
        site.driven.store().freeBytes = 2 << 20;
        site.put(1);
        QCOMPARE(shortage.describe(true), "");
        site.driven.store().freeBytes = 1 << 20;
        QVERIFY_THROWS_EXCEPTION(core::Refusal, site.put(1));
        QCOMPARE(shortage.describe(true), "the disk is short: queue Q takes about 16 MiB");
        site.put(100, {.priority = 0, .persistence = wire::persistence::yes}, 0, "OTHER");
        QVERIFY(site.drains(1, 36'001));
        QCOMPARE(shortage.describe(true), "");
        QCOMPARE(site.queue().diskBytes(), 0);
    }

    void messagesRestAndComeBackOnAPagedQueue_data() { aBacklogOutgrowsMemory_data(); }
    void messagesRestAndComeBackOnAPagedQueue() {
        QFETCH(int, persistence);
        Site site;
        site.put(5000, {.priority = 0, .persistence = persistence});
        Consumer& consumer = site.open();
        consumer.setBackOff({.first = 60'000});
        site.fail(consumer, 2000);
        QCOMPARE(site.queue().restingCount(), 2000U);
        QVERIFY(site.queue().pagedCount() > 0);
        QCOMPARE(site.take(consumer), 2001);
        site.driven.pass(60'000);
        site.driven.settle();
        QVERIFY(site.queue().pagedCount() > 3500); // Some of those that have rested, too.
        for (int number = 1; number <= 1000; ++number) {
            QCOMPARE(site.take(consumer), number);
        }
        QCOMPARE(site.flagged, 1000);
        if (persistence == wire::persistence::yes) {
            site.turn();
            site.crash();
        }
        Consumer& next = site.open();
        for (int number = 1001; number <= 2000; ++number) {
            QCOMPARE(site.take(next), number);
        }
        QCOMPARE(site.flagged, 2000);
        QVERIFY(site.drains(2002, 5000));
    }

    void messagesAreSetAsideOnAPagedQueueAndReplayed_data() {
        QTest::addColumn<bool>("isDeadLetterQueue");
        QTest::addColumn<int>("persistence");
        for (const int persistence : {wire::persistence::no, wire::persistence::yes}) {
            QTest::addRow("BOQNAME, persistence %d", persistence) << false << persistence;
            QTest::addRow("DEADQ, persistence %d", persistence) << true << persistence;
        }
    }
    void messagesAreSetAsideOnAPagedQueueAndReplayed() {
        QFETCH(bool, isDeadLetterQueue);
        QFETCH(int, persistence);
        using enum core::ObjectKind;
        Site site;
        site.alter(LocalQueue, "Q", core::Attr::BOTHRESH, "1");
        site.alter(isDeadLetterQueue ? QueueManager : LocalQueue, isDeadLetterQueue ? "QM1" : "Q",
                   isDeadLetterQueue ? core::Attr::DEADQ : core::Attr::BOQNAME, "OTHER");
        site.put(3000, {.priority = 0, .persistence = persistence});
        QVERIFY(site.queue().pagedCount() > 1000);
        site.fail(site.open(), 3000);
        site.driven.settle();
        QCOMPARE(site.queue().status().depth, 0U);
        QVERIFY(site.queue("OTHER").pagedCount() > 1000);
        if (persistence == wire::persistence::yes) {
            site.crash();
        }
        const auto replay =
            site.driven.manager().messageCommands().replay({.isSystem = true}, "OTHER", {}, core::Pace::InSlices);
        site.driven.settle();
        QCOMPARE(replay->sent, 3000U);
        QVERIFY(site.drains(1, 3000));
        site.driven.settle();
        QCOMPARE(site.driven.storedEntries() + site.driven.store().bodyCount(), 0U);
    }

    void aTemporaryQueuePagesAndLeavesNothingBehind_data() {
        QTest::addColumn<bool>("crashes");
        QTest::newRow("deleted") << false;
        QTest::newRow("after a crash") << true;
    }
    void aTemporaryQueuePagesAndLeavesNothingBehind() {
        QFETCH(bool, crashes);
        Site site;
        const std::size_t before = site.driven.manager().env().memory.taken();
        site.driven.manager().queues().createDynamic(site.queue().definition(), "TEMP", true);
        // As a JMS client sends them, which is persistent unless it is told otherwise.
        for (const int persistence : {wire::persistence::yes, wire::persistence::no, wire::persistence::yes}) {
            site.put(2100, {.format = wire::format::rfh2, .priority = 0, .persistence = persistence}, 0, "TEMP");
        }
        QVERIFY(site.queue("TEMP").pagedCount() > 5000);
        Consumer& consumer = site.open("TEMP");
        for (int number = 1; number <= 4500; ++number) {
            QCOMPARE(site.take(consumer), number);
        }
        site.turn();
        site.session.reset();
        crashes ? site.crash() : site.driven.manager().queues().discard(site.queue("TEMP"));
        site.driven.settle();
        QCOMPARE(site.driven.storedEntries() + site.driven.store().bodyCount(), 0U);
        QCOMPARE(site.driven.storedRecords(core::record::erasing) + site.driven.storedRecords(core::record::page), 0U);
        QVERIFY(site.driven.manager().env().memory.taken() < before + 4096);
    }

    void aPagedQueueIsMovedAndDrainedOnANearlyFullDisk_data() { aBacklogOutgrowsMemory_data(); }
    void aPagedQueueIsMovedAndDrainedOnANearlyFullDisk() {
        QFETCH(int, persistence);
        Site site;
        site.put(20'000, {.priority = 0, .persistence = persistence});
        site.driven.settle();
        const std::size_t rows = site.driven.storedEntries();
        site.driven.store().freeBytes = -1;
        const auto move =
            site.driven.manager().messageCommands().move({.isSystem = true}, "Q", "OTHER", {}, core::Pace::InSlices);
        for (int turns = 0; !move->hasEnded; ++turns, site.turn()) {
            QVERIFY(turns < 1000 && !site.driven.manager().env().memory.isShort());
            QVERIFY(site.driven.storedEntries() <= rows);
        }
        QVERIFY(site.drains(1, 20'000, "OTHER"));
        site.driven.settle();
        QCOMPARE(site.driven.storedEntries() + site.driven.store().bodyCount(), 0U);
    }

    void aQueueThatCannotSpillIsRefusedAndPagesOnceTheDiskHasRoom() {
        Site site;
        site.put(2000, {.priority = 0});
        site.driven.settle();
        const std::size_t rows = site.driven.storedEntries();
        site.driven.store().freeBytes = -1;
        QVERIFY_THROWS_EXCEPTION(core::Refusal, site.put(30'000, {.priority = 0}));
        const int taken = --site.last;
        QCOMPARE(site.driven.storedEntries(), rows);
        site.driven.store().freeBytes = 1 << 30;
        site.driven.pass(2000);
        site.driven.settle();
        site.put(1, {.priority = 0});
        site.driven.settle();
        QVERIFY(site.queue().residentCount() < 2000);
        QVERIFY(site.drains(1, taken + 1));
    }

    void unreadableEntriesAreLoggedWithoutAFalseWarning() {
        Site site;
        site.put(3000);
        site.driven.store().commit({core::change::EraseEntry{site.queue().id(), 2000}});
        site.driven.log.clear();
        QVERIFY(!site.drains(1, 3000));
        QCOMPARE(site.driven.log,
                 "1 messages of queue Q cannot be read, and are left out: their entries are missing\n");
    }

    void aStartReadsNoPagedEntry() {
        Site site;
        site.put(20'000);
        site.put(5'000, {.priority = 0, .persistence = wire::persistence::no});
        site.driven.settle();
        site.crash();
        QCOMPARE(site.queue().status().depth, 20'000U);
        QVERIFY(site.driven.store().entriesRead < 2'000);
        QVERIFY(site.drains(1, 20'000));
        QCOMPARE(site.flagged, 0);
        site.driven.settle();
        QCOMPARE(site.driven.storedEntries() + site.driven.store().bodyCount(), 0U);
    }

    void entriesOfFormat1KeepTheirOrderWhenMsgdlvsqChanges() {
        Site site;
        site.put(3000, {.priority = 5, .persistence = wire::persistence::yes});
        core::Batch older;
        for (core::StoredEntry entry : site.driven.store().readEntries({site.queue().id()}, SIZE_MAX).entries) {
            entry.rank = entry.messageKey = 0;
            older.emplace_back(entry);
        }
        for (const core::Record& page : site.driven.store().readRecords(core::record::page.name, {}, SIZE_MAX)) {
            older.emplace_back(core::change::EraseRecord{page.kind, page.key});
        }
        site.driven.store().commit(older);
        site.crash();
        QVERIFY(site.queue().pagedCount() > 2000);
        core::Definition inOrder = site.queue().definition();
        inOrder.set(core::Attr::MSGDLVSQ, "FIFO");
        site.driven.manager().objectCommands().define({.isSystem = true}, inOrder, true);
        site.driven.settle();
        Consumer& consumer = site.open();
        consumer.seeker().setFilter({.wishes = {.messageId = wire::Id::from("3000")}});
        QCOMPARE(site.take(consumer), 3000);
        QVERIFY(site.drains(1, 2999));
    }

    void aGetByIdReadsOnePageAndOneBody() {
        Site site;
        site.put(20'000);
        site.crash();
        Consumer& consumer = site.open();
        // Pages learn their ids when they are first read.
        consumer.seeker().setFilter({.wishes = {.messageId = wire::Id::from("absent")}});
        QCOMPARE(site.take(consumer), 0);
        site.driven.pass(10'000);
        site.put(600);
        site.driven.settle();
        const std::size_t before = site.driven.store().entriesRead;
        consumer.seeker().setFilter({core::compileSelector("JMSMessageID = 'ID:" + wire::toHex("12345", false) + "'")});
        QCOMPARE(site.take(consumer), 12'345);
        QCOMPARE(site.take(consumer), 0);
        QCOMPARE(site.driven.store().entriesRead - before, std::size_t{core::blockSize});
        QCOMPARE(site.driven.store().bodiesRead, 1U);
    }

    void pagedMessagesGoInSlices_data() {
        QTest::addColumn<bool>("expires");
        QTest::newRow("CLEAR") << false;
        QTest::newRow("expiry") << true;
    }
    void pagedMessagesGoInSlices() {
        QFETCH(bool, expires);
        Site site;
        site.put(30'000, {.expiry = 600, .priority = 0, .persistence = wire::persistence::yes});
        if (expires) {
            site.driven.pass(60'000);
        } else {
            QCOMPARE(site.driven.manager().messageCommands().clear({.isSystem = true}, "Q"), 30'000U);
        }
        for (int turns = 0; site.driven.storedEntries() > 0; ++turns) {
            QVERIFY(turns < 100);
            site.turn();
        }
        QVERIFY(site.mostChanges < mostChangesInATurn);
        QCOMPARE(site.queue().status().depth + site.driven.store().bodyCount(), 0U);
        QCOMPARE(site.driven.storedRecords(core::record::page), 0U);
        QCOMPARE(site.driven.blockingReads(), 0);
    }

    void aLargeCommitIsAllOrNoneAcrossACrash_data() {
        QTest::addColumn<int>("turns");
        QTest::newRow("before the commit") << -1;
        for (const int turns : {0, 1, 3, 20}) {
            QTest::addRow("%d turns after it", turns) << turns;
        }
    }
    void aLargeCommitIsAllOrNoneAcrossACrash() {
        QFETCH(int, turns);
        Site site(64 << 20);
        site.put(5'000, {.priority = 0, .persistence = wire::persistence::yes}, 0, "OTHER");
        Consumer& source = site.open("OTHER");
        while (site.take(source, true) != 0) {
        }
        site.putInWork(10'000);
        if (turns >= 0) {
            site.driven.await(site.session->commit());
            QVERIFY(site.session->isFinishingWork());
            site.put(1);
        }
        for (int turn = 0; turn < turns; ++turn) {
            site.turn();
        }
        QCOMPARE(site.session->isFinishingWork(), turns >= 0 && turns < 20);
        QVERIFY(site.mostChanges < mostChangesInATurn);
        site.crash();
        site.crash();
        QVERIFY(site.drains(5'001, turns >= 0 ? 15'001 : 0));
        QVERIFY(site.drains(1, turns >= 0 ? 0 : 5'000, "OTHER"));
        site.driven.settle();
        QCOMPARE(site.driven.storedEntries() + site.driven.store().bodyCount(), 0U);
        QCOMPARE(site.driven.storedRecords(core::record::partOfWork), 0U);
        QCOMPARE(site.driven.storedRecords(core::record::committing), 0U);
    }

    void theNewerRetainedPublicationOutlivesACrashInALargeCommit() {
        Site site(64 << 20);
        const auto retain = [&](std::string_view body, int priority, std::int32_t options) {
            core::Handle& topic =
                site.driven.open(*site.session, {{.type = wire::object::topic}, "t"}, wire::openOption::output);
            wire::Descriptor descriptor{.priority = priority, .persistence = wire::persistence::yes};
            site.session->put(topic, descriptor, {.options = options | wire::putOption::retain}, body);
        };
        retain("1", 4, 0);
        site.putInWork(5000);
        retain("2", 7, wire::putOption::syncpoint);
        site.driven.await(site.session->commit());
        site.crash();
        QVERIFY(site.drains(2, 2, core::retainedQueueName));
    }

    void nothingOvertakesALargeCommit() {
        Site site(64 << 20);
        site.put(1);
        site.putInWork(10'000);
        site.session->commit();
        Consumer& consumer = site.open();
        QCOMPARE(site.take(consumer), 1);
        QVERIFY(site.session->isFinishingWork());
        site.put(1);
        QVERIFY(site.drains(2, 10'002));
    }

    void aLargeRollbackKeepsTheOrder() {
        Site site(64 << 20);
        site.put(10'001);
        Consumer& consumer = site.open();
        while (site.take(consumer, true) < 10'000) {
        }
        site.putInWork(5'000, "OTHER");
        site.session->rollBack();
        QVERIFY(site.session->isFinishingWork());
        QVERIFY(site.drains(1, 10'001));
        QCOMPARE(site.flagged, 10'000);
        site.driven.settle();
        QCOMPARE(site.queue("OTHER").status().depth + site.driven.store().bodyCount(), 0U);
        QCOMPARE(site.driven.storedRecords(core::record::partOfWork), 0U);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::LongBacklogTest)
#include "long_backlog_test.moc"
