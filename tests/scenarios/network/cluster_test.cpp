#include "fixture.hpp"

#include <support/checks.hpp>

#include <deque>
#include <filesystem>

using namespace orchard::test;
namespace jms = orchard::jms;

namespace {

const std::string members = "DISPLAY CLUSQMGR(*)";

void defineReceiver(Node& node) {
    node.run({"DEFINE CHANNEL(TO." + node.name +
              ") CHLTYPE(CLUSRCVR) CLUSTER(DEMO) SHORTTMR(0) SHORTRTY(999999) CONNAME('" + node.process.server() +
              "')"});
}

void defineSender(Node& node, const Node& repository) {
    node.run({"DEFINE CHANNEL(TO." + repository.name + ") CHLTYPE(CLUSSDR) CLUSTER(DEMO) SHORTTMR(0) CONNAME('" +
              repository.process.server() + "')"});
}

/// Those to which it has a running sender.
std::string partnersOf(Node& node) {
    node.await("DISPLAY CHSTATUS(*) WHERE(STATUS NE RUNNING)", "XMITQ", "");
    return node.column("DISPLAY CHSTATUS(*) WHERE(CHLTYPE EQ CLUSSDR)", "RQMNAME");
}

/// QM1 and QM2 are the full repositories.
class Cluster {
public:
    explicit Cluster(int size) {
        for (int number = 1; number <= size; ++number) {
            defineReceiver(nodes.emplace_back("QM" + std::to_string(number)));
        }
        for (int number = 1; number <= size; ++number) {
            (*this)[number].run(number <= 2 ? Texts{"ALTER QMGR REPOS(DEMO)"} : Texts{});
            defineSender((*this)[number], (*this)[1 + number % 2]);
        }
        for (Node& node : nodes) {
            node.await(members, "CLUSQMGR",
                       &node == &nodes[0] || &node == &nodes[1] ? allBut("") : "QM1 QM2 " + node.name);
        }
    }

    Node& operator[](int number) { return nodes.at(static_cast<std::size_t>(number - 1)); }

    std::string allBut(const std::string& name) const {
        std::string names;
        for (const Node& node : nodes) {
            names += node.name == name ? "" : (names.empty() ? "" : " ") + node.name;
        }
        return names;
    }

    std::vector<jms::MessageConsumer> subscribeAll(const std::string& topic) {
        std::vector<jms::MessageConsumer> consumers;
        for (const Node& node : nodes) {
            consumers.push_back(node.subscribe(topic));
        }
        return consumers;
    }

    /// Each member publishes its name in turn, and each consumer must get just that.
    bool carriesFromAllToAll(const std::string& topic, const std::vector<jms::MessageConsumer>& consumers) {
        return std::ranges::all_of(nodes, [&](const Node& node) {
            node.publish(topic, {node.name});
            return std::ranges::all_of(consumers,
                                       [&](const jms::MessageConsumer& each) { return next(each) == node.name; });
        });
    }

    /// Of the messages that all the senders have sent.
    int crossings() {
        int sum = 0;
        for (Node& node : nodes) {
            std::istringstream counts(node.column("DISPLAY CHSTATUS(*) WHERE(CHLTYPE EQ CLUSSDR)", "MSGS"));
            for (int count = 0; counts >> count;) {
                sum += count;
            }
        }
        return sum;
    }

    std::deque<Node> nodes;
};

} // namespace

class ClusterTest : public QObject {
    Q_OBJECT

private slots:
    void directRoutingConnectsEveryone() {
        Cluster cluster{8};
        QCOMPARE(partnersOf(cluster[5]), "QM1 QM2");
        QCOMPARE(cluster[5].column("DISPLAY CLUSQMGR(*) WHERE(QMTYPE EQ REPOS)", "DEFTYPE"), "CLUSSDRA CLUSSDRB");
        cluster[4].run({"DEFINE TOPIC(SALES) TOPICSTR('sales') CLUSTER(DEMO)"});
        const std::vector<jms::MessageConsumer> consumers = cluster.subscribeAll("sales/#");
        const jms::MessageConsumer second = cluster[8].subscribe("sales/#");
        const jms::MessageConsumer outside = cluster[8].subscribe("other");
        for (Node& node : cluster.nodes) {
            node.await("DISPLAY TCLUSTER(SALES)", "CLUSQMGR", "QM4");
            node.awaitProxies(cluster.allBut(node.name));
        }
        cluster[3].publish("other", {"not shared"});
        QVERIFY(cluster.carriesFromAllToAll("sales/eu", consumers));
        QCOMPARE(cluster.crossings(), 8 * 7);
        for (Node& node : cluster.nodes) {
            QCOMPARE(partnersOf(node), cluster.allBut(node.name));
        }
    }

    void topicHostRoutingConnectsOnlyTheHost() {
        Cluster cluster{8};
        cluster[4].run({"DEFINE TOPIC(SALES) TOPICSTR('sales') CLUSTER(DEMO) CLROUTE(TOPICHOST)"});
        const std::vector<jms::MessageConsumer> consumers = cluster.subscribeAll("sales/eu");
        for (Node& node : cluster.nodes) {
            node.await("DISPLAY TCLUSTER(SALES)", "CLSTATE", "ACTIVE");
            node.awaitProxies(node.name == "QM4" ? cluster.allBut("QM4") : "QM4");
        }
        cluster[3].publish("sales/us", {"unwanted"});
        QVERIFY(cluster.carriesFromAllToAll("sales/eu", consumers));
        QCOMPARE(cluster.crossings(), 8 * 7);
        QCOMPARE(partnersOf(cluster[4]), cluster.allBut("QM4"));
        for (const int number : {3, 5, 6, 7, 8}) {
            QCOMPARE(partnersOf(cluster[number]), "QM1 QM2 QM4");
            QCOMPARE(cluster[number].column("DISPLAY CLUSQMGR(*) WHERE(DEFTYPE NE CLUSRCVR)", "CLUSQMGR"),
                     "QM1 QM2 QM4");
        }
    }

    void anotherHostTakesOver() {
        Cluster cluster{4};
        for (const int host : {1, 2}) {
            cluster[host].run({"DEFINE TOPIC(SALES) TOPICSTR('sales') CLUSTER(DEMO) CLROUTE(TOPICHOST)"});
        }
        cluster[3].publish("sales/kept", {"retained"}, {.retain = true});
        const jms::MessageConsumer consumer = cluster[4].subscribe("sales/#");
        QCOMPARE(next(consumer), "retained");
        cluster[3].awaitProxies("QM1 QM2");
        cluster[3].publish("sales/eu", {"a", "b"});
        QCOMPARE(next(consumer, 2), "a b");
        for (const int host : {1, 2}) {
            const std::string status = "DISPLAY CHSTATUS(TO." + cluster[host].name + ")";
            cluster[host].process.stop();
            cluster[3].await(status, "STATUS", "RETRYING");
            cluster[3].publish("sales/eu", {"without " + cluster[host].name});
            QCOMPARE(next(consumer), "without " + cluster[host].name);
            cluster[host].restart();
            cluster[3].await(status, "CAUSE", "");
        }
    }

    void aClusterTopicWorksLikeALocalOneAndSurvivesRestarts() {
        Cluster cluster{4};
        cluster[3].run({"DEFINE TOPIC(SALES) TOPICSTR('sales') CLUSTER(DEMO) DEFPRTY(7)"});
        cluster[4].await("DISPLAY TPSTATUS('sales')", "DEFPRTY", "7");
        cluster[4].run({"DEFINE QLOCAL(IN)", "DEFINE SUB(IN) TOPICOBJ(SALES) TOPICSTR('#') DEST(IN)"});
        cluster[3].awaitProxies("QM4");
        for (const int number : {1, 2, 4}) {
            cluster[number].process.kill();
        }
        cluster[3].restart();
        cluster[3].publish("sales/eu", {"a"});
        cluster[3].send(jms::Queue{"queue://QM4/IN"}, {"b"});
        cluster[4].restart();
        QCOMPARE(cluster[4].take("IN", 2), "a b");
        cluster[4].run({"DEFINE TOPIC(MINE) TOPICSTR('sales') DEFPRTY(2)"});
        QCOMPARE(cluster[4].column("DISPLAY TPSTATUS('sales')", "DEFPRTY"), "2");
        cluster[4].run({"DELETE TOPIC(MINE)"});
        QCOMPARE(cluster[4].column("DISPLAY TPSTATUS('sales')", "DEFPRTY"), "7");
        cluster[3].run({"ALTER TOPIC(SALES) CLUSTER('')"});
        cluster[3].awaitProxies("");
    }

    void conflictingTopicsAreRefusedOrShown() {
        Cluster cluster{3};
        cluster[1].run({"DEFINE TOPIC(SALES) TOPICSTR('sales') CLUSTER(DEMO)"});
        cluster[3].await("DISPLAY TCLUSTER(*)", "TOPIC", "SALES");
        VERIFY_CONTAINS(cluster[3].ask("DEFINE TOPIC(EU) TOPICSTR('sales/eu') CLUSTER(DEMO) CLROUTE(TOPICHOST)"),
                        "3368");
        VERIFY_CONTAINS(cluster[1].ask("ALTER TOPIC(SALES) CLROUTE(TOPICHOST)"), "3367");
        VERIFY_CONTAINS(cluster[3].ask("ALTER QMGR PSCLUS(DISABLED)"), "3360");

        Node late{"QM4"};
        late.run({"DEFINE TOPIC(SALES) TOPICSTR('sales') CLUSTER(DEMO) CLROUTE(TOPICHOST)"});
        QCOMPARE(late.column("DISPLAY TCLUSTER(*)", "CLSTATE"), "PENDING");
        defineReceiver(late);
        defineSender(late, cluster[1]);
        for (Node* node : {&late, &cluster[3]}) {
            node->await("DISPLAY TCLUSTER(*) WHERE(CLSTATE EQ INVALID)", "CLUSQMGR", "QM4");
            VERIFY_CONTAINS(node->ask("DISPLAY TOPIC(SALES) TYPE(CLUSTER)"), "conflicts with topic SALES of QM1");
            QVERIFY(node->logs("is ignored: it conflicts with topic SALES of QM1"));
        }
    }

    void psclusKeepsAMemberOutOfPublishing() {
        Cluster cluster{4};
        cluster[4].run({"ALTER QMGR PSCLUS(DISABLED)"});
        VERIFY_CONTAINS(cluster[4].ask("DEFINE TOPIC(T) TOPICSTR('t') CLUSTER(DEMO)"), "3359");
        cluster[1].run({"DEFINE TOPIC(T) TOPICSTR('t') CLUSTER(DEMO)"});
        const std::vector<jms::MessageConsumer> consumers = cluster.subscribeAll("t");
        cluster[1].awaitProxies("QM2 QM3");
        cluster[3].awaitProxies("QM1 QM2");
        QCOMPARE(cluster[4].column("DISPLAY TCLUSTER(*)", "TOPIC"), "");
        cluster[4].awaitProxies("");
        cluster[4].run({"ALTER QMGR PSCLUS(ENABLED)"});
        cluster[3].awaitProxies("QM1 QM2 QM4");
        cluster[4].awaitProxies("QM1 QM2 QM3");
    }

    void aMemberLeavesReturnsAndIsRemoved() {
        Cluster cluster{4};
        cluster[1].run({"DEFINE TOPIC(T) TOPICSTR('t') CLUSTER(DEMO)"});
        const std::vector<jms::MessageConsumer> consumers = cluster.subscribeAll("t");
        cluster[3].awaitProxies("QM1 QM2 QM4");
        cluster[4].run({"ALTER CHANNEL(TO.QM4) CHLTYPE(CLUSRCVR) CLUSTER('')"});
        for (const int number : {1, 2, 3}) {
            cluster[number].await(members, "CLUSQMGR", "QM1 QM2 QM3");
            cluster[number].await("DISPLAY QLOCAL(SYSTEM.CLUSTER.TRANSMIT.TO.QM4)", "QUEUE", "");
        }
        cluster[3].awaitProxies("QM1 QM2");
        cluster[4].awaitProxies("");
        cluster[4].await("DISPLAY CHSTATUS(*) WHERE(CHLTYPE EQ CLUSSDR)", "CHANNEL", "");

        cluster[4].run({"ALTER CHANNEL(TO.QM4) CHLTYPE(CLUSRCVR) CLUSTER(DEMO)"});
        for (Node& node : cluster.nodes) {
            node.awaitProxies(cluster.allBut(node.name));
        }
        QVERIFY(cluster.carriesFromAllToAll("t", consumers));

        for (const int number : {1, 2, 3}) {
            cluster[number].await("DISPLAY CHSTATUS(TO.QM4)", "XQMSGSA", "0");
        }
        cluster[4].process.kill();
        VERIFY_CONTAINS(cluster[3].ask("RESET CLUSTER(DEMO) ACTION(FORCEREMOVE) QMNAME(QM4)"), "full repository");
        cluster[1].run({"RESET CLUSTER(DEMO) ACTION(FORCEREMOVE) QMNAME(QM4)"});
        cluster[3].awaitProxies("QM1 QM2");

        Node successor{"QM4"};
        const jms::MessageConsumer consumer = successor.subscribe("t");
        defineReceiver(successor);
        defineSender(successor, cluster[2]);
        cluster[3].awaitProxies("QM1 QM2 QM4");
        cluster[3].publish("t", {"welcome"});
        QCOMPARE(next(consumer), "welcome");
    }

    void namelistsPutOneChannelInTwoClusters() {
        Node hub{"QM1"};
        Node spoke{"QM2"};
        hub.run({"DEFINE NAMELIST(BOTH) NAMES(RED, BLUE)", "ALTER QMGR REPOSNL(BOTH)",
                 "DEFINE CHANNEL(TO.QM1) CHLTYPE(CLUSRCVR) CLUSNL(BOTH) CONNAME('" + hub.process.server() + "')",
                 "DEFINE TOPIC(RED) TOPICSTR('red') CLUSTER(RED)",
                 "DEFINE TOPIC(BLUE) TOPICSTR('blue') CLUSTER(BLUE)"});
        spoke.run({"DEFINE CHANNEL(TO.QM2) CHLTYPE(CLUSRCVR) CLUSTER(BLUE) CONNAME('" + spoke.process.server() + "')",
                   "DEFINE CHANNEL(TO.QM1) CHLTYPE(CLUSSDR) CLUSTER(BLUE) CONNAME('" + hub.process.server() + "')",
                   "REFRESH CLUSTER(BLUE)"});
        const jms::MessageConsumer consumer = spoke.subscribe("#");
        hub.awaitProxies("QM2");
        QCOMPARE(spoke.column("DISPLAY TCLUSTER(*)", "TOPIC"), "BLUE");
        hub.publish("red", {"red"});
        hub.publish("blue", {"blue"});
        QCOMPARE(next(consumer), "blue");
    }

    void aHierarchyHangsOnAMember() {
        Cluster cluster{3};
        Node child{"LEAF"};
        adopt(cluster[3], child);
        cluster[1].run({"DEFINE TOPIC(T) TOPICSTR('t') CLUSTER(DEMO) CLROUTE(TOPICHOST)"});
        const jms::MessageConsumer below = child.subscribe("t");
        const jms::MessageConsumer inside = cluster[2].subscribe("t");
        cluster[2].awaitProxies("QM1");
        child.awaitProxies("QM3");
        cluster[2].publish("t", {"down"});
        QCOMPARE(next(below), "down");
        child.publish("t", {"up"});
        QCOMPARE(next(inside, 2), "down up");

        // A second way in makes a loop that no parent can see.
        addChannel(cluster[2], child);
        addChannel(child, cluster[2]);
        cluster[2].run({"ALTER QMGR PARENT(LEAF) DEADQ(SYSTEM.DEAD.LETTER.QUEUE)"});
        cluster[2].awaitProxies("LEAF QM1");
        child.awaitProxies("QM2 QM3");
        cluster[2].publish("t", {"round"});
        QVERIFY(cluster[2].logs("2541"));
        QCOMPARE(cluster[2].take("SYSTEM.DEAD.LETTER.QUEUE", 1), "round");
    }

    void theSampleStartsAClusterThatTheBenchmarkCanMeasure() {
        const std::filesystem::path orchard = orchardCommand({}).arguments.front();
        const std::string script =
            "set -e; echo 'ALTER TOPIC(SYSTEM.BASE.TOPIC) CLUSTER(DEMO)' | \"$0\" mqsc --server $QM1;"
            "for w in w3 w5; do \"$0\" bench $w --seconds 0.3 --server $QM1 --peer $QM2; done;"
            "\"$0\" bench reach --seconds 0.3 --server $QM3 --peer $QM1,$QM2";
        const Outcome outcome =
            run({.arguments = {"bash", CLUSTER_SAMPLE, "--members", "3", "bash", "-c", script, orchard},
                 .environment = {{"ORCHARD_BUILD", orchard.parent_path().parent_path()}},
                 .orphanSignal = SIGTERM});
        VERIFY_EXIT(outcome, 0);
        VERIFY_CONTAINS(outcome.out, "QM3 received: hello from QM1");
        QVERIFY(std::stod(outcome.lines().back()) > 0);
    }
};

QTEST_GUILESS_MAIN(ClusterTest)
#include "cluster_test.moc"
