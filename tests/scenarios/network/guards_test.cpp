// What a queue manager holds its channels to: its logins and its memory.

#include "fixture.hpp"

#include <faults/broker.hpp>
#include <support/checks.hpp>

using namespace orchard::test;
namespace jms = orchard::jms;
namespace faults = orchard::faults;

namespace {

const std::string status = "DISPLAY CHSTATUS(QM1.TO.QM2)";
const std::string loginsOn = "ALTER QMGR CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)";

} // namespace

class GuardsTest : public QObject {
    Q_OBJECT

private slots:
    /// The test's own connections are made first, and keep their authority.
    void withLoginsOnAChannelActsAsNobodyUntilItIsGivenAUser() {
        Node one{"QM1"};
        Node two{"QM2"};
        two.run({"DEFINE QLOCAL(OPEN)", "DEFINE QLOCAL(SHUT)", "DEFINE QLOCAL(DEAD)", "ALTER QMGR DEADQ(DEAD)"});
        const jms::Session reader = two.session();
        const jms::MessageConsumer open = reader.createConsumer(jms::Queue{"OPEN"});
        const jms::MessageConsumer dead = reader.createConsumer(jms::Queue{"DEAD"});
        two.run({"ALTER AUTHINFO(SYSTEM.DEFAULT.AUTHINFO.IDPWOS) AUTHTYPE(IDPWOS) CHCKCLNT(REQUIRED)", loginsOn});
        addChannel(one, two);
        one.send(jms::Queue{"queue://QM2/SHUT"}, {"shut"});
        one.send(jms::Queue{"queue://QM2/OPEN"}, {"open"});
        one.awaitPart(status, "CAUSE", "refuses this queue manager");
        QVERIFY(two.logs("user nobody may not connect"));
        QVERIFY(!open.receiveNoWait());

        two.run({"SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('branch') AUTHADD(CONNECT)",
                 "SET AUTHREC PROFILE(OPEN) OBJTYPE(QUEUE) PRINCIPAL('branch') AUTHADD(PUT)",
                 "ALTER CHANNEL(QM1.TO.QM2) CHLTYPE(RCVR) MCAUSER('branch')"});
        QCOMPARE(next(open), "open");
        QCOMPARE(next(dead), "shut");
        QCOMPARE(two.column(status, "MCAUSER"), "branch");
    }

    void aHierarchyWorksWithLoginsOnAtBothEnds() {
        Node one{"QM1"};
        Node two{"QM2"};
        const jms::MessageConsumer prices = two.subscribe("prices");
        const jms::Session publisher = one.session();
        for (Node* node : {&one, &two}) {
            node->run({loginsOn, "DEFINE TOPIC(PRICES) TOPICSTR('prices')",
                       "SET CHLAUTH('*.TO.*') TYPE(QMGRMAP) QMNAME('QM*') ADDRESS('127.0.0.1') MCAUSER('peer')",
                       "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('peer') AUTHADD(CONNECT)",
                       "SET AUTHREC PROFILE('SYSTEM.INTER.QMGR.*') OBJTYPE(QUEUE) PRINCIPAL('peer') AUTHADD(PUT)",
                       "SET AUTHREC PROFILE(PRICES) OBJTYPE(TOPIC) PRINCIPAL('peer') AUTHADD(PUB, SUB)"});
        }
        adopt(one, two);
        one.awaitProxies("QM2");
        publisher.createProducer(jms::Topic{"prices"}).send(jms::TextMessage{"1.25"});
        QCOMPARE(next(prices), "1.25");
    }

    void manyChannelsShareTheMemoryBudget_data() {
        QTest::addColumn<int>("count");
        QTest::addColumn<int>("size");
        QTest::addColumn<bool>("isPagedOut");
        QTest::newRow("small") << 120 << (32 << 10) << false;
        QTest::newRow("large") << 1 << (4 << 20) - 4096 << false;
        QTest::newRow("large and paged out") << 2 << (2 << 20) << true;
    }
    /// One publication is copied to each channel, so they all have much to carry at the same moment.
    void manyChannelsShareTheMemoryBudget() {
        QFETCH(int, count);
        QFETCH(int, size);
        QFETCH(bool, isPagedOut);
        constexpr int channels = 24;
        BrokerProcess one({"QM1", "--memory", "64MiB"});
        BrokerProcess two({"QM2", "--memory", "64MiB"});
        std::string senders;
        std::string starts;
        std::string receivers = "DEFINE QLOCAL(IN) MAXDEPTH(999999)\n";
        for (int index = 0; index < channels; ++index) {
            const std::string name = "(WAY" + std::to_string(index) + ")";
            receivers += "DEFINE CHANNEL" + name + " CHLTYPE(RCVR)\n";
            senders += "DEFINE QLOCAL" + name + " USAGE(XMITQ)\nDEFINE CHANNEL" + name + " CHLTYPE(SDR) CONNAME('" +
                       two.server() + "') XMITQ" + name + "\n";
            senders += "DEFINE QREMOTE(TO." + name.substr(1) + " RNAME(IN) RQMNAME(QM2) XMITQ" + name + "\n";
            senders += "DEFINE SUB" + name + " TOPICSTR('t') DEST(TO." + name.substr(1) + "\n";
            starts += "START CHANNEL" + name + "\n";
        }
        two.runMqsc(receivers);
        one.runMqsc(isPagedOut ? senders : senders + starts);
        faults::sendNumbered(one.connectionFactory().createConnection().createSession(jms::SessionMode::Transacted),
                             jms::Topic{"t"}, 1, count, size);
        if (isPagedOut) {
            one.restart();
            one.runMqsc(starts);
        }
        const std::string depth = "CURDEPTH(" + std::to_string(channels * count) + ")";
        QVERIFY(waitUntil([&] { return two.runMqsc("DISPLAY QLOCAL(IN) CURDEPTH").find(depth) != std::string::npos; }));
        QVERIFY(faults::stayedWithin(one, 64));
        QVERIFY(faults::stayedWithin(two, 64));
    }
};

QTEST_GUILESS_MAIN(GuardsTest)
#include "guards_test.moc"
