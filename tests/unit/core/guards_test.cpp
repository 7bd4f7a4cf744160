#include "driven_core.hpp"

#include <QTest>

namespace orchard::test {

class GuardsTest : public QObject {
    Q_OBJECT

private slots:
    void aUnitOfWorkRollsBackWhenItIsDestroyed() {
        DrivenCore driven;
        driven.defineQueue("Q");
        core::QueueManager& manager = driven.manager();
        core::Queue& queue = *manager.queues().find("Q");
        const wire::Descriptor descriptor = core::ownDescriptor(manager.env(), wire::format::text);
        manager.directPuts().putOwn({.isSystem = true}, queue, descriptor, "first");
        {
            core::UnitOfWork work(manager.env());
            core::Consumer consumer(queue, work);
            consumer.takeIntoWork(consumer.next().value());
            manager.router().put(work, queue, {descriptor, "second"});
            QCOMPARE(queue.status().depth, 2U);
        }
        QCOMPARE(queue.status().depth, 1U);
        QCOMPARE(queue.status().held, 0U);
        QCOMPARE(queue.backlog().oldest()->second.backouts, 1);
    }

    void eachUnitOfWorkHasAnIdOfItsOwn() {
        DrivenCore driven;
        core::UnitOfWork one(driven.manager().env()), other(driven.manager().env());
        std::set<std::uint64_t> ids{one.id(), other.id()};
        one.commit();
        ids.insert(one.id());
        one.fail();
        ids.insert(one.id());
        QCOMPARE(ids.size(), 4U);
    }

    void anExclusiveUseEndsWithItsGuard() {
        DrivenCore driven;
        driven.defineQueue("Q");
        const std::shared_ptr<core::Queue> queue = driven.manager().queues().find("Q");
        {
            const core::OpenQueue exclusive(queue, {.input = true, .exclusive = true});
            QVERIFY_THROWS_EXCEPTION(core::Refusal, core::OpenQueue(queue, {.input = true}));
            QCOMPARE(queue->status().handles, 1U);
        }
        QCOMPARE(queue->status().handles, 0U);
        const core::OpenQueue shared(queue, {.input = true});
        QCOMPARE(queue->status().inputHandles, 1U);
    }

    /// A reply that waits for nothing is not held up by other clients' syncs.
    void workThatIsNotDurableWaitsForNothing() {
        DrivenCore driven;
        driven.defineQueue("Q");
        const auto session = driven.connect();
        core::Handle& handle = driven.open(*session, {{.name = "Q"}}, wire::openOption::output);
        wire::Descriptor persistent{.persistence = wire::persistence::yes}, other{.persistence = wire::persistence::no};
        QVERIFY(!driven.manager().journal().isSynced(session->put(handle, persistent, {}, "a").batch));
        QCOMPARE(session->put(handle, other, {}, "b").batch, core::nothingToSync);
        QCOMPARE(session->commit(), core::nothingToSync);
        QCOMPARE(session->close(handle, 0), core::nothingToSync);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::GuardsTest)
#include "guards_test.moc"
