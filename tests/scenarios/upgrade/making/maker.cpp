// Run by make.sh. Leaves QM1 as a crash does, with changes both in its tables and in its log, and QM2 stopped in order.
// QM1.sql is a copy of QM1 in PostgreSQL.
#include "../contents.hpp"

#include <support/broker_process.hpp>
#include <support/postgres.hpp>
#include <support/proxy.hpp>

#include <filesystem>
#include <fstream>
#include <iostream>

namespace jms = orchard::jms;
using namespace orchard::test;
using namespace std::chrono_literals;

namespace {

void require(bool holds, const std::string& what) {
    if (!holds) {
        throw std::runtime_error(what);
    }
}

std::string succeed(const Command& command, std::string_view input = {}) {
    const Outcome outcome = run(command, input);
    require(outcome.exitCode == 0, outcome.describe());
    return outcome.out;
}

void await(const BrokerProcess& broker, const std::string& command, const std::string& text) {
    require(waitUntil([&] { return run(broker.client({"mqsc", "-e"}), command).out.find(text) != std::string::npos; }),
            command + " never showed " + text);
}

std::string connectionName(std::uint16_t port) {
    return " CONNAME('127.0.0.1(" + std::to_string(port) + ")')\n";
}

void sendEachKind(const jms::JMSContext& context) {
    const jms::Queue kinds{"KINDS"};
    jms::TextMessage text = context.createTextMessage("Äpfel 🍎");
    text.setJMSCorrelationID("order 7");
    text.setJMSType("price");
    text.setJMSReplyTo(jms::Queue{"ORDERED"});
    text.setBooleanProperty("ripe", true);
    text.setLongProperty("count", 5'000'000'000);
    text.setDoubleProperty("price", 1.25);
    jms::MapMessage map = context.createMapMessage();
    map.setInt("crates", 12);
    jms::StreamMessage stream = context.createStreamMessage();
    stream.writeString("first");
    context.createProducer()
        .send(kinds, text)
        .send(kinds, map)
        .send(kinds, stream)
        .send(kinds, context.createObjectMessage(jms::Bytes(3)))
        .send(kinds, context.createMessage())
        .send(jms::Queue{"LARGE"}, contents::largeBody());
}

void sendOrderedAndTimed(const jms::JMSContext& context) {
    const jms::Queue ordered{"ORDERED"};
    context.createProducer().setPriority(1).setJMSCorrelationID("wanted").send(ordered, "picked");
    context.createProducer().setProperty("JMSXGroupID", "crate").send(ordered, "group 1").send(ordered, "group 2");
    context.createProducer().setPriority(2).send(ordered, "low").setPriority(9).send(ordered, "high");

    const jms::Queue timed{"TIMED"};
    context.createProducer().setDeliveryDelay(contents::millennium).send(timed, "not due");
    context.createProducer().setDeliveryDelay(2s).send(timed, "due");
    context.createProducer().setTimeToLive(contents::millennium).send(timed, "lasting");
}

void failTwice(const jms::ConnectionFactory& factory) {
    factory.createContext().createProducer().send(jms::Queue{"POISON"}, "poison");
    const jms::JMSContext context = factory.createContext(jms::SessionMode::Transacted);
    const jms::JMSConsumer consumer = context.createConsumer(jms::Queue{"POISON"});
    for (int failure = 0; failure < 2; ++failure) {
        require(consumer.receive(patience).has_value(), "no poison message");
        context.rollback();
    }
}

/// The third red publication does not fit COPIES, and becomes a dead letter.
void publish(jms::ConnectionFactory factory) {
    factory.setProperty("CLIENTID", "pricing");
    factory.setProperty("CLONESUP", "ENABLED");
    const jms::JMSContext context = factory.createContext();
    context.createDurableConsumer(jms::Topic{"Price/Fruit/#"}, "audit", "color = 'red'").close();
    context.subscribe(jms::Topic{"Price/+/Apples"}, contents::sharedSubscription()).close();
    const jms::Topic apples{"Price/Fruit/Apples"};
    context.createProducer().setProperty("color", "red").send(apples, "1").send(apples, "2").send(apples, "3");
    context.createProducer().setProperty("color", "green").setPublishOptions({.retain = true}).send(apples, "4");
}

void addWhatFormat2Brought(const BrokerProcess& qm1) {
    const jms::JMSContext context = qm1.connectionFactory().createContext(jms::SessionMode::Transacted);
    for (int number = 0; number < contents::deepBacklog; ++number) {
        context.createProducer().send(jms::Queue{"DEEP"}, std::to_string(number));
    }
    context.createProducer().setDeliveryMode(jms::DeliveryMode::NonPersistent).send(jms::Queue{"KEEPING"}, "kept");
    context.createProducer().send(jms::Queue{"PREPARED"}, "taken").send(jms::Queue{"FAILING"}, "failed");
    context.createProducer()
        .setJMSReplyTo(jms::Queue{"REPORTS"})
        .setProperty("JMS_IBM_Report_COD", 0x800)
        .send(jms::Queue{"REPORTING"}, "watched");
    context.commit();
    const jms::JMSConsumer failing = context.createConsumer(jms::Queue{"FAILING"});
    require(failing.receive(patience).has_value(), "no message to fail on");
    context.rollback();
    succeed({{"java", "Preparer.java", "127.0.0.1(" + std::to_string(qm1.port()) + ")"}});
    await(qm1, "DISPLAY QSTATUS(DEEP) WHERE(PAGED GT 0)", "PAGED(");
}

void joinCluster(const BrokerProcess& qm1) {
    const BrokerProcess qm3{{"QM3"}};
    qm3.runMqsc("DEFINE CHANNEL(DEMO.QM3) CHLTYPE(CLUSRCVR) CLUSTER(DEMO)" + connectionName(qm3.port()) +
                "ALTER QMGR REPOS(DEMO)\nDEFINE TOPIC(NEWS) TOPICSTR('news') CLUSTER(DEMO)");
    qm1.runMqsc("DEFINE CHANNEL(DEMO.QM1) CHLTYPE(CLUSRCVR) CLUSTER(DEMO)" + connectionName(qm1.port()) +
                "DEFINE CHANNEL(DEMO.QM3) CHLTYPE(CLUSSDR) CLUSTER(DEMO)" + connectionName(qm3.port()));
    await(qm1, "DISPLAY TCLUSTER(*)", "(NEWS)");
    qm1.runMqsc("STOP CHANNEL(DEMO.QM3)");
    await(qm1, "DISPLAY CHSTATUS(DEMO.QM3)", "STOPPED");
}

/// QM2 becomes QM1's child, and stores a message whose confirmation QM1 never gets.
/// Every sender ends up stopped, so that opening the folders connects to nothing.
void leaveInDoubt(const BrokerProcess& qm1, const BrokerProcess& qm2) {
    Proxy link{qm2.port()};
    qm1.runMqsc("DEFINE QLOCAL(QM2) USAGE(XMITQ)\nDEFINE QREMOTE(FAR) RNAME(ARRIVED) RQMNAME(QM2)\n"
                "DEFINE CHANNEL(TO.QM1) CHLTYPE(RCVR)\nDEFINE CHANNEL(TO.QM2) CHLTYPE(SDR) XMITQ(QM2)" +
                connectionName(link.port()));
    qm2.runMqsc("DEFINE QLOCAL(QM1) USAGE(XMITQ)\nDEFINE QLOCAL(ARRIVED)\n"
                "DEFINE CHANNEL(TO.QM2) CHLTYPE(RCVR)\nDEFINE CHANNEL(TO.QM1) CHLTYPE(SDR) XMITQ(QM1)" +
                connectionName(qm1.port()) +
                "DEFINE SUB(FAR) TOPICSTR('far') DEST(ARRIVED)\nSTART CHANNEL(TO.QM1)\nALTER QMGR PARENT(QM1)");
    qm1.runMqsc("START CHANNEL(TO.QM2)");
    await(qm2, "DISPLAY PUBSUB TYPE(PARENT)", "ACTIVE");
    await(qm1, "DISPLAY SUB(*) SUBTYPE(PROXY) TOPICSTR", "TOPICSTR(far)");
    qm2.runMqsc("STOP CHANNEL(TO.QM1)");
    await(qm2, "DISPLAY CHSTATUS(TO.QM1)", "STOPPED");

    link.stall(Proxy::Way::ToClient);
    succeed(qm1.client({"send", "queue:///FAR", "in doubt"}));
    await(qm2, "DISPLAY QLOCAL(ARRIVED) CURDEPTH", "CURDEPTH(1)");
    qm1.runMqsc("STOP CHANNEL(TO.QM2) MODE(FORCE)\nSTOP CHANNEL(TO.QM1)");
    await(qm1, "DISPLAY CHSTATUS(TO.QM2) ALL", "INDOUBT(YES)");
    succeed(qm1.client({"send", "queue:///FAR", "waiting"}));
}

void crashAmidWork(BrokerProcess& qm1) {
    Process java{{{"java", "Subscriber.java", "127.0.0.1(" + std::to_string(qm1.port()) + ")"}}};
    require(java.waitForOut("listening", 3 * patience), java.err());
    await(qm1, "DISPLAY SUB(*) TOPICSTR", "queued/news");

    // With reconnection, each session has a ledger.
    jms::ConnectionFactory factory = qm1.connectionFactory();
    factory.setProperty("CLIENTRECONNECTOPTIONS", "QMGR");
    factory.setProperty("CONNECTTIMEOUT", 2);
    const jms::Queue crashed{"CRASHED"};
    const jms::JMSContext context = factory.createContext(jms::SessionMode::Transacted);
    const jms::JMSConsumer consumer = context.createConsumer(crashed);
    require(consumer.receiveBody<std::string>(patience) == "consumed", "no message to consume");
    context.createProducer().send(crashed, "recent");
    context.createProducer().setTimeToLive(3s).send(jms::Queue{"TIMED"}, "expired");
    context.commit();
    require(consumer.receiveBody<std::string>(patience) == "in hand", "no message to hold");
    context.createProducer().send(crashed, "uncommitted");
    qm1.kill();
}

void make(const std::filesystem::path& target) {
    BrokerProcess qm1{{"QM1", "--memory", "64MiB"}};
    BrokerProcess qm2{{"QM2"}};
    succeed(orchardCommand({"user", "add", "pricing", "--group", "apps", "--server", qm1.server()}), "apples\n");
    succeed(qm1.client({"mqsc", "-f", "objects.mqsc"}));
    succeed(qm1.client({"mqsc", "-f", "../../../../samples/migration-mode.mqsc"}));
    succeed(qm1.client({"send", "topic://ticks", "makes the group's key", "--non-persistent"}));
    succeed(qm1.client({"send", "queue:///CRASHED", "consumed", "in hand"}));
    sendEachKind(qm1.connectionFactory().createContext());
    sendOrderedAndTimed(qm1.connectionFactory().createContext());
    failTwice(qm1.connectionFactory());
    publish(qm1.connectionFactory());
    addWhatFormat2Brought(qm1);
    joinCluster(qm1);
    leaveInDoubt(qm1, qm2);
    require(qm2.stop().exitCode == 0 && qm1.stop().exitCode == 0, "a queue manager did not stop in order");

    qm1.restart();
    std::ofstream{target / "QM1.mqsc"} << succeed(qm1.client({"mqsc", "--dump"}));
    crashAmidWork(qm1);
    std::filesystem::copy(qm1.dataFolder(), target / "QM1");
    std::filesystem::copy(qm2.dataFolder(), target / "QM2");
}

void dumpFromDatabase(const std::filesystem::path& target) {
    const TemporaryFolder copy;
    std::filesystem::copy(target / "QM1", copy.path("QM1"));
    const Postgres database;
    succeed(orchardCommand({"store", "copy", copy.path("QM1"), database.url()}));
    std::ofstream{target / "QM1.sql"} << database.dump("orchard_QM1");
}

} // namespace

int main(int argc, char** argv) try {
    require(argc == 3, "usage: upgrade_maker folders|database FOLDER");
    std::string_view(argv[1]) == "folders" ? make(argv[2]) : dumpFromDatabase(argv[2]);
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
