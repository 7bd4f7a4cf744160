// Queued publish/subscribe against running queue managers.

#include "../../unit/queued/folders.hpp"
#include "fixture.hpp"

#include <support/checks.hpp>
#include <support/wait.hpp>

using namespace orchard;
using namespace orchard::test;

namespace {

/// Sends one command for each body, with an RFH2 of its own in place of JMS's.
void sendCommands(const Node& node, const std::string& queue, const std::string& items, const Texts& bodies = {""}) {
    jms::Session session = node.session(jms::SessionMode::Transacted);
    jms::MessageProducer producer = session.createProducer(jms::Queue{"queue://" + queue + "?targetClient=1"});
    for (const std::string& body : bodies) {
        jms::BytesMessage command = session.createBytesMessage();
        command.writeBytes(withFolders({psc(items)}, body));
        command.setStringProperty("JMS_IBM_Format", wire::format::rfh2);
        command.setIntProperty("JMS_IBM_Encoding", wire::littleEndianEncoding);
        producer.send(command);
    }
    session.commit();
}

const std::string localControl = std::string("/") + control;
const std::string localStream = std::string("/") + stream;

} // namespace

class QueuedTest : public QObject {
    Q_OBJECT

private slots:
    void killsNeitherLoseNorRepeatAPublication() {
        Node node("QM1");
        node.run({"DEFINE QLOCAL(S1) MAXDEPTH(99999)"});
        node.session().createSharedDurableConsumer(jms::Topic{"a"}, "native").close();
        sendCommands(node, localControl, "RegSub;Topic=a;QName=S1");
        node.await("DISPLAY SUB(SYSTEM.QUEUED.*) DEST", "DEST", "S1");
        Texts bodies;
        std::string expected;
        for (int round = 0; round < 4; ++round) {
            bodies.clear();
            while (bodies.size() < 1100) {
                bodies.push_back(std::to_string(round) + "." + std::to_string(bodies.size()));
                expected += bodies.back() + " ";
            }
            // The commit returns while they are being carried out, which takes several turns and syncs.
            sendCommands(node, localStream, "Publish;Topic=a", bodies);
            node.restart();
        }
        sendCommands(node, localStream, "Publish;Topic=a", {"end"});
        expected += "end";
        for (const bool isNative : {false, true}) {
            jms::Session session = node.session(jms::SessionMode::DupsOkAcknowledge);
            const jms::MessageConsumer consumer = isNative
                                                      ? session.createSharedDurableConsumer(jms::Topic{"a"}, "native")
                                                      : session.createConsumer(jms::Queue{"S1"});
            QVERIFY(next(consumer, 4 * bodies.size() + 1) == expected);
        }
    }

    void commandsFromAChannelHaveItsUsersAuthority() {
        Node branch("QM1");
        Node hub("QM2");
        branch.run({"DEFINE QLOCAL(S1)"});
        hub.run({"DEFINE TOPIC(PUBLIC) TOPICSTR('public')", "ALTER QMGR DEADQ(SYSTEM.DEAD.LETTER.QUEUE) PSRTYCNT(0)",
                 "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('branch') AUTHADD(CONNECT)",
                 "SET AUTHREC PROFILE('SYSTEM.BROKER.**') OBJTYPE(QUEUE) PRINCIPAL('branch') AUTHADD(PUT)",
                 "SET AUTHREC PROFILE(QM1) OBJTYPE(QUEUE) PRINCIPAL('branch') AUTHADD(PUT)",
                 "SET AUTHREC PROFILE(PUBLIC) OBJTYPE(TOPIC) PRINCIPAL('branch') AUTHADD(PUB, SUB)",
                 "SET CHLAUTH('QM1.*') TYPE(QMGRMAP) QMNAME(QM1) ADDRESS('127.0.0.1') MCAUSER('branch')"});
        addChannel(branch, hub);
        addChannel(hub, branch);
        sendCommands(branch, "QM2" + localControl, "RegSub;Topic=private;QName=S1");
        sendCommands(branch, "QM2" + localControl, "RegSub;Topic=public;QName=S1");
        hub.await("DISPLAY SUB(SYSTEM.QUEUED.*) SUBUSER", "SUBUSER", "branch");
        QVERIFY(hub.logs("user branch may not subscribe to topic 'private'"));

        hub.publish("private", {"secret"});
        hub.publish("public", {"native"});
        sendCommands(branch, "QM2" + localStream, "Publish;Topic=public", {"queued"});
        QCOMPARE(branch.take("S1", 2), "native queued");
    }

    void ourClientIsNativeWhateverItsVersion6PropertiesSay() {
        Node node("QM1");
        node.run({"ALTER QMGR PSMODE(COMPAT)"});
        jms::ConnectionFactory factory = node.process.connectionFactory();
        QVERIFY_THROWS_EXCEPTION(jms::JMSException, factory.setProperty("PROVIDERVERSION", "6"));
        const std::map<std::string, std::string> properties{
            {"BROKERVER", "V2"},    {"BROKERCONQ", "NONE"},     {"BROKERSUBQ", "NONE"}, {"BROKERCCSUBQ", "NONE"},
            {"BROKERQMGR", "NONE"}, {"MSGSELECTION", "BROKER"}, {"SUBSTORE", "QUEUE"},  {"STATREFRESHINT", "1"},
            {"CLEANUP", "STRONG"},  {"CLEANUPINT", "1"},        {"PUBACKINT", "1"},     {"SPARSESUBS", "YES"},
            {"POLLINGINT", "1"},    {"MSGBATCHSZ", "1"}};
        for (const auto& [name, value] : properties) {
            factory.setProperty(name, value);
        }
        jms::JMSContext context = factory.createContext();
        auto consumer = context.createConsumer(jms::Topic{"a"});
        context.createProducer().send(jms::Topic{"a"}, "native");
        QCOMPARE(consumer.receive(patience).value().getBody<std::string>(), "native");
    }

    void aLocalPublicationStaysOnItsQueueManager() {
        Node parent("QM1");
        Node child("QM2");
        adopt(parent, child);
        const jms::MessageConsumer near = parent.subscribe("a");
        const jms::MessageConsumer far = child.subscribe("a");
        parent.awaitProxies("QM2");
        sendCommands(parent, localStream, "Publish;Topic=a;PubOpt=Local", {"local"});
        sendCommands(parent, localStream, "Publish;Topic=a;SeqNum=1", {"global"});
        QCOMPARE(next(near, 2), "local global");
        QCOMPARE(next(far), "global");
    }
};

QTEST_GUILESS_MAIN(QueuedTest)
#include "queued_test.moc"
