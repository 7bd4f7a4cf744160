#include "driven_core.hpp"

#include <QTest>

namespace orchard::test {
namespace {

constexpr std::size_t depth = 3 * core::TurnSteps::full;

struct DeepQueue {
    /// `expiry` is in tenths of a second. Every seventh message is delayed.
    explicit DeepQueue(std::int32_t expiry = wire::unlimited) {
        driven.defineQueue("Q");
        put(depth, expiry);
    }

    void put(std::size_t count, std::int32_t expiry = wire::unlimited) {
        const auto session = driven.connect();
        core::Handle& handle = driven.open(*session, {{.name = "Q"}}, wire::openOption::output);
        for (std::size_t number = 1; number <= count; ++number) {
            wire::Descriptor descriptor{.expiry = expiry, .priority = 0, .persistence = wire::persistence::yes};
            session->put(handle, descriptor, {}, "x", number % 7 == 0 ? 3'600'000 : 0);
        }
        sync();
    }
    void sync() { driven.await(driven.manager().journal().latest()); }
    core::Queue& queue() { return *driven.manager().queues().find("Q"); }
    /// On all queues, with what is still to be erased.
    std::size_t entries() { return driven.manager().queues().services().totalDepth; }

    DrivenCore driven;
};

} // namespace

class ErasingTest : public QObject {
    Q_OBJECT

private slots:
    void droppedMessagesNeverComeBack_data() {
        QTest::addColumn<bool>("deletes");
        QTest::addColumn<int>("turns");
        for (const int turns : {0, 1, 5}) {
            QTest::addRow("CLEAR, and a crash after %d turns", turns) << false << turns;
            QTest::addRow("DELETE, and a crash after %d turns", turns) << true << turns;
        }
    }
    void droppedMessagesNeverComeBack() {
        QFETCH(bool, deletes);
        QFETCH(int, turns);
        DeepQueue deep;
        core::QueueManager& manager = deep.driven.manager();
        if (deletes) {
            manager.objectCommands().remove({.isSystem = true}, core::ObjectKind::LocalQueue, "Q", true);
            deep.driven.defineQueue("Q");
        } else {
            QCOMPARE(manager.messageCommands().clear({.isSystem = true}, "Q"), depth);
        }
        QCOMPARE(deep.queue().status().depth, 0U);
        QCOMPARE(manager.env().counters.removed[deletes ? core::Removal::Deleted : core::Removal::Cleared], depth);
        QVERIFY(deep.entries() > depth / 2);
        deep.put(2);
        for (int turn = 0; turn < turns; ++turn) {
            deep.driven.pass(1);
            deep.sync();
        }
        QCOMPARE(deep.entries() == 2, turns == 5);
        QCOMPARE(deep.driven.storedRecords(core::record::erasing), turns == 5 ? 0U : 1U);
        for (int start = 0; start < 2; ++start) {
            deep.driven.crash();
            QCOMPARE(deep.queue().status().depth, 2U);
            deep.driven.settle();
            QCOMPARE(deep.driven.store().bodyCount(), 2U);
            QCOMPARE(deep.driven.storedEntries(), 2U);
            QCOMPARE(deep.driven.storedRecords(core::record::erasing), 0U);
        }
    }

    void erasingKeepsPaceWithTheDisk() {
        DeepQueue deep;
        deep.driven.manager().messageCommands().clear({.isSystem = true}, "Q");
        const std::size_t left = deep.entries();
        deep.driven.pass(1);
        QCOMPARE(deep.entries(), left);
        deep.sync();
        deep.driven.pass(1);
        QVERIFY(deep.entries() < left);
    }

    void messagesExpireInSlicesAndNoneIsDeliveredMeanwhile() {
        DeepQueue deep(10);
        deep.put(1);
        const auto session = deep.driven.connect();
        core::Consumer& consumer =
            *deep.driven.open(*session, {{.name = "Q"}}, wire::openOption::inputShared | wire::openOption::browse)
                 .consumer;
        deep.driven.pass(1000);
        QVERIFY(deep.entries() > depth / 2);
        QVERIFY(!consumer.seeker().browseAt(deep.queue().backlog().from(0)->first));
        constexpr auto background = core::Consumer::Reads::Background;
        for (int turn = 0; !consumer.seeker().browseFrom(0, background) && !consumer.next(background); ++turn) {
            QVERIFY(consumer.seeker().isPending() && turn < 10);
            deep.sync();
            deep.driven.pass(1);
        }
        QCOMPARE(consumer.next(background).value()->second.message->expiresAt, 0);
        QCOMPARE(deep.queue().status().rare->removed[core::Removal::Expired], depth);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::ErasingTest)
#include "erasing_test.moc"
