#include "driven_core.hpp"

#include <QTest>

#include <malloc.h>

namespace orchard::test {
namespace {

using core::Attr;

/// Leaves 3 MiB for what cannot be paged out, so that a test soon fills it.
constexpr std::size_t smallBudget = 40 << 20;

struct Site {
    explicit Site(std::size_t budget = core::CoreOptions().memoryBudget) : driven(budget) { driven.pass(0); }

    core::TopicTree& tree() { return driven.manager().topics(); }

    core::Handle& open(const std::string& topic) {
        return driven.open(*session, {.descriptor = {.type = wire::object::topic}, .topic = topic},
                           wire::openOption::output);
    }
    void put(core::Handle& handle, std::int32_t options = 0) {
        wire::Descriptor descriptor{.priority = 0, .persistence = wire::persistence::no};
        session->put(handle, descriptor, {.options = options}, "x");
    }
    void publish(const std::string& topic, std::int32_t options = 0) {
        core::Handle& handle = open(topic);
        put(handle, options);
        session->close(handle, 0);
    }
    /// A name makes it durable.
    core::Session::Subscribed subscribe(const std::string& topic, const std::string& selector = "",
                                        const std::string& name = "") {
        return session->subscribe({.wanted = {core::ObjectKind::Subscription,
                                              name,
                                              {{Attr::TOPICSTR, topic},
                                               {Attr::SELECTOR, selector},
                                               {Attr::DESTCLAS, "MANAGED"},
                                               {Attr::DURABLE, name.empty() ? "NO" : "YES"}}},
                                   .mayCreate = true,
                                   .mayResume = true});
    }
    void close(const core::Session::Subscribed& made, std::int32_t options = 0) {
        session->close(*made.queue, 0);
        session->close(made.subscription, options);
    }
    /// As DEFINE SUB. Returns its queue.
    std::shared_ptr<core::Queue> define(const std::string& name, core::AttributeValues attributes) {
        attributes.set(Attr::DESTCLAS, "MANAGED");
        core::QueueManager& manager = driven.manager();
        manager.subscriptionCommands().define({.isSystem = true}, {core::ObjectKind::Subscription, name, attributes},
                                              false);
        return manager.queues().find(manager.subscriptions().find(name)->settings().queue);
    }
    void sync() { driven.await(driven.manager().journal().latest()); }
    /// Each turn takes a millisecond.
    void turn(int turns = 1) {
        for (; turns > 0; --turns) {
            driven.manager().dispatch();
            driven.pass(1);
        }
    }

    DrivenCore driven;
    std::unique_ptr<core::Session> session = driven.connect();
};

std::size_t depthOf(const core::Session::Subscribed& made) {
    return made.queue->queue->status().depth;
}

struct Filled {
    int count = 0;
    std::string refusal;
};

/// Makes things until memory is refused, or there are far too many.
Filled fill(const std::function<void(const std::string& number)>& make) {
    Filled filled;
    try {
        for (; filled.count < 30'000; ++filled.count) {
            make(std::to_string(filled.count));
        }
    } catch (const core::Refusal& refusal) {
        filled.refusal = refusal.reason() == wire::Reason::StorageNotAvailable ? refusal.what() : "another reason";
    }
    return filled;
}

} // namespace

class TopicsTest : public QObject {
    Q_OBJECT

private slots:
    void onlyANewPatternAboveATopicChangesItsRoute() {
        Site site;
        const auto first = site.subscribe("px/#");
        site.publish("px/a");
        const std::uint64_t built = site.tree().cachesBuilt();
        site.close(site.subscribe("other/#"));
        site.publish("px/a");
        const auto second = site.subscribe("px/#");
        site.publish("px/a");
        QCOMPARE(site.tree().cachesBuilt(), built);
        const auto third = site.subscribe("+/a");
        const auto unmatched = site.subscribe("+/b");
        site.publish("px/a");
        QCOMPARE((std::array{depthOf(first), depthOf(second), depthOf(third), depthOf(unmatched)}),
                 (std::array<std::size_t, 4>{4, 2, 1, 0}));
        site.close(first);
        site.close(second);
        site.publish("px/a");
        QCOMPARE(depthOf(third), 2U);
        QCOMPARE(site.tree().subscribers(site.tree().reach("px/a")).size(), 1U);
    }

    void thoseWhoStayStillGetTheirCopies_data() {
        QTest::addColumn<QString>("selector");
        QTest::newRow("none") << "";
        QTest::newRow("number") << "JMSPriority = 0";
        QTest::newRow("text") << "JMSDeliveryMode = 'NON_PERSISTENT'";
    }
    void thoseWhoStayStillGetTheirCopies() {
        QFETCH(QString, selector);
        Site site;
        std::vector<core::Session::Subscribed> made;
        for (int count = 0; count < 5; ++count) {
            made.push_back(site.subscribe("t", selector.toStdString()));
        }
        for (const std::size_t leaving : {0U, 4U, 1U}) {
            site.close(made[leaving]);
            site.publish("t");
        }
        QCOMPARE(depthOf(made[2]), 3U);
        QCOMPARE(depthOf(made[3]), 3U);
        QCOMPARE(site.driven.manager().env().counters.copies.messages(), 4U + 3U + 2U);
    }

    void unusedTopicsMakeWayForNewOnes() {
        Site site(smallBudget);
        const auto reader = site.subscribe("orders/29999");
        const Filled filled = fill([&](const std::string& number) { site.publish("orders/" + number); });
        QCOMPARE(filled.refusal, "");
        QCOMPARE(depthOf(reader), 1U);
        QVERIFY(site.tree().size() < 10'000);
        QVERIFY(site.tree().find("orders/29998") != nullptr);
    }

    void unusedTopicsMakeWayForMessages() {
        const auto capacity = [](int topics) {
            Site site(2 * smallBudget);
            for (int number = 0; number < topics; ++number) {
                site.tree().reach(std::to_string(number));
            }
            core::MemoryShare backlog(site.driven.manager().env().memory);
            std::size_t mebibytes = 0;
            for (; site.driven.manager().env().memory.hasRoomBehind(1'000'000); site.turn(3)) {
                backlog.resize(++mebibytes << 20);
            }
            return mebibytes;
        };
        QVERIFY(capacity(40'000) + 1 >= capacity(0));
    }

    void topicsThatAreHeldAreRefusedByName() {
        Site site(smallBudget);
        const auto reader = site.subscribe("held/0");
        std::vector<core::Handle*> handles;
        const Filled filled =
            fill([&](const std::string& number) { handles.push_back(&site.open("held/" + number + "/a/b/c")); });
        QVERIFY2(filled.refusal.find("no room for more topics") != std::string::npos, filled.refusal.c_str());
        QVERIFY_THROWS_EXCEPTION(core::Refusal, site.open("held/" + std::to_string(filled.count) + "/a/b/c"));
        site.publish("held/0");
        QCOMPARE(depthOf(reader), 1U);
        for (core::Handle* handle : handles) {
            site.session->close(*handle, 0);
        }
        site.publish("another");
    }

    void cachesAreEvicted() {
        Site site(smallBudget);
        core::Handle& handle = site.open("first");
        const auto reader = site.subscribe("first");
        site.put(handle);
        for (int number = 0; number < 10'000; ++number) {
            site.tree().settings(site.tree().reach(std::to_string(number)));
        }
        const std::uint64_t built = site.tree().cachesBuilt();
        site.put(handle);
        QCOMPARE(site.tree().cachesBuilt(), built + 1);
        QCOMPARE(depthOf(reader), 2U);
    }

    void pruningGoesInSlices() {
        Site site;
        const std::size_t before = site.tree().size();
        for (int number = 0; number < 5000; ++number) {
            site.tree().reach(fmt::format("orders/{}/status", number));
        }
        site.driven.pass(1'800'000);
        QVERIFY(site.tree().size() > before + 7000);
        site.turn(10);
        QCOMPARE(site.tree().size(), before);
    }

    void lostRetainedPublicationsAreForgottenInSlices() {
        Site site;
        const std::size_t before = site.tree().size();
        for (int number = 0; number < 5000; ++number) {
            site.publish(fmt::format("r/{:04}", number), wire::putOption::retain);
        }
        site.driven.pass(1'800'000);
        site.turn(10);
        QCOMPARE(site.tree().size(), before + 5001);
        site.driven.manager().messageCommands().clear({.isSystem = true}, core::retainedQueueName);
        site.driven.pass(60'000);
        QVERIFY(site.tree().find("r/4999")->retained);
        site.turn(10);
        QCOMPARE(site.tree().size(), before);
    }

    void aNewRetainedQueueGivesNothingToOldTopics() {
        Site site;
        site.publish("old", wire::putOption::retain);
        core::Queues& queues = site.driven.manager().queues();
        queues.discard(*queues.find(core::retainedQueueName));
        site.driven.defineQueue(core::retainedQueueName);
        site.publish("new", wire::putOption::retain);
        QCOMPARE(depthOf(site.subscribe("old")), 0U);
        QCOMPARE(depthOf(site.subscribe("new")), 1U);
    }

    void aTemporaryTopicGoesWithItsLastUser() {
        Site site;
        const std::size_t before = site.tree().size();
        const std::string topic = "anchor/TEMP/app/" + std::string(32, 'a');
        const auto reader = site.subscribe(topic);
        site.turn();
        site.publish(topic);
        site.turn();
        QCOMPARE(depthOf(reader), 1U);
        site.close(reader);
        site.turn();
        QCOMPARE(site.tree().size(), before);
        site.publish(topic);
        site.publish("TEMP/kitchen");
        site.turn();
        QCOMPARE(site.tree().size(), before + 2);
    }

    void subscriptionsAreRefusedByNameAndGiveTheirMemoryBack() {
        Site site(smallBudget);
        const auto makeDurable = [&](const std::string& number) { site.close(site.subscribe("t", "", "S" + number)); };
        const Filled filled = fill(makeDurable);
        QVERIFY2(filled.refusal.find("no room for more durable subscriptions") != std::string::npos,
                 filled.refusal.c_str());
        QVERIFY(filled.count > (3 << 20) / 5000);
        site.close(site.subscribe("t"));

        site.driven.await(site.driven.manager().journal().latest());
        site.session.reset();
        site.driven.crash();
        site.session = site.driven.connect();
        QVERIFY_THROWS_EXCEPTION(core::Refusal, makeDurable("more"));
        for (int number = 0; number < filled.count; ++number) {
            site.close(site.subscribe("t", "", "S" + std::to_string(number)), wire::closeOption::removeSubscription);
        }
        QCOMPARE(fill(makeDurable).count, filled.count);
    }

    void subscriptionsAreSmallAndTakeNoMoreThanIsCounted() {
        constexpr std::size_t room = 3 << 20;
        Site site(smallBudget);
        const std::size_t before = mallinfo2().uordblks;
        const Filled filled = fill([&](const std::string& number) {
            site.close(site.subscribe("prices/eu", "", "JMS:QM1:billing:" + number));
            site.driven.pass(1000); // So that no two have the same time of creation.
            site.driven.manager().dispatch();
            site.driven.manager().journal().take(); // The store is in memory too.
            site.driven.manager().markSynced();
        });
        const std::size_t taken = mallinfo2().uordblks - before;
        QVERIFY2(filled.count > int{room / 1850}, std::to_string(filled.count).c_str());
        QVERIFY2(taken < room + room / 50, std::to_string(taken).c_str());
    }

    void aTopicIsTriedOnlyAgainstPatternsThatShareALevel() {
        Site site;
        for (int number = 0; number < 100; ++number) {
            site.define(fmt::format("A{}", number), {{Attr::TOPICSTR, fmt::format("+/device{}/status", number)}});
            site.define(fmt::format("B{}", number), {{Attr::TOPICSTR, fmt::format("#/site/device{}/#", number)}});
        }
        const std::array others{site.subscribe("+/device7/status"), site.subscribe("+/+/+"),
                                site.subscribe("#/site/#")};
        const std::uint64_t tried = site.tree().patternsTried();
        site.publish("site/device7/status");
        QVERIFY(site.tree().patternsTried() - tried < 10);
        QCOMPARE(site.driven.manager().env().counters.copies.messages(), 5U);
        site.publish("site/site/device8/site");
        QCOMPARE(site.driven.manager().env().counters.copies.messages(), 5U + 2U);
        for (const auto& each : others) {
            site.close(each);
        }
        site.publish("site/device7/status");
        QCOMPARE(site.driven.manager().env().counters.copies.messages(), 5U + 2U + 2U);
    }

    void idleSubscriptionsEndInSlices() {
        Site site;
        for (int number = 0; number < 500; ++number) {
            site.define(std::to_string(number), {{Attr::TOPICSTR, "t"}, {Attr::IDLETIME, "60"}});
        }
        site.define("LATER", {{Attr::TOPICSTR, "t"}, {Attr::IDLETIME, "120"}});
        const core::Subscriptions::ById& all = site.driven.manager().subscriptions().all();
        site.driven.pass(60'000);
        QVERIFY(all.size() > 250 && all.size() < 500);
        for (int turns = 0; turns < 10; ++turns) {
            site.sync();
            site.turn();
        }
        QCOMPARE(all.size(), 1U);
        site.driven.pass(60'000);
        QCOMPARE(all.size(), 0U);
    }

    void dropOldGoesDownToALoweredMaxDepthInSlices() {
        Site site;
        const auto queue = site.define("S", {{Attr::TOPICSTR, "t"}, {Attr::FULLACT, "DROPOLD"}});
        core::Handle& topic = site.open("t");
        for (int count = 0; count < 10'000; ++count) {
            site.put(topic);
        }
        core::Definition lowered = queue->definition();
        lowered.set(Attr::MAXDEPTH, 10);
        site.driven.manager().objects().save(lowered);
        for (int count = 0; count < 100; ++count) {
            site.put(topic);
        }
        QVERIFY(queue->status().depth > 5000 && queue->status().depth < 10'000);
        site.turn(10);
        QCOMPARE(queue->status().depth, 10U);
        QCOMPARE(site.driven.manager().subscriptions().find("S")->status.dropped, 10'090U);
    }

    void dropOldDropsForWantOfDiskAndNeverOfMemory() {
        Site site(smallBudget);
        const auto deep = site.define("DEEP", {{Attr::TOPICSTR, "deep"}, {Attr::FULLACT, "DROPOLD"}});
        const auto publish = [&](const std::string& topic, int count) {
            for (; count > 0; --count) {
                site.publish(topic);
                site.turn();
            }
        };
        publish("deep", 5);
        {
            const core::MemoryShare others(site.driven.manager().env().memory, smallBudget);
            QVERIFY_THROWS_EXCEPTION(core::Refusal, publish("deep", 1));
        }
        QCOMPARE(deep->status().depth, 5U);

        deep->status().bytes += 100 << 20;
        site.driven.store().freeBytes = 1 << 20;
        publish("deep", 20);
        QCOMPARE(deep->status().depth, 5U);
        site.driven.store().freeBytes = 100 << 20;
        publish("deep", 20);
        QCOMPARE(deep->status().depth, 25U);
    }

    void deepTwinsAreSetAsideInsteadOfMerged_data() {
        QTest::addColumn<int>("depth");
        QTest::addColumn<int>("setAside");
        QTest::newRow("shallow") << 100 << 0;
        QTest::newRow("deep") << 3000 << 3000;
    }
    void deepTwinsAreSetAsideInsteadOfMerged() {
        QFETCH(int, depth);
        QFETCH(int, setAside);
        Site site;
        site.close(site.subscribe("t", "", "JMS:S"));
        const auto survivor = site.subscribe("t", "", "JMS:SANCHOR");
        core::Definition wanted = survivor.subscription.subscription->definition();
        site.close(survivor);
        for (int count = 0; count < depth; ++count) {
            site.publish("t");
        }
        const auto joined = site.session->subscribe(
            {.wanted = wanted, .mayResume = true, .terms = wire::extension::Terms(), .jmsName = "JMS:S"});
        QCOMPARE(site.driven.manager().subscriptions().all().size(), 1U);
        QCOMPARE(static_cast<int>(depthOf(joined)), depth);
        QCOMPARE(static_cast<int>(site.driven.manager().env().counters.removed[core::Removal::SetAside]), setAside);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::TopicsTest)
#include "topics_test.moc"
