// Messages that keep failing under default settings, alone and in transactions; and their way back once set aside.
#include "site.hpp"

using namespace kit;

class RetryTest : public QObject {
    Q_OBJECT

    std::optional<Site> site_;
    const jms::Topic topic_{"work"};
    const jms::Queue queue_{"WORK"};

    jms::MessageConsumer join(const Client& client) { return client.session.createDurableSubscriber(topic_, "audit"); }

    /// Logs the good messages, and throws on the others.
    static jms::MessageListener choosy(Log& log) {
        return [&log](const jms::Message& message) {
            if (label(message).contains("bad")) {
                throw std::runtime_error("inedible");
            }
            log.add(label(message));
        };
    }

    /// Fails on the next message.
    static void fail(const Client& client, const jms::MessageConsumer& consumer, int times) {
        for (int time = 0; time < times; ++time) {
            take(consumer);
            client.session.rollback();
        }
    }

private slots:
    void init() {
        site_.emplace().broker.runMqsc("DEFINE QLOCAL(WORK)\nDEFINE QLOCAL(BACKOUT)\nDEFINE QLOCAL(DEAD)\n"
                                       "DEFINE QALIAS(BO) TARGET(BACKOUT)");
    }

    void aMessageComesAtOnceFiveTimesAndThenMoreSlowly() {
        site_->send(queue_, "bad");
        const Client client{site_->factory(), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        for (int time = 0; time < 5; ++time) {
            QVERIFY(consumer.receiveNoWait());
            client.session.rollback();
        }
        QVERIFY(consumer.receiveNoWait());
        for (const std::chrono::milliseconds least : {100ms, 200ms, 400ms}) {
            const auto failedAt = std::chrono::steady_clock::now();
            client.session.rollback();
            QCOMPARE(next(consumer), "bad*");
            QVERIFY(std::chrono::steady_clock::now() - failedAt >= least - 2ms);
        }
        QCOMPARE(site_->shown("DISPLAY QSTATUS(WORK) ALL", "FAILED"), "8");
    }

    void clonesGoOnPastBadMessagesAndOnlyTheirGroupsWait() {
        Log log;
        const std::vector clones{join(site_->clone()), join(site_->clone()), join(site_->clone())};
        site_->send(topic_, "bad bad g:bad g:1 h:1 " + numbers(20));
        for (const jms::MessageConsumer& clone : clones) {
            clone.setMessageListener(choosy(log));
        }
        QCOMPARE(sorted(log.await(21)), sorted("h:1 " + numbers(20)));
        QVERIFY(site_->statusBecomes("RESTING", "3"));
        QCOMPARE(site_->status("BACKLOG"), "4");
        QVERIFY(orchard::test::waitUntil(
            [&] { return site_->command({"browse", "--subscription", "audit"}).out.ends_with("4 messages\n"); }));

        site_->broker.runMqsc("ALTER SUB('JMS:QM1:pricing:audit') BOTHRESH(1) BOQNAME(BO)");
        QVERIFY(log.await(22).endsWith("g:1"));
        QVERIFY(site_->statusBecomes("SETASIDE", "3"));
        QCOMPARE(sorted(site_->browse("BACKOUT")), "bad bad g:bad");
    }

    void aSoleConsumerWaitsBehindItUntilASecondComes() {
        Log log;
        site_->send(queue_, "bad 1 2");
        const jms::MessageConsumer sole = site_->clone().session.createConsumer(queue_);
        sole.setMessageListener(choosy(log));
        QVERIFY(
            orchard::test::waitUntil([&] { return site_->shown("DISPLAY QSTATUS(WORK) ALL", "FAILED").toInt() >= 8; }));
        QCOMPARE(log.entries(), "");
        const jms::MessageConsumer second = site_->clone().session.createConsumer(queue_);
        QCOMPARE(log.await(2), "1 2");
    }

    void aRestingMessageCanBeMovedOutOfTheWay() {
        site_->send(queue_, "g:bad g:1");
        const Client client{site_->factory({{"REDELIVERYDELAY", 3'600'000}}), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue_);
        fail(client, consumer, 1);
        QCOMPARE(site_->browse("WORK"), "g:bad* g:1");
        VERIFY_PRINTS(site_->command({"move", "WORK", "BACKOUT", "--selector", "word = 'g:bad'"}), "moved 1\n");
        QCOMPARE(next(consumer), "g:1");
        QCOMPARE(drain(site_->factory(), jms::Queue{"BACKOUT"}), "g:bad*");
    }

    void aNonDurableSubscriberGoesOn() {
        Log log;
        const jms::MessageConsumer consumer = site_->clone().session.createConsumer(topic_);
        consumer.setMessageListener(choosy(log));
        site_->send(topic_, "bad 1 2");
        QCOMPARE(log.await(2), "1 2");
        consumer.close();
    }

    void oneBadMessageInAHundredIsSingledOut_data() {
        QTest::addColumn<bool>("readAhead");
        QTest::addColumn<bool>("stopsAtIt");
        QTest::addColumn<bool>("insists");
        QTest::newRow("fails at the end") << false << false << false;
        QTest::newRow("fails at the end, read ahead") << true << false << false;
        QTest::newRow("fails at once") << false << true << false;
        QTest::newRow("fails at once, read ahead") << true << true << false;
        QTest::newRow("waits for a full batch") << true << true << true;
    }

    void oneBadMessageInAHundredIsSingledOut() {
        QFETCH(bool, readAhead);
        QFETCH(bool, stopsAtIt);
        QFETCH(bool, insists);
        site_->broker.runMqsc("ALTER QLOCAL(WORK) BOTHRESH(2) BOQNAME(BACKOUT)");
        site_->send(queue_, numbers(101));
        jms::Queue queue = queue_;
        queue.setProperty("READAHEADALLOWED", readAhead);
        const Client client{site_->factory(), SessionMode::Transacted};
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        QStringList handled;
        for (int round = 0; handled.size() < 100 && round < 200; ++round) {
            QStringList batch;
            while (batch.size() < 100 && !(stopsAtIt && batch.contains("37"))) {
                const std::optional<jms::Message> message = insists ? take(consumer) : consumer.receiveNoWait();
                if (!message) {
                    break;
                }
                batch << label(*message).remove('*');
            }
            batch.contains("37") ? client.session.rollback() : client.session.commit();
            handled += batch.contains("37") ? QStringList() : batch;
        }
        QCOMPARE(handled.join(' '), numbers(101).replace(" 37 ", " "));
        QCOMPARE(site_->browse("BACKOUT"), "37");
    }

    void aBackoutQueueThatIsMissingGetsANotice() {
        VERIFY_CONTAINS(site_->broker.runMqsc("ALTER QLOCAL(WORK) BOQNAME(NOWHERE)"), "there is no queue NOWHERE");
        VERIFY_CONTAINS(site_->broker.runMqsc("DEFINE SUB(S) TOPICSTR('s') DEST(WORK) BOQNAME(NOWHERE)"),
                        "there is no queue NOWHERE");
        QVERIFY(site_->broker.runMqsc("ALTER QLOCAL(WORK) BOQNAME(BO)").find("W: ") == std::string::npos);
        VERIFY_THROWS(JMSException, site_->broker.runMqsc("DEFINE SUB(T) TOPICSTR('t') DEST(BO) BOTHRESH(1)"));
    }

    void subscriptionsThatShareAQueueHaveTheirOwnThresholds() {
        site_->broker.runMqsc("DEFINE SUB(A) TOPICSTR('a') DEST(WORK) BOTHRESH(1) BOQNAME(BACKOUT)\n"
                              "DEFINE SUB(B) TOPICSTR('b') DEST(WORK)");
        site_->send(jms::Topic{"a"}, "a");
        site_->send(jms::Topic{"b"}, "b");
        const Client client{site_->factory(), SessionMode::Transacted};
        fail(client, client.session.createConsumer(queue_), 3);
        QCOMPARE(site_->browse("BACKOUT", "JMS_Orchard_SetAsideSubscription = 'A'"), "a");
        QCOMPARE(site_->browse("WORK"), "b*");
    }

    void whatIsSetAsideSaysWhyAndGoesBackAsItWas_data() {
        QTest::addColumn<QString>("where");
        QTest::newRow("backout queue") << "BACKOUT";
        QTest::newRow("dead-letter queue") << "DEAD";
    }

    void whatIsSetAsideSaysWhyAndGoesBackAsItWas() {
        QFETCH(QString, where);
        const auto fieldsOf = [](const jms::Message& message) {
            std::map<std::string, std::string> fields{{"id", message.getJMSMessageID()},
                                                      {"body", label(message).toStdString()},
                                                      {"to", message.getJMSDestination()->toString()}};
            for (const std::string& name : message.getPropertyNames()) {
                fields[name] = message.getStringProperty(name).value_or("");
            }
            return fields;
        };
        Client client = site_->clone({}, SessionMode::Transacted);
        const jms::MessageConsumer consumer = join(client);
        site_->broker.runMqsc("ALTER QMGR DEADQ(DEAD)\nDEFINE SUB(OTHER) TOPICSTR('work') DEST(WORK)\n"
                              "ALTER SUB('JMS:QM1:pricing:audit') USERDATA('mine') BOTHRESH(2)" +
                              std::string(where == "DEAD" ? "" : " BOQNAME(BACKOUT)"));
        const jms::Timestamp start = now();
        site_->send(topic_, "g:a b");
        const auto original = fieldsOf(take(consumer));
        client.session.rollback();
        fail(client, consumer, 3);
        site_->send(jms::Queue{where.toStdString()}, "stranger");
        site_->broker.restart();

        const jms::Message aside =
            *Client{site_->factory()}.session.createBrowser(jms::Queue{where.toStdString()}).begin();
        QCOMPARE(aside.getIntProperty("JMS_Orchard_SetAsideReason"), 2362);
        QCOMPARE(aside.getIntProperty("JMS_Orchard_SetAsideFailures"), 2);
        QCOMPARE(aside.getStringProperty("JMS_Orchard_SetAsideSubscription"), "JMS:QM1:pricing:audit");
        QVERIFY(aside.getLongProperty("JMS_Orchard_SetAsideTime") >= start.time_since_epoch().count() - 1000);
        QCOMPARE(site_->browse(where, "JMS_Orchard_SetAsideFailures = 2 AND JMS_Orchard_SetAsideTime > 0"), "g:a b");

        VERIFY_PRINTS(site_->command({"replay", where.toStdString(), "--id", original.at("id")}), "replayed 1\n");
        VERIFY_EXIT(site_->command({"replay", where.toStdString(), "--id", original.at("id")}), 1);
        QVERIFY(fieldsOf(take(join(site_->clone()))) == original);
        QCOMPARE(site_->browse("WORK"), "g:a b");

        site_->clone().session.unsubscribe("audit");
        VERIFY_REFUSED(site_->command({"replay", where.toStdString()}), 1, "left 1", "no subscription");
        QCOMPARE(site_->browse(where), "b stranger");
    }

    void deadLettersOfAFullQueueGoBackInOrderAsThereIsRoom() {
        site_->broker.runMqsc("ALTER QMGR DEADQ(DEAD)\nALTER QLOCAL(WORK) MAXDEPTH(2)\n"
                              "DEFINE SUB(S) TOPICSTR('work') DEST(WORK)");
        site_->send(topic_, numbers(5));
        QCOMPARE(site_->browse("DEAD", "JMS_Orchard_DeadLetterReason = 2053"), "2 3 4");
        QCOMPARE(drain(site_->factory(), queue_), "0 1");
        VERIFY_REFUSED(site_->command({"replay", "DEAD"}), 1, "left 1", "MAXDEPTH(2)");
        QCOMPARE(drain(site_->factory(), queue_), "2 3");
        VERIFY_PRINTS(site_->command({"replay", "DEAD", "--selector", "word = '4'"}), "replayed 1\n");
        QCOMPARE(drain(site_->factory(), queue_), "4");
    }
};

QTEST_GUILESS_MAIN(RetryTest)
#include "retry_test.moc"
