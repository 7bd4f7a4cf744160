// MOVE, REPLAY and the retained publications of a new subscription, a turn at a time.
#include "driven_core.hpp"

#include <QTest>

namespace orchard::test {
namespace {

using core::Attr;
using Numbers = std::vector<int>;
using Transfer = std::shared_ptr<const core::Transfer>;

constexpr int many = 3 * core::TurnSteps::full;
constexpr auto inSlices = core::Pace::InSlices;
const core::Principal operatorUser{.isSystem = true};

Numbers numbers(int first, int end, int step = 1) {
    Numbers all;
    for (; first < end; first += step) {
        all.push_back(first);
    }
    return all;
}

Numbers operator+(Numbers first, const Numbers& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

wire::Reason reasonOf(const std::function<void()>& action) try {
    action();
    return wire::Reason::None;
} catch (const core::Refusal& refusal) {
    return refusal.reason();
}

/// Each message has a number as its body, and says in its CorrelId whether that is odd.
struct Site {
    explicit Site(std::size_t budget = core::CoreOptions().memoryBudget) : driven(budget) {
        driven.defineQueue("A");
        driven.defineQueue("B");
    }

    core::QueueManager& manager() { return driven.manager(); }
    core::MessageCommands& commands() { return manager().messageCommands(); }
    core::QueueStatus& status(const std::string& queue) { return manager().queues().find(queue)->status(); }
    void sync() { driven.await(manager().journal().latest()); }
    void limit(const std::string& queue, Attr attribute, std::int64_t value) {
        core::Definition definition = manager().queues().find(queue)->definition();
        definition.set(attribute, value);
        manager().objectCommands().define(operatorUser, definition, true);
    }

    static wire::Descriptor descriptorFor(int number, bool isPersistent) {
        return {.priority = 0,
                .persistence = isPersistent ? wire::persistence::yes : wire::persistence::no,
                .correlationId = wire::Id::from(number % 2 != 0 ? "odd" : "even")};
    }
    void put(const std::string& queue, const Numbers& all, bool isPersistent = true, std::size_t padding = 0) {
        const auto session = driven.connect();
        core::Handle& handle = driven.open(*session, {{.name = queue}}, wire::openOption::output);
        for (const int number : all) {
            wire::Descriptor descriptor = descriptorFor(number, isPersistent);
            session->put(handle, descriptor, {}, std::to_string(number) + std::string(padding, ' '));
        }
        sync();
    }
    /// The topics sort as their numbers do.
    void publish(int topic, int number, std::int32_t options = wire::putOption::retain) {
        const std::string name = fmt::format("t/{:03}/{:03}", topic / 100, topic % 100);
        core::UnitOfWork work(manager().env());
        const wire::Descriptor descriptor = descriptorFor(number, true);
        const std::string data = std::to_string(number);
        manager().router().publish(work, manager().topics().reach(name), name,
                                   {.descriptor = descriptor, .data = data, .options = options});
        work.commit();
    }
    /// In reverse, so that the order of their queue is not that of the tree.
    void retainMany() {
        limit(core::retainedQueueName, Attr::MAXDEPTH, 10 * many);
        for (int number = many - 1; number >= 0; --number) {
            publish(number, number);
        }
        sync();
    }
    void subscribe(const std::string& selector = "") {
        manager().subscriptionCommands().define(
            operatorUser,
            {core::ObjectKind::Subscription,
             "S",
             {{Attr::TOPICSTR, "t/#"}, {Attr::SELECTOR, selector}, {Attr::DEST, "A"}}},
            false);
    }
    /// Makes it the queue that a replaced subscription has left, whose messages came from B.
    void setAside(const std::string& queue) {
        core::Definition definition = manager().queues().find(queue)->definition();
        std::string origin;
        wire::Writer writer(origin, wire::ByteOrder::Little);
        wire::SetAside{wire::Reason::ObjectChanged, "B", "QM1"}.write(writer);
        definition.state.rare.edit().setAside = origin;
        manager().objects().save(definition);
        sync();
    }

    void turn(int turns = 1) {
        for (; turns > 0; --turns) {
            longestBatch = std::max(longestBatch, manager().journal().unsyncedBytes() / sizeof(core::Change));
            sync();
            driven.read();
            driven.pass(1);
            manager().dispatch();
        }
    }
    void turnUntil(const std::function<bool()>& condition) {
        for (int turns = 0; !condition(); ++turns) {
            if (turns == 2000) {
                throw std::runtime_error("it does not end");
            }
            turn();
        }
    }
    void finish(const Transfer& transfer) {
        turnUntil([&] { return transfer->hasEnded; });
    }
    /// Takes messages as a client does, until it is told that there are none.
    Numbers drain(const std::string& queue) {
        const auto session = driven.connect();
        core::Consumer& consumer = *driven.open(*session, {{.name = queue}}, wire::openOption::inputShared).consumer;
        Numbers all;
        turnUntil([&] {
            while (const auto position = consumer.next(core::Consumer::Reads::Background)) {
                all.push_back(std::stoi(std::string(consumer.queue().content(*position).data())));
                consumer.takeForGood(*position);
            }
            return !consumer.seeker().isPending();
        });
        return all;
    }
    bool hasStored(core::RecordKind kind) {
        sync();
        return driven.storedRecords(kind) > 0;
    }

    DrivenCore driven;
    std::size_t longestBatch = 0;
};

} // namespace

class LongJobsTest : public QObject {
    Q_OBJECT

private slots:
    void aSmallMoveEndsInItsOwnTurn() {
        Site site;
        site.put("A", numbers(0, 100));
        const Transfer move = site.commands().move(operatorUser, "A", "B", {}, inSlices);
        QVERIFY(move->hasEnded && !site.hasStored(core::record::move));
        QCOMPARE(move->sent, 100U);
        QCOMPARE(site.drain("B"), numbers(0, 100));
    }

    void aMoveKeepsPaceWithTheDiskAndReadsInTheBackground() {
        Site site;
        site.put("A", numbers(0, many));
        site.driven.crash();
        const Transfer move = site.commands().move(operatorUser, "A", "B", {"JMSCorrelationID <> 'x'"}, inSlices);
        site.turnUntil([&] { return move->sent > 0; });
        const std::size_t sent = move->sent;
        site.driven.pass(1);
        site.driven.read();
        site.driven.pass(1);
        QCOMPARE(move->sent, sent);
        site.finish(move);
        QCOMPARE(move->sent, std::size_t{many});
        QCOMPARE(site.driven.blockingReads(), 0);
        QVERIFY(site.longestBatch <= 2 * core::TurnSteps::full);
    }

    void aBodyThatIsLongerThanTheRoomForReadsIsMovedToo() {
        Site site;
        site.put("A", numbers(0, 3), true, 3 << 20);
        site.driven.crash();
        site.finish(site.commands().move(operatorUser, "A", "B", {"JMSPriority = 0"}, inSlices));
        QCOMPARE(site.driven.blockingReads(), 0);
        QCOMPARE(site.drain("B"), numbers(0, 3));
    }

    void pagedEntriesAreMovedWithinASmallBudget() {
        Site site(40 << 20);
        for (int first = 0; first < 2 * many; first += 1024) {
            site.put("A", numbers(first, first + 1024));
            site.turn(3);
        }
        QVERIFY(site.manager().queues().find("A")->pagedCount() > many);
        const Transfer move = site.commands().move(operatorUser, "A", "B", {}, inSlices);
        site.turnUntil([&] { return move->sent > many; });
        QCOMPARE(site.driven.blockingReads(), 0);
        QVERIFY(site.manager().queues().find("B")->pagedCount() > 0);
        site.sync();
        site.driven.crash();
        QCOMPARE(site.drain("B"), numbers(0, 2 * many));
        QCOMPARE(site.status("A").depth, 0U);
    }

    void aMoveThatAStartResumesCanBeFinishedForAScript() {
        Site site(40 << 20);
        for (int first = 0; first < 2 * many; first += 1024) {
            site.put("A", numbers(first, first + 1024));
            site.turn(3);
        }
        const Transfer move = site.commands().move(operatorUser, "A", "B", {}, inSlices);
        site.turnUntil([&] { return move->sent > 0; });
        site.sync();
        site.driven.crash();
        site.manager().queues().services().syncNow = [&] { site.sync(); };
        site.commands().finishRestored();
        QVERIFY(site.manager().queues().find("B")->pagedCount() > many);
        QCOMPARE(site.commands().clear(operatorUser, "A"), 0U);
        QCOMPARE(site.drain("B"), numbers(0, 2 * many));
    }

    void aMoveIsAllOrNoneAcrossCrashes_data() {
        QTest::addColumn<bool>("hasBegun");
        QTest::newRow("while it counts") << false;
        QTest::newRow("while it moves") << true;
    }
    void aMoveIsAllOrNoneAcrossCrashes() {
        QFETCH(bool, hasBegun);
        Site site;
        site.put("A", numbers(0, many));
        site.put("A", {-3, -5}, false);
        const Transfer move =
            site.commands().move(operatorUser, "A", "B", {.correlationId = wire::Id::from("odd")}, inSlices);
        site.turnUntil([&] { return !hasBegun || move->sent > 0; });
        QCOMPARE(site.hasStored(core::record::move), hasBegun);
        for (const int later : {-7, -9}) {
            site.driven.crash();
            QCOMPARE(site.status("B").depthAfterMove(), hasBegun ? many / 2 + (later == -9 ? 1U : 0U) : later == -9);
            site.put("A", {later});
            site.put("B", {later});
            site.turn(2);
        }
        QCOMPARE(site.drain("A"), numbers(0, many, hasBegun ? 2 : 1) + Numbers({-7, -9}));
        QCOMPARE(site.drain("B"), numbers(1, hasBegun ? many : 0, 2) + Numbers({-7, -9}));
        QVERIFY(!site.hasStored(core::record::move));
    }

    void whatConsumersHoldStaysEvenIfItComesBack_data() {
        QTest::addColumn<bool>("crashes");
        QTest::newRow("by a rollback") << false;
        QTest::newRow("by a crash") << true;
    }
    void whatConsumersHoldStaysEvenIfItComesBack() {
        QFETCH(bool, crashes);
        Site site;
        site.put("A", numbers(0, many));
        site.limit("B", Attr::MAXDEPTH, many - 1);
        auto session = site.driven.connect();
        core::Consumer& consumer = *site.driven.open(*session, {{.name = "A"}}, wire::openOption::inputShared).consumer;
        const auto hold = [&](int number) {
            consumer.takeIntoWork(consumer.seeker().browseAt(consumer.queue().keyFor(0, number + 1)).value());
        };
        hold(many - 10);
        const Transfer move = site.commands().move(operatorUser, "A", "B", {}, inSlices);
        hold(3000); // It has been counted by now.
        site.turnUntil([&] { return move->sent > 0; });
        QVERIFY(move->sent < 3000);
        site.sync();
        session.reset();
        if (crashes) {
            site.driven.crash();
        }
        QCOMPARE(site.drain("A"), Numbers({3000, many - 10}));
        QCOMPARE(site.drain("B"), numbers(0, 3000) + numbers(3001, many - 10) + numbers(many - 9, many));
        QVERIFY(!site.hasStored(core::record::chosenToMove));
    }

    void aMoveOrReplayAtOnceKeepsWithinASmallBudget_data() {
        QTest::addColumn<bool>("replays");
        QTest::newRow("move") << false;
        QTest::newRow("replay") << true;
    }
    void aMoveOrReplayAtOnceKeepsWithinASmallBudget() {
        QFETCH(bool, replays);
        Site site(40 << 20);
        for (int first = 0; first < 2 * many; first += 1024) {
            site.put("A", numbers(first, first + 1024));
            site.turn(3);
        }
        site.setAside("A");
        bool wasShort = false;
        site.manager().queues().services().syncNow = [&] {
            wasShort = wasShort || site.manager().env().memory.isShort();
            site.sync();
        };
        const Transfer transfer = replays ? site.commands().replay(operatorUser, "A", {}, core::Pace::AtOnce)
                                          : site.commands().move(operatorUser, "A", "B", {}, core::Pace::AtOnce);
        QCOMPARE(transfer->sent, std::size_t{2} * many);
        QVERIFY(!wasShort && site.manager().queues().find("B")->pagedCount() > many);
        QCOMPARE(site.drain("B"), numbers(0, 2 * many));
    }

    void aTargetThatFillsWhileTheMessagesAreCountedGetsNone() {
        Site site;
        site.put("A", numbers(0, many));
        site.limit("B", Attr::MAXDEPTH, many);
        const Transfer move = site.commands().move(operatorUser, "A", "B", {}, inSlices);
        site.put("B", {-1});
        site.finish(move);
        QCOMPARE(move->refusal.value().reason(), wire::Reason::QFull);
        QVERIFY(std::string_view(move->refusal->what()).ends_with("nothing was moved"));
        QCOMPARE(site.status("A").depth, std::size_t{many});
        QCOMPARE(site.drain("B"), Numbers{-1});
    }

    void aMoveThatHasBegunKeepsItsQueuesAndItsRoom() {
        Site site;
        site.put("A", numbers(0, many));
        site.limit("B", Attr::MAXDEPTH, many + 1);
        site.commands().move(operatorUser, "A", "B", {}, inSlices); // Nobody waits for it.
        site.turnUntil([&] { return site.status("B").depth > 0; });
        QCOMPARE(site.status("A").depthAfterMove(), 0U);
        site.put("B", {-1});
        QCOMPARE(reasonOf([&] { site.put("B", {-2}); }), wire::Reason::QFull);
        for (const char* queue : {"A", "B"}) {
            QCOMPARE(reasonOf([&] { site.commands().clear(operatorUser, queue); }), wire::Reason::ObjectInUse);
            QCOMPARE(reasonOf([&] { site.commands().replay(operatorUser, queue, {}, inSlices); }),
                     wire::Reason::ObjectInUse);
            QCOMPARE(reasonOf([&] {
                         site.manager().objectCommands().remove(operatorUser, core::ObjectKind::LocalQueue, queue,
                                                                true);
                     }),
                     wire::Reason::ObjectInUse);
        }
        QCOMPARE(site.drain("B"), numbers(0, many) + Numbers{-1});
        QCOMPARE(site.commands().clear(operatorUser, "A"), 0U);
    }

    void whatATargetThatGoesHasNotTakenStays() {
        Site site;
        site.put("A", numbers(0, many));
        const Transfer move = site.commands().move(operatorUser, "A", "B", {}, inSlices);
        site.turnUntil([&] { return move->sent > 0; });
        site.manager().queues().discard(*site.manager().queues().find("B"));
        site.finish(move);
        QCOMPARE(move->refusal.value().reason(), wire::Reason::QDeleted);
        QCOMPARE(site.drain("A"), numbers(static_cast<int>(move->sent), many));
        QVERIFY(!site.hasStored(core::record::move));
    }

    void aReplayThatACrashStopsCanBeRepeated() {
        Site site;
        site.put("A", numbers(0, many));
        site.setAside("A");
        const Transfer first = site.commands().replay(operatorUser, "A", {}, inSlices);
        site.sync();
        QVERIFY(first->sent > 0 && !first->hasEnded);
        site.driven.crash();
        const Transfer second = site.commands().replay(operatorUser, "A", {}, inSlices);
        site.finish(second);
        QCOMPARE(first->sent + second->sent, std::size_t{many});
        QCOMPARE(site.driven.blockingReads(), 0);
        QVERIFY(site.longestBatch <= 2 * core::TurnSteps::full);
        QVERIFY(!site.manager().queues().find("A"));
        QCOMPARE(site.drain("B"), numbers(0, many));
    }

    void aReplayKeepsTheOrderOfWhatItLeavesAndPassesOverWhatComesLater() {
        Site site;
        site.put("A", numbers(0, many));
        site.setAside("A");
        site.limit("B", Attr::MAXDEPTH, 10);
        const Transfer replay = site.commands().replay(operatorUser, "A", {}, inSlices);
        QCOMPARE(site.drain("B"), numbers(0, 10));
        site.put("A", {-1});
        site.finish(replay);
        QCOMPARE(replay->sent, 10U);
        QCOMPARE(replay->left, many - 10U);
    }

    void retainedPublicationsComeOnceAndBeforeLaterOnes_data() {
        QTest::addColumn<bool>("crashes");
        QTest::newRow("in one run") << false;
        QTest::newRow("across crashes") << true;
    }
    void retainedPublicationsComeOnceAndBeforeLaterOnes() {
        QFETCH(bool, crashes);
        Site site;
        site.retainMany();
        site.subscribe();
        QVERIFY(site.status("A").depth < many / 2);
        site.publish(0, -1);
        site.publish(many, -2);
        site.publish(many - 1, -3);
        for (const int later : {-4, -5}) {
            QVERIFY(site.hasStored(core::record::retainedDelivery));
            if (crashes) {
                site.driven.crash();
            }
            site.publish(many - 2, later, 0);
            site.turn();
        }
        Numbers got = site.drain("A");
        QCOMPARE(got.size(), many + 5U);
        std::sort(got.begin(), got.begin() + many);
        QCOMPARE(got, numbers(0, many) + Numbers({-1, -2, -3, -4, -5}));
        QVERIFY(!site.hasStored(core::record::retainedDelivery));
    }

    void clearingRetainedPublicationsSparesLaterOnes_data() { retainedPublicationsComeOnceAndBeforeLaterOnes_data(); }
    void clearingRetainedPublicationsSparesLaterOnes() {
        QFETCH(bool, crashes);
        Site site;
        site.retainMany();
        const auto cleared = site.driven.manager().messageCommands().clearRetained(operatorUser, "#", inSlices);
        site.turnUntil([&] { return site.hasStored(core::record::retainedClearing); });
        QVERIFY(site.status(std::string(core::retainedQueueName)).depth > many / 2);
        for (const int later : {-1, -2}) {
            if (crashes) {
                site.driven.crash();
            }
            site.publish(9000 + later, later);
            site.sync();
        }
        site.turnUntil([&] { return !site.hasStored(core::record::retainedClearing); });
        QCOMPARE(cleared->hasEnded, !crashes);
        site.subscribe();
        QCOMPARE(site.drain("A"), Numbers({-2, -1}));
    }

    void aSelectorReadsRetainedPublicationsInTheBackground() {
        Site site;
        site.retainMany();
        site.driven.crash();
        site.subscribe("JMSCorrelationID = 'ID:" + wire::toHex(wire::Id::from("odd").view()) + "'");
        site.turnUntil([&] { return site.status("A").depth == many / 2; });
        QVERIFY(site.driven.blockingReads() <= 16);
        QCOMPARE(site.drain("A"), numbers(1, many, 2));
    }

    void retainedPublicationsAreRefusedAtFirstAndThenWaitForRoom() {
        Site site;
        site.retainMany();
        site.limit("A", Attr::MAXDEPTH, 5000);
        QCOMPARE(reasonOf([&] { site.subscribe(); }), wire::Reason::RetainedNotDelivered);
        QCOMPARE(site.status("A").depth, 0U);
        site.limit("A", Attr::MAXDEPTH, 7000);
        site.subscribe();
        site.turn(30);
        QCOMPARE(site.status("A").depth, 7000U);
        QCOMPARE(site.drain("A"), numbers(0, many));
    }

    void aQueueThatLaterMessagesHaveFilledIsNotHeldForEver() {
        Site site;
        site.retainMany();
        site.limit("A", Attr::MAXDEPTH, 7000);
        site.subscribe();
        const int given = static_cast<int>(site.status("A").depth);
        site.put("A", {-1});
        site.limit("A", Attr::MAXDEPTH, 1);
        const auto session = site.driven.connect();
        core::Consumer& consumer = *site.driven.open(*session, {{.name = "A"}}, wire::openOption::inputShared).consumer;
        site.turnUntil([&] {
            while (const auto position = consumer.next(core::Consumer::Reads::Background)) {
                consumer.takeForGood(*position);
            }
            return site.status("A").depth == 0;
        });
        site.limit("A", Attr::MAXDEPTH, many);
        site.turn(30);
        QCOMPARE(site.drain("A"), numbers(given, many));
    }

    void aDeletedSubscriptionGetsNoMore() {
        Site site;
        site.retainMany();
        site.subscribe();
        const int given = static_cast<int>(site.status("A").depth);
        site.manager().subscriptionLifecycle().erase(*site.manager().subscriptions().find("S"));
        QCOMPARE(site.drain("A"), numbers(0, given));
        QVERIFY(!site.hasStored(core::record::retainedDelivery));
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::LongJobsTest)
#include "long_jobs_test.moc"
