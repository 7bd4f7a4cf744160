// Moving an anchor with many subscriptions, a turn at a time.
#include "driven_core.hpp"

#include <QTest>

namespace orchard::test {
namespace {

using core::Attr, core::ObjectKind;

constexpr std::size_t many = 1500;
const core::Principal operatorUser{.isSystem = true};

/// Every subscription matches `x` beneath the anchor, which was at `old` and has been deleted.
struct Site {
    Site() {
        driven.defineQueue("Q");
        define("ANCHOR", "old");
        for (std::size_t number = 0; number < many; ++number) {
            subscribe(std::array{"x", "+", "#"}[number % 3], number % 2 == 0 ? "" : "JMSPriority = 0");
        }
        session = driven.connect();
        producer =
            &driven.open(*session, {{.type = wire::object::topic, .name = "ANCHOR"}, "x"}, wire::openOption::output);
        remove();
    }

    core::QueueManager& manager() { return driven.manager(); }
    void crash() {
        session.reset();
        driven.crash();
    }
    void subscribe(const std::string& given, const std::string& selector = "") {
        manager().subscriptionCommands().define(
            operatorUser,
            {ObjectKind::Subscription,
             std::to_string(manager().subscriptions().all().size()),
             {{Attr::TOPICOBJ, "ANCHOR"}, {Attr::TOPICSTR, given}, {Attr::SELECTOR, selector}, {Attr::DEST, "Q"}}},
            false);
    }
    std::shared_ptr<const core::Progress> define(const std::string& name, const std::string& string,
                                                 const std::string& wildcard = "PASSTHRU") {
        return manager().objectCommands().define(
            operatorUser, {ObjectKind::Topic, name, {{Attr::TOPICSTR, string}, {Attr::WILDCARD, wildcard}}}, false,
            core::Pace::InSlices);
    }
    void remove() {
        manager().objectCommands().remove(operatorUser, ObjectKind::Topic, "ANCHOR", false);
        driven.turn();
    }
    bool isDefined() { return manager().objects().find(ObjectKind::Topic, "ANCHOR") != nullptr; }

    /// Returns the number of copies, which it then drops.
    std::size_t publish(const std::string& topic) {
        core::UnitOfWork work(manager().env());
        const wire::Descriptor descriptor{.priority = 0, .persistence = wire::persistence::no};
        const std::size_t copies =
            manager().router().publish(work, manager().topics().reach(topic), topic, {descriptor, "x"});
        work.unstageTo(0);
        return copies;
    }
    std::size_t subscriptionsAt(std::string_view string) {
        return static_cast<std::size_t>(std::ranges::count_if(manager().subscriptions().all(), [&](const auto& each) {
            return core::isWithin(each.second->settings().topic, string);
        }));
    }
    void turnUntil(const std::function<bool()>& condition) {
        for (int turns = 0; !condition(); ++turns) {
            if (turns == 200) {
                throw std::runtime_error("it does not end");
            }
            driven.turn();
        }
    }

    DrivenCore driven;
    std::unique_ptr<core::Session> session;
    core::Handle* producer = nullptr;
};

} // namespace

class AnchorMoveTest : public QObject {
    Q_OBJECT

private slots:
    void allSwitchAtOneMomentThoughTheyMoveInSlices_data() {
        QTest::addColumn<std::string>("string");
        QTest::newRow("elsewhere") << std::string("new");
        QTest::newRow("beneath itself") << std::string("old/x");
    }
    void allSwitchAtOneMomentThoughTheyMoveInSlices() {
        QFETCH(std::string, string);
        Site site;
        // Beneath itself, either topic is also matched by the `#` of the other place.
        const std::size_t strays = string == "new" ? 0 : many / 3;
        const auto move = site.define("ANCHOR", string);
        QVERIFY(!site.isDefined());
        for (int turns = 0; !move->hasEnded; ++turns) {
            QVERIFY(turns < 200);
            QVERIFY(site.driven.turn() < many / 3);
            QCOMPARE(site.producer->topic, site.isDefined() ? string + "/x" : "old/x");
            QCOMPARE(site.publish("old/x"), site.isDefined() ? strays : many);
            QCOMPARE(site.publish(string + "/x"), site.isDefined() ? many : strays);
            QCOMPARE(site.publish(string + "/y"), site.isDefined() ? many / 3 * 2 : strays);
        }
        QCOMPARE(site.subscriptionsAt(string + "/x"), many / 3);
        QCOMPARE(site.driven.storedRecords(core::record::anchorMove), 0U);
    }

    void manyProducersMoveInSlicesOrWhenTheyAreUsed() {
        Site site;
        site.define("ANCHOR", "old");
        site.turnUntil([&] { return site.isDefined(); });
        std::vector<core::Handle*> producers(4000);
        std::ranges::generate(producers, [&site] {
            return &site.driven.open(*site.session, {{.type = wire::object::topic, .name = "ANCHOR"}, "x"},
                                     wire::openOption::output);
        });
        const auto moved = [&] { return std::ranges::count(producers, "new/x", &core::Handle::topic); };
        site.remove();
        const auto move = site.define("ANCHOR", "new");
        site.turnUntil([&] { return site.isDefined(); });
        QVERIFY(moved() < std::ssize(producers) / 2);
        wire::Descriptor descriptor{.priority = 0};
        site.session->put(*producers.back(), descriptor, {}, "x");
        QCOMPARE(site.manager().queues().find("Q")->status().depth, many);
        site.turnUntil([&] { return move->hasEnded; });
        QCOMPARE(moved(), std::ssize(producers));
    }

    void itIsAllOrNoneAcrossCrashes() {
        Site site;
        site.define("ANCHOR", "new");
        site.driven.await(site.manager().journal().latest());
        site.crash();
        site.driven.settle();
        QVERIFY(!site.isDefined());
        QCOMPARE(site.subscriptionsAt("old"), many);

        site.define("ANCHOR", "new");
        site.turnUntil([&] { return site.isDefined(); });
        for (int crashes = 0; crashes < 2; ++crashes) {
            site.crash();
            QVERIFY(site.subscriptionsAt("old") > 0);
            QCOMPARE(site.publish("old/x"), 0U);
            QCOMPARE(site.publish("new/x"), many);
            site.driven.turn();
        }
        site.driven.settle();
        site.crash();
        QCOMPARE(site.subscriptionsAt("new"), many);
        QCOMPARE(site.driven.storedRecords(core::record::anchorMove), 0U);
    }

    void oneThatCannotMoveKeepsAllWhereTheyAre() {
        Site site;
        site.define("ANCHOR", "old");
        site.turnUntil([&] { return site.isDefined(); });
        site.subscribe(std::string(10'230, 'x'));
        site.remove();
        QVERIFY_THROWS_EXCEPTION(core::Refusal,
                                 site.manager().objectCommands().define(
                                     operatorUser, {ObjectKind::Topic, "ANCHOR", {{Attr::TOPICSTR, "much/longer"}}},
                                     false, core::Pace::AtOnce));
        QVERIFY(!site.isDefined());
        QCOMPARE(site.subscriptionsAt("old"), many + 1);
        QCOMPARE(site.producer->topic, "old/x");
    }

    void aSecondMoveWaitsForTheFirst() {
        Site site;
        site.define("ANCHOR", "new");
        site.turnUntil([&] { return site.isDefined(); });
        site.remove();
        const auto second = site.define("ANCHOR", "newer");
        std::set<std::size_t> copies;
        site.turnUntil([&] {
            copies.insert(site.publish(site.producer->topic));
            return second->hasEnded;
        });
        QCOMPARE(copies, std::set{many});
        QCOMPARE(site.subscriptionsAt("newer"), many);
    }

    void aBlockAtTheNewPlaceHoldsFromTheSwitchOn() {
        Site site;
        site.define("BLOCK", "new/x", "BLOCK");
        site.define("ANCHOR", "new");
        site.turnUntil([&] { return site.isDefined(); });
        QVERIFY(site.subscriptionsAt("old") > 0);
        QCOMPARE(site.publish("new/x"), many / 3);
    }
};

} // namespace orchard::test

QTEST_APPLESS_MAIN(orchard::test::AnchorMoveTest)
#include "anchor_move_test.moc"
