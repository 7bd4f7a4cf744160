// Every version must open the data folders of every release before it. making/maker.cpp says what they hold.
#include "contents.hpp"

#include <support/checks.hpp>
#include <support/postgres.hpp>
#include <support/temporary_folder.hpp>

#include <orchard/broker.hpp>

#include <QDir>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

namespace jms = orchard::jms;
using namespace orchard::test;
using orchard::EmbeddedBroker;

namespace {

QString drain(const jms::JMSConsumer& consumer) {
    QStringList bodies;
    while (const std::optional<std::string> body = consumer.receiveBodyNoWait<std::string>()) {
        bodies << QString::fromStdString(*body);
    }
    return bodies.join(", ");
}

QString drain(const EmbeddedBroker& broker, const char* queue, const char* selector = "") {
    return drain(broker.connectionFactory().createContext().createConsumer(jms::Queue{queue}, selector));
}

template <class Action>
int reasonOf(Action action) {
    try {
        action();
    } catch (const jms::JMSException& error) {
        return error.reason();
    }
    return 0;
}

/// Each attribute of a dump, behind the first line of its command.
std::set<std::string> settingsIn(std::istream&& dump) {
    std::set<std::string> settings;
    std::string command;
    for (std::string line; std::getline(dump, line);) {
        line.resize(line.size() - (line.ends_with(" +") ? 2 : 0));
        if (line.starts_with(' ')) {
            settings.insert(command + line);
        } else if (!line.starts_with('*')) {
            settings.insert(command = line);
        }
    }
    return settings;
}

std::string contentOf(const std::string& file) {
    std::ostringstream content;
    content << std::ifstream{file, std::ios::binary}.rdbuf();
    return content.str();
}

} // namespace

class FoldersTest : public QObject {
    Q_OBJECT

    std::string server() const { return "127.0.0.1:" + std::to_string(qm1_->port()); }
    jms::JMSContext context() const { return qm1_->connectionFactory().createContext(); }

    std::optional<TemporaryFolder> copy_;
    std::optional<EmbeddedBroker> qm1_;

private slots:
    void initTestCase_data() {
        QTest::addColumn<QString>("archive");
        const QFileInfoList archives = QDir{ORCHARD_FOLDERS}.entryInfoList({"*.tar.gz"});
        QVERIFY(!archives.isEmpty());
        for (const QFileInfo& archive : archives) {
            QTest::newRow(qPrintable(archive.fileName())) << archive.filePath();
        }
    }

    void init() {
        QFETCH_GLOBAL(QString, archive);
        copy_.emplace();
        VERIFY_EXIT(run({{"tar", "-xzf", archive.toStdString(), "--no-same-owner", "-C", copy_->path()}}), 0);
        VERIFY_EXIT(runOrchard({"store", "check", copy_->path("QM1")}), 0);
        qm1_.emplace(orchard::BrokerOptions{.dataFolder = copy_->path("QM1")});
    }

    void cleanup() {
        qm1_.reset();
        VERIFY_EXIT(runOrchard({"store", "check", copy_->path("QM1")}), 0);
    }

    void aCopyIsMadeWithoutUpgradingTheFolder() {
        QFETCH_GLOBAL(QString, archive);
        const TemporaryFolder old;
        VERIFY_EXIT(run({{"tar", "-xzf", archive.toStdString(), "--no-same-owner", "-C", old.path()}}), 0);
        const auto content = [&] {
            return contentOf(old.path("QM1/store.db")) + contentOf(old.path("QM1/store.db-wal")) +
                   contentOf(old.path("QM1/store.log"));
        };
        const std::string before = content();
        VERIFY_EXIT(runOrchard({"store", "check", old.path("QM1")}), 0);
        for (const char* command : {"backup", "salvage"}) {
            VERIFY_EXIT(runOrchard({"store", command, old.path("QM1"), old.path(command)}), 0);
            VERIFY_EXIT(runOrchard({"store", "check", old.path(command)}), 0);
            qm1_.emplace(orchard::BrokerOptions{.dataFolder = old.path(command)});
            QCOMPARE(drain(*qm1_, "ORDERED"), "high, group 1, group 2, low, picked");
            QCOMPARE(drain(*qm1_, "CRASHED"), "in hand, recent");
            qm1_.reset();
        }
        QVERIFY(content() == before);
    }

    void everyDefinitionIsAsItWas() {
        const Outcome dump = runOrchard({"mqsc", "--dump", "--server", server()});
        VERIFY_EXIT(dump, 0);
        const std::set<std::string> now = settingsIn(std::istringstream{dump.out});
        const std::set<std::string> then = settingsIn(std::ifstream{copy_->path("QM1.mqsc")});
        QVERIFY(then.size() > 1000);
        for (const std::string& setting : then) {
            QVERIFY2(now.contains(setting), setting.c_str());
        }
        QCOMPARE(reasonOf([&] { drain(*qm1_, "SYSTEM.DEAD.LETTER.QUEUE"); }), 2085);
    }

    void loginsAuthorityAndRulesHold() {
        jms::ConnectionFactory factory = qm1_->connectionFactory();
        const jms::JMSContext pricing = factory.createContext("pricing", "apples");
        pricing.createProducer().send(jms::Queue{"GUARDED"}, "allowed");
        QCOMPARE(reasonOf([&] { pricing.createConsumer(jms::Queue{"GUARDED"}); }), 2035);
        QCOMPARE(reasonOf([&] { factory.createContext("pricing", "pears"); }), 2035);
        factory.setProperty("CHANNEL", "CLOSED");
        QCOMPARE(reasonOf([&] { factory.createContext(); }), 2035);
    }

    void eachKindOfMessageIsWhole() {
        const jms::JMSConsumer consumer = context().createConsumer(jms::Queue{"KINDS.ALIAS"});
        const jms::Message text = consumer.receiveNoWait().value();
        QCOMPARE(text.getBody<std::string>(), "Äpfel 🍎");
        QCOMPARE(text.getJMSCorrelationID(), "order 7");
        QCOMPARE(text.getJMSType(), "price");
        QCOMPARE(text.getJMSReplyTo().value().as<jms::Queue>().getQueueName(), "ORDERED");
        QVERIFY(text.getBooleanProperty("ripe"));
        QCOMPARE(text.getLongProperty("count"), 5'000'000'000);
        QCOMPARE(text.getDoubleProperty("price"), 1.25);
        QVERIFY(!text.getJMSRedelivered());
        QCOMPARE(consumer.receiveNoWait().value().as<jms::MapMessage>().getInt("crates"), 12);
        QCOMPARE(consumer.receiveNoWait().value().as<jms::StreamMessage>().readString(), "first");
        QVERIFY(consumer.receiveNoWait().value().is<jms::ObjectMessage>());
        QVERIFY(consumer.receiveNoWait().value().getBodyType() == jms::BodyType::None);
        QVERIFY(!consumer.receiveNoWait());
        QVERIFY(context().createConsumer(jms::Queue{"LARGE"}).receiveBodyNoWait<jms::Bytes>() == contents::largeBody());
    }

    void prioritiesAndCorrelationIdsStillPick() {
        QCOMPARE(drain(*qm1_, "ORDERED", "JMSCorrelationID = 'wanted'"), "picked");
        QCOMPARE(drain(*qm1_, "ORDERED"), "high, group 1, group 2, low");
    }

    void aNewMessageJoinsItsStoredGroup() {
        context().createProducer().setProperty("JMSXGroupID", "crate").send(jms::Queue{"ORDERED"}, "group 3");
        const jms::JMSContext holder = qm1_->connectionFactory().createContext(jms::SessionMode::Transacted);
        const jms::JMSConsumer consumer = holder.createConsumer(jms::Queue{"ORDERED"});
        QCOMPARE(consumer.receiveBodyNoWait<std::string>(), "high");
        QCOMPARE(consumer.receiveBodyNoWait<std::string>(), "group 1");
        QCOMPARE(drain(*qm1_, "ORDERED"), "low, picked");
        QCOMPARE(drain(consumer), "group 2, group 3");
    }

    void delaysAndLifetimesHold() {
        QCOMPARE(drain(*qm1_, "TIMED"), "due, lasting");
        VERIFY_CONTAINS(qm1_->runMqsc("DISPLAY QLOCAL(TIMED) CURDEPTH"), "CURDEPTH(1)");
    }

    void failuresStillCount() {
        const jms::JMSContext failing = qm1_->connectionFactory().createContext(jms::SessionMode::Transacted);
        const jms::JMSConsumer consumer = failing.createConsumer(jms::Queue{"POISON"});
        QCOMPARE(consumer.receiveNoWait().value().getIntProperty("JMSXDeliveryCount"), 3);
        failing.rollback();
        QVERIFY(!consumer.receiveNoWait());
        QCOMPARE(drain(*qm1_, "SET.ASIDE"), "poison");
    }

    void theCrashKeptJustWhatWasCommitted() {
        const jms::Message held = context().createConsumer(jms::Queue{"CRASHED"}).receiveNoWait().value();
        QCOMPARE(held.getBody<std::string>(), "in hand");
        QVERIFY(held.getJMSRedelivered());
        QCOMPARE(drain(*qm1_, "CRASHED"), "recent");
        // The subscriber in migration mode had left a command to deregister it.
        QVERIFY(waitUntil(
            [&] { return qm1_->runMqsc("DISPLAY SUB(*) TOPICSTR").find("queued/news") == std::string::npos; }));
    }

    void durableSubscriptionsKeepTheirBacklogsAndGoOn() {
        jms::ConnectionFactory factory = qm1_->connectionFactory();
        factory.setProperty("CLIENTID", "pricing");
        factory.setProperty("CLONESUP", "ENABLED");
        const jms::JMSContext pricing = factory.createContext();
        const jms::Topic apples{"Price/Fruit/Apples"};
        pricing.createProducer().setProperty("color", "red").send(apples, "5").clearProperties().send(apples, "6");
        QCOMPARE(drain(pricing.createDurableConsumer(jms::Topic{"Price/Fruit/#"}, "audit", "color = 'red'")),
                 "1, 2, 3, 5");
        VERIFY_CONTAINS(qm1_->runMqsc("DISPLAY SUB('JMS:QM1:pricing:shared') USERDATA"), "USERDATA(stated)");
        QCOMPARE(drain(pricing.subscribe(jms::Topic{"Price/+/Apples"}, contents::sharedSubscription())),
                 "1, 2, 3, 4, 5, 6");
    }

    void anAdministrativeSubscriptionKeepsItsCopiesAndDeadLetter() {
        const jms::Message copy = context().createConsumer(jms::Queue{"COPIES"}).receiveNoWait().value();
        QCOMPARE(copy.getBody<std::string>(), "1");
        QCOMPARE(copy.getJMSCorrelationID(), "ID:0102030405060708090a0b0c0d0e0f101112131415161718");
        QCOMPARE(copy.getStringProperty("MQSubUserData"), "ledger");
        context().createProducer().setProperty("color", "red").send(jms::Topic{"Price/Fruit/Figs"}, "5");
        QCOMPARE(drain(*qm1_, "COPIES"), "2, 5");

        const jms::Message letter = context().createConsumer(jms::Queue{"DEAD"}).receiveNoWait().value();
        QCOMPARE(letter.getBody<std::string>(), "3");
        QCOMPARE(letter.getIntProperty("JMS_Orchard_DeadLetterReason"), 2053);
        QCOMPARE(letter.getStringProperty("JMS_Orchard_DeadLetterQueue"), "COPIES");
    }

    void aCopyInTheOldFormIsRead() {
        const jms::Message copy = context().createConsumer(jms::Queue{"OLD.STYLE"}).receiveNoWait().value();
        QCOMPARE(copy.getBody<std::string>(), "1");
        QCOMPARE(copy.getStringProperty("MQTopicString"), "Price/Fruit/Apples");
    }

    void aPublicationIsStillRetained() {
        const jms::Message retained = context().createConsumer(jms::Topic{"Price/#"}).receive(patience).value();
        QCOMPARE(retained.getBody<std::string>(), "4");
        QVERIFY(retained.getBooleanProperty("MQIsRetained"));
    }

    void theNetworkIsRemembered() {
        VERIFY_CONTAINS(qm1_->runMqsc("DISPLAY TCLUSTER(NEWS) TOPICSTR"), "TOPICSTR(news)");
        VERIFY_CONTAINS(qm1_->runMqsc("DISPLAY CLUSQMGR(*)"), "CLUSQMGR(QM3)");
        VERIFY_CONTAINS(qm1_->runMqsc("DISPLAY PUBSUB TYPE(CHILD)"), "QMNAME(QM2)");
        for (const std::string channel : {"DEMO.QM3", "TO.QM1", "TO.QM2"}) {
            VERIFY_CONTAINS(qm1_->runMqsc("DISPLAY CHSTATUS(" + channel + ")"), "STATUS(STOPPED)");
        }
    }

    void whatFormat2BroughtIsThere() {
        QFETCH_GLOBAL(QString, archive);
        if (archive.endsWith("/1.0.tar.gz")) {
            QSKIP("it has format 1");
        }
        QStringList numbers;
        for (int number = 0; number < contents::deepBacklog; ++number) {
            numbers << QString::number(number);
        }
        QCOMPARE(drain(*qm1_, "DEEP"), numbers.join(", "));
        QCOMPARE(drain(*qm1_, "KEEPING"), "kept");
        VERIFY_CONTAINS(qm1_->runMqsc("DISPLAY CHSTATUS(HALTED)"), "STATUS(STOPPED)");

        qm1_->runMqsc("REPLAY QLOCAL(FAILED)");
        QCOMPARE(drain(*qm1_, "FAILING"), "failed");
        QCOMPARE(drain(*qm1_, "REPORTING"), "watched");
        const jms::Message report = context().createConsumer(jms::Queue{"REPORTS"}).receive(patience).value();
        QCOMPARE(report.getIntProperty("JMS_IBM_Feedback"), 260);

        QCOMPARE(drain(*qm1_, "PREPARED"), "");
        qm1_->runMqsc("RESOLVE INDOUBT('1.02.03') ACTION(COMMIT)");
        QCOMPARE(drain(*qm1_, "PREPARED"), "put");
    }

    void aDatabaseOfThatReleaseOpens() {
        if (!ORCHARD_HAS_POSTGRES || !Postgres::isAvailable() || !std::filesystem::exists(copy_->path("QM1.sql"))) {
            QSKIP("there is no PostgreSQL, or that release had none");
        }
        const Postgres database;
        database.restore(copy_->path("QM1.sql"));
        VERIFY_EXIT(runOrchard({"store", "check", database.url()}), 0);
        VERIFY_EXIT(runOrchard({"store", "copy", database.url(), copy_->path("copied")}), 0);
        qm1_.emplace(orchard::BrokerOptions{.dataFolder = copy_->path("copied")});
        eachKindOfMessageIsWhole();
        whatFormat2BroughtIsThere();
        theCrashKeptJustWhatWasCommitted();
    }

    void aMessageInDoubtCrossesOnce() {
        VERIFY_CONTAINS(qm1_->runMqsc("DISPLAY CHSTATUS(TO.QM2) ALL"), "INDOUBT(YES)");
        const EmbeddedBroker qm2{{.name = "QM2", .dataFolder = copy_->path("QM2")}};
        context().createProducer().send(jms::Topic{"far"}, "published");
        qm1_->runMqsc("ALTER CHANNEL(TO.QM2) CHLTYPE(SDR) CONNAME('127.0.0.1(" + std::to_string(qm2.port()) +
                      ")')\nSTART CHANNEL(TO.QM2)");
        const jms::JMSConsumer consumer = qm2.connectionFactory().createContext().createConsumer(jms::Queue{"ARRIVED"});
        for (const char* body : {"in doubt", "waiting", "published"}) {
            QCOMPARE(consumer.receiveBody<std::string>(patience), body);
        }
        qm1_->runMqsc("STOP CHANNEL(TO.QM2)");
    }
};

QTEST_GUILESS_MAIN(FoldersTest)
#include "folders_test.moc"
