#include "fixture.hpp"

#include <support/checks.hpp>
#include <support/many_subscriptions.hpp>

using namespace orchard::test;
namespace jms = orchard::jms;

namespace {

/// On this connection of the channel. Control messages are not counted.
std::string crossed(Node& from, const Node& to) {
    return from.column("DISPLAY CHSTATUS(" + channelName(from, to) + ")", "MSGS");
}

void awaitProxyTopics(Node& node, const std::string& topics) {
    node.await("DISPLAY SUB(*) SUBTYPE(PROXY)", "TOPICSTR", topics);
}

struct Family {
    Family() { adopt(parent, child); }
    Node parent{"QM1"};
    Node child{"QM2"};
};

} // namespace

class HierarchyTest : public QObject {
    Q_OBJECT

private slots:
    void aNewParentIsAskedForMoreTopicsThanOneTurnLooksAt() {
        constexpr int topics = 2500;
        Node parent{"QM1"};
        Node child{"QM2"};
        const jms::Session session = child.session();
        std::vector<jms::MessageConsumer> consumers;
        consumers.reserve(topics);
        for (int number = 0; number < topics; ++number) {
            consumers.push_back(session.createConsumer(jms::Topic{"t/" + std::to_string(number)}));
        }
        adopt(parent, child);
        parent.await("DISPLAY PUBSUB", "SUBCOUNT", std::to_string(topics));
        child.run({"DEFINE TOPIC(T) TOPICSTR('t') PROXYSUB(FORCE)"});
        awaitProxyTopics(parent, "t/#");
        child.run({"DELETE TOPIC(T)"});
        parent.await("DISPLAY PUBSUB", "SUBCOUNT", std::to_string(topics));
        child.run({"ALTER QMGR PARENT('')"});
        parent.await("DISPLAY PUBSUB", "SUBCOUNT", "0");
    }

    void publicationsForVeryManySubscriptionsKeepTheirOrder() {
        constexpr int many = 8300;
        Family family;
        auto& [parent, child] = family;
        child.run({"DEFINE QLOCAL(REST) MAXDEPTH(999999)", "DEFINE QLOCAL(LAST)", "DEFINE TOPIC(T) TOPICSTR('t')",
                   "DEFINE QALIAS(T) TARGTYPE(TOPIC) TARGET(T)"});
        defineSubscriptions(child.process, many, "TOPICSTR('t') DEST(REST)");
        child.run({"DEFINE SUB(LAST) TOPICSTR('t') DEST(LAST)"});
        awaitProxyTopics(parent, "t");
        parent.publish("t", {"a", "b"}, {.retain = true});
        parent.send(jms::Queue{"queue://QM2/T"}, {"c"});
        parent.send(jms::Queue{"queue://QM2/LAST"}, {"d"});
        QCOMPARE(child.take("LAST", 4), "a b c d");
        parent.publish("t", {"e"});
        child.restart();
        parent.send(jms::Queue{"queue://QM2/LAST"}, {"f"});
        QCOMPARE(child.take("LAST", 2), "e f");
        child.await("DISPLAY QLOCAL(REST) CURDEPTH", "CURDEPTH", std::to_string(4 * many));
    }

    void publicationsWaitForAStoppedMemberInTheMiddle() {
        Node one{"QM1"};
        Node two{"QM2"};
        Node three{"QM3"};
        Node four{"QM4"};
        adopt(one, two);
        adopt(one, three);
        adopt(three, four);
        QCOMPARE(one.column("DISPLAY PUBSUB TYPE(CHILD)", "QMNAME"), "QM2 QM3");
        four.run({"DEFINE QLOCAL(NEWS)", "DEFINE SUB(NEWS) TOPICSTR('news') DEST(NEWS)"});
        const jms::MessageConsumer atRoot = one.subscribe("news");
        two.awaitProxies("QM1");
        one.awaitProxies("QM3");
        two.publish("news", {"before"});
        QCOMPARE(four.take("NEWS", 1), "before");
        one.await("DISPLAY QLOCAL(QM3)", "CURDEPTH", "0");

        three.process.kill();
        two.publish("news", {"a", "b", "c"});
        QCOMPARE(next(atRoot, 4), "before a b c");
        QCOMPARE(one.column("DISPLAY QLOCAL(QM3)", "CURDEPTH"), "3");
        QCOMPARE(four.column("DISPLAY QLOCAL(NEWS)", "CURDEPTH"), "0");
        one.awaitPart("DISPLAY PUBSUB TYPE(CHILD)", "CAUSE", "QM1.TO.QM3 cannot run");
        one.restart();
        three.restart();
        two.publish("news", {"after"});
        QCOMPARE(four.take("NEWS", 4), "a b c after");

        four.run({"DELETE SUB(NEWS)"});
        two.awaitProxies("");
    }

    void oneCopyCrossesAndOnlyWhileItIsWanted() {
        auto [parent, child] = Family();
        std::optional first = child.subscribe("fruit/apples");
        std::optional second = child.subscribe("fruit/apples");
        std::optional wide = child.subscribe("fruit/+");
        awaitProxyTopics(parent, "fruit/+ fruit/apples");
        QCOMPARE(parent.column("DISPLAY SUB(SYSTEM.PROXY*)", "SUB"), "");
        VERIFY_CONTAINS(parent.ask("DELETE SUB('SYSTEM.PROXY.QM2 fruit/+')"), "by the network alone");
        parent.publish("fish", {"unwanted"});
        parent.publish("fruit/apples", {"a"});
        QCOMPARE(next(*first) + next(*second) + next(*wide), "aaa");
        QCOMPARE(crossed(parent, child), "1");

        first.reset();
        wide.reset();
        awaitProxyTopics(parent, "fruit/apples");
        second.reset();
        awaitProxyTopics(parent, "");
        parent.publish("fruit/apples", {"unwanted"});
        QCOMPARE(parent.column("DISPLAY QLOCAL(QM2)", "CURDEPTH") + crossed(parent, child), "01");
    }

    void aPublicationDoesNotComeBack() {
        auto [parent, child] = Family();
        const jms::MessageConsumer above = parent.subscribe("t");
        const jms::MessageConsumer below = child.subscribe("t");
        parent.awaitProxies("QM2");
        child.awaitProxies("QM1");
        parent.publish("t", {"down"});
        QCOMPARE(next(below), "down");
        child.publish("t", {"up"});
        QCOMPARE(next(above, 2), "down up");
        QCOMPARE(crossed(parent, child) + crossed(child, parent), "11");
    }

    void wildcardsAndSelectorsApplyAtHome() {
        auto [parent, child] = Family();
        const jms::MessageConsumer byCharacter = child.subscribe("a/b/c*d", {.characterWildcards = true});
        const jms::MessageConsumer urgent = child.subscribe("a/b/x", {.selector = "JMSPriority > 5"});
        awaitProxyTopics(parent, "a/b/# a/b/x");
        parent.publish("a/b/x", {"plain"});
        parent.publish("a/b/cold", {"cold"});
        const jms::MessageProducer producer = parent.session().createProducer(jms::Topic{"a/b/x"});
        producer.setPriority(9);
        producer.send(jms::TextMessage{"urgent"});
        QCOMPARE(next(byCharacter), "cold");
        QCOMPARE(next(urgent), "urgent");
        QVERIFY(!byCharacter.receiveNoWait() && !urgent.receiveNoWait());
    }

    void scopesKeepThingsAtHome() {
        auto [parent, child] = Family();
        parent.run({"DEFINE TOPIC(SECRET) TOPICSTR('t/secret') PUBSCOPE(QMGR)"});
        child.run({"DEFINE TOPIC(DEAF) TOPICSTR('t/deaf') SUBSCOPE(QMGR)"});
        const jms::MessageConsumer deaf = child.subscribe("t/deaf");
        const jms::MessageConsumer local = child.subscribe("t/open", {.queueManagerScope = true});
        const jms::MessageConsumer all = child.subscribe("t/#");
        const jms::MessageConsumer atHome = parent.subscribe("t/secret");
        awaitProxyTopics(parent, "t/#");
        parent.publish("t/secret", {"secret"});
        parent.publish("t/open", {"narrowed"}, {.queueManagerScope = true});
        parent.publish("t/deaf", {"unheard"});
        parent.publish("t/open", {"open"});
        QCOMPARE(next(all), "open");
        QCOMPARE(next(atHome), "secret");
        QCOMPARE(crossed(parent, child), "2");
        QVERIFY(!deaf.receiveNoWait() && !local.receiveNoWait());
    }

    void aForcedProxyNeedsNoSubscriber() {
        auto [parent, child] = Family();
        child.run({"DEFINE TOPIC(T) TOPICSTR('t') PROXYSUB(FORCE)"});
        awaitProxyTopics(parent, "t/#");
        const jms::MessageConsumer inside = child.subscribe("t/a");
        const jms::MessageConsumer outside = child.subscribe("u");
        awaitProxyTopics(parent, "t/# u");
        parent.publish("t/a", {"a"});
        QCOMPARE(next(inside), "a");
        child.run({"ALTER TOPIC(T) PROXYSUB(FIRSTUSE)"});
        awaitProxyTopics(parent, "t/a u");
    }

    void retainedPublicationsReachNewSubscribersOnce() {
        auto [parent, child] = Family();
        Node grandchild{"QM3"};
        adopt(child, grandchild);
        parent.publish("t/a", {"old"}, {.retain = true});
        parent.publish("t/local", {"private"}, {.retain = true, .queueManagerScope = true});
        std::optional onlyNew = grandchild.subscribe("t/a", {.newPublicationsOnly = true});
        grandchild.await("DISPLAY TPSTATUS('t/a')", "RETAINED", "YES");
        std::optional first = grandchild.subscribe("t/a");
        QCOMPARE(next(*first), "old");
        std::optional wider = grandchild.subscribe("t/#");
        awaitProxyTopics(parent, "t/# t/a");
        parent.publish("t/a", {"live"}, {.retain = true});
        QCOMPARE(next(*first) + next(*onlyNew), "livelive");
        QCOMPARE(next(*wider, 2), "old live");

        // Once nobody asks, the copies would go stale, so they go.
        first.reset();
        wider.reset();
        onlyNew.reset();
        awaitProxyTopics(parent, "");
        parent.publish("t/a", {"newest"}, {.retain = true});
        QCOMPARE(next(grandchild.subscribe("t/a")), "newest");
    }

    void aLoopIsRefusedUntilItIsOpened() {
        auto [one, two] = Family();
        Node three{"QM3"};
        adopt(two, three);
        addChannel(one, three);
        addChannel(three, one);
        VERIFY_CONTAINS(one.ask("ALTER QMGR PARENT(QM1)"), "its own PARENT");
        one.run({"ALTER QMGR PARENT(QM3)"});
        one.await("DISPLAY PUBSUB TYPE(PARENT)", "STATUS", "REFUSED");
        QVERIFY(one.logs("would form a loop: QM1 > QM3 > QM2 > QM1"));
        const jms::MessageConsumer consumer = three.subscribe("t");
        one.awaitProxies("QM2");

        two.run({"ALTER QMGR PARENT('')"});
        one.await("DISPLAY PUBSUB TYPE(PARENT)", "STATUS", "ACTIVE");
        one.awaitProxies("QM3");
        QCOMPARE(one.column("DISPLAY PUBSUB TYPE(CHILD)", "QMNAME"), "");
        one.publish("t", {"a"});
        QCOMPARE(next(consumer), "a");
    }

    void statusSaysWhatIsMissing() {
        Node parent{"QM1"};
        Node child{"QM2"};
        child.run({"ALTER QMGR PARENT(QM1)"});
        VERIFY_CONTAINS(child.ask("DISPLAY PUBSUB TYPE(PARENT)"), "no route from QM2 to queue manager QM1");
        addChannel(child, parent);
        parent.awaitPart("DISPLAY PUBSUB TYPE(CHILD)", "CAUSE", "no route from QM1 to queue manager QM2");
        QCOMPARE(child.column("DISPLAY PUBSUB TYPE(PARENT)", "STATUS"), "STARTING");
        const jms::MessageConsumer consumer = child.subscribe("t");
        addChannel(parent, child);
        parent.awaitProxies("QM2");
        child.process.kill();
        parent.run({"RESET QMGR TYPE(PUBSUB) CHILD(QM2)"});
        parent.awaitProxies("");
    }
};

QTEST_GUILESS_MAIN(HierarchyTest)
#include "hierarchy_test.moc"
