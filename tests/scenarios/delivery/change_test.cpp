// Deployments that ask for another subscription than there is, and anchors that move.
#include "site.hpp"

#include <support/proxy.hpp>

using namespace kit;

class ChangeTest : public QObject {
    Q_OBJECT

    std::optional<Site> site_;
    const jms::Topic ticks_{"tick/#"}, tick_{"tick/a"}, apples_{"Apples"};

    jms::MessageConsumer join(Properties properties, const jms::Topic& topic, const std::string& selector = {}) {
        return site_->clone(properties).session.createDurableSubscriber(topic, "audit", selector);
    }
    jms::MessageConsumer update(const std::string& selector) {
        return join({{"SUBCHANGE", "UPDATE"}}, ticks_, selector);
    }
    QString defined(const QString& heading) { return site_->shown("DISPLAY SUB('JMS:*') ALL", heading); }
    QString replaced() { return site_->shown("DISPLAY QLOCAL(SYSTEM.REPLACED.*)", "QUEUE"); }

private slots:
    void init() { site_.emplace().broker.runMqsc("DEFINE TOPIC(FRUIT) TOPICSTR('Price/Fruit')"); }

    void aChangeThatWouldCostTheBacklogIsRefused_data() {
        QTest::addColumn<QString>("change");
        QTest::addColumn<QString>("topic");
        QTest::addColumn<QString>("selector");
        QTest::newRow("topic") << "IFEMPTY" << "ticks/#" << "";
        QTest::newRow("topic under UPDATE") << "UPDATE" << "ticks/#" << "";
        QTest::newRow("selector") << "IFEMPTY" << "tick/#" << "word = 'b'";
    }

    void aChangeThatWouldCostTheBacklogIsRefused() {
        QFETCH(QString, change);
        QFETCH(QString, topic);
        QFETCH(QString, selector);
        join({}, ticks_);
        site_->send(tick_, "a b c");
        const std::string refusal =
            attempt([&] {
                join({{"SUBCHANGE", change.toStdString()}}, jms::Topic{topic.toStdString()}, selector.toStdString());
            }).toStdString();
        VERIFY_CONTAINS(refusal, "topic 'tick/#', selector '' and a backlog of 3 messages");
        VERIFY_CONTAINS(refusal, ("topic '" + topic + "', selector '" + selector + "' was asked for").toStdString());
        VERIFY_CONTAINS(refusal, "SUBCHANGE(REPLACE)");
        QCOMPARE(drain(join({}, ticks_)), "a b c");
        // With nothing to lose, it is replaced.
        join({}, jms::Topic{"other"});
        QCOMPARE(defined("TOPICSTR"), "other");
    }

    void spacingAndTheCaseOfKeywordsChangeNoSelector() {
        join({}, ticks_, "word='a b' or word IN ('c')");
        site_->send(tick_, "c");
        for (const char* other : {"word='a  b' or word IN ('c')", "Word='a b' or word IN ('c')"}) {
            VERIFY_THROWS(JMSException, join({}, ticks_, other));
        }
        QCOMPARE(drain(join({{"SUBCHANGE", "REPLACE"}}, ticks_, " word = 'a b'\nOR word in( 'c' ) ")), "c");
    }

    void neverJoinsAsItIsAndMakesNone() {
        VERIFY_THROWS(InvalidDestinationException, join({{"SUBCHANGE", "NEVER"}}, ticks_));
        const jms::MessageConsumer running = join({}, ticks_);
        const jms::MessageConsumer careful = join({{"SUBCHANGE", "NEVER"}}, jms::Topic{"other"}, "word = 'b'");
        site_->send(tick_, "a b");
        QCOMPARE(drain(careful), "a b");
    }

    void aReplacedBacklogIsSetAsideWithWhatSessionsStillHave() {
        const Client reader = site_->clone({}, SessionMode::Transacted),
                     writer{site_->factory(), SessionMode::Transacted};
        const jms::MessageConsumer old = reader.session.createDurableSubscriber(ticks_, "audit");
        site_->send(tick_, "held ready");
        QCOMPARE(next(old), "held");
        old.close();
        writer.send(tick_, "staged");
        QCOMPARE(drain(join({{"SUBCHANGE", "REPLACE"}}, jms::Topic{"other"})), "");
        QCOMPARE(site_->status("SETASIDE"), "3");
        writer.session.commit();
        reader.session.rollback();
        site_->broker.restart();

        const QString queue = replaced();
        QCOMPARE(site_->browse(queue, "JMS_Orchard_SetAsideReason = 2041 AND "
                                      "JMS_Orchard_SetAsideSubscription = 'JMS:QM1:pricing:audit'"),
                 "held* ready staged");
        join({}, ticks_);
        VERIFY_PRINTS(site_->command({"replay", queue.toStdString()}), "replayed 3\n");
        QCOMPARE(drain(join({}, ticks_)), "held* ready staged");
        VERIFY_THROWS(JMSException, replaced());
    }

    void theCommandReplacesOnlyWhenToldTo() {
        const auto receive = [this](orchard::test::Arguments more) {
            more.insert(more.begin(), {"receive", "topic://tick/a", "--durable", "audit", "--wait", "0"});
            return site_->command(more);
        };
        VERIFY_EXIT(receive({}), 0);
        site_->send(tick_, "a b");
        VERIFY_REFUSED(receive({"--selector", "word = 'b'"}), 1, "backlog of 2", "--replace", "browse --subscription");
        for (const char* name : {"audit", "JMS:QM1:orchard:audit"}) {
            VERIFY_CONTAINS(site_->command({"browse", "--subscription", name, "--selector", "word = 'b'"}).out,
                            "1 message\n");
        }
        VERIFY_REFUSED(site_->command({"browse", "--subscription", "udit"}), 1, "no subscription 'udit'");
        join({}, ticks_);
        VERIFY_REFUSED(site_->command({"browse", "--subscription", "audit"}), 1, "2 subscriptions", "--client-id");
        VERIFY_CONTAINS(site_->command({"browse", "--subscription", "audit", "--client-id", "orchard"}).out,
                        "2 messages\n");
        VERIFY_PRINTS(receive({"--selector", "word = 'b'", "--replace"}), "");
        QCOMPARE(site_->browse(replaced()), "a b");
    }

    void anOldCloneThatRestartsJoinsTheNewOnes() {
        update("word = 'old'");
        jms::MessageConsumer young = update("word = 'new'");
        const jms::MessageConsumer restarted = update("word = 'old'");
        site_->send(tick_, "old new");
        QCOMPARE(drain(restarted), "new");
        // With the new ones stopped, the same start takes the change back.
        young.close();
        update("word = 'old'");
        QCOMPARE(defined("SELECTOR"), "word = 'old'");
        young = update("word = 'new'");
        QCOMPARE(defined("SELECTOR"), "word = 'new'");
    }

    void theSameHoldsForOtherOptions() {
        const auto release = [this](const char* data) {
            return site_->clone().session.subscribe(ticks_, {.name = "audit", .durable = true, .userData = data});
        };
        const jms::MessageConsumer old = release(""), young = release("two"), restarted = release("");
        QCOMPARE(defined("USERDATA"), "two");
    }

    void aNewCloneThatReconnectsUndoesAnOldOnesStart() {
        orchard::test::Proxy proxy{site_->broker.port()};
        update("word = 'old'");
        const jms::MessageConsumer young =
            join({{"SUBCHANGE", "UPDATE"}, {"PORT", proxy.port()}, {"CROPT", "QMGR"}}, ticks_, "word = 'new'");
        proxy.setRefusing(true);
        proxy.cut();
        QVERIFY(site_->statusBecomes("NUMCONS", "0"));
        const jms::MessageConsumer old = update("word = 'old'");
        proxy.setRefusing(false);
        QVERIFY(site_->statusBecomes("NUMCONS", "2"));
        QCOMPARE(defined("SELECTOR"), "word = 'new'");
    }

    void anAnchorThatVanishesOrAppearsIsAChange() {
        join({{"BROKERPUBQ", "FRUIT"}}, apples_);
        site_->send(jms::Topic{"Price/Fruit/Apples"}, "a");
        VERIFY_CONTAINS(attempt([&] { join({{"BROKERPUBQ", ""}}, apples_); }).toStdString(), "(anchored at FRUIT)");
        QCOMPARE(defined("SUB"), "JMS:QM1:pricing:auditFRUIT");

        join({{"SUBCHANGE", "REPLACE"}}, apples_);
        site_->send(apples_, "b");
        VERIFY_THROWS(JMSException, join({{"BROKERPUBQ", "FRUIT"}}, apples_));
        VERIFY_PRINTS(site_->command({"replay", replaced().toStdString()}), "replayed 1\n");
        QCOMPARE(drain(join({}, apples_)), "b a");
    }

    void spellingTheTopicInFullLeavesItAnchored() {
        join({{"BROKERPUBQ", "FRUIT"}}, apples_);
        join({}, jms::Topic{"Price/Fruit/Apples"});
        site_->broker.runMqsc("DELETE TOPIC(FRUIT)\nDEFINE TOPIC(FRUIT) TOPICSTR('Market')");
        QCOMPARE(defined("TOPICSTR"), "Market/Apples");
    }

    void aTwinWithAnotherSelectorIsSetAside() {
        site_->broker.runMqsc(
            "DEFINE SUB('JMS:QM1:pricing:audit') TOPICOBJ(FRUIT) TOPICSTR('Apples') DESTCLAS(MANAGED)\n"
            "DEFINE SUB('JMS:QM1:pricing:auditFRUIT') LIKE('JMS:QM1:pricing:audit') SELECTOR('word = ''b'' ')");
        site_->send(jms::Topic{"Price/Fruit/Apples"}, "a b");
        QCOMPARE(drain(join({{"BROKERPUBQ", "FRUIT"}}, apples_, "word = 'b'")), "b");
        QCOMPARE(site_->browse(replaced()), "a b");
    }

    void twoAnchorsHaveASubscriptionEach() {
        site_->broker.runMqsc("DEFINE TOPIC(VEG) TOPICSTR('Price/Veg')");
        const jms::MessageConsumer fruit = join({{"BROKERPUBQ", "FRUIT"}}, apples_);
        join({{"BROKERPUBQ", "VEG"}}, apples_);
        QCOMPARE(defined("SUB"), "JMS:QM1:pricing:auditFRUIT JMS:QM1:pricing:auditVEG");
        site_->clone({{"BROKERPUBQ", "VEG"}}).session.unsubscribe("audit");
        QCOMPARE(defined("SUB"), "JMS:QM1:pricing:auditFRUIT");
    }

    void backlogsUnderEitherNameAreKept_data() {
        QTest::addColumn<QStringList>("suffixes");
        QTest::newRow("ours") << QStringList{""};
        QTest::newRow("IBM's") << QStringList{"FRUIT"};
        QTest::newRow("both, ours longer") << QStringList{"", "FRUIT"};
        QTest::newRow("both, IBM's longer") << QStringList{"FRUIT", ""};
    }

    void backlogsUnderEitherNameAreKept() {
        QFETCH(QStringList, suffixes);
        const jms::Topic whole{"Price/Fruit/Apples"};
        for (qsizetype index = 0; index < 2; ++index) {
            if (index < suffixes.size()) {
                site_->broker.runMqsc("DEFINE SUB('JMS:QM1:pricing:audit" + suffixes[index].toStdString() +
                                      "') TOPICOBJ(FRUIT) TOPICSTR('Apples') DESTCLAS(MANAGED)");
            }
            site_->send(whole, index == 0 ? "a b" : "c d");
        }
        site_->broker.restart();
        const jms::MessageConsumer clone = join({{"BROKERPUBQ", "FRUIT"}}, apples_);
        site_->send(whole, "e");
        QCOMPARE(drain(clone), "a b c d e");
        QCOMPARE(defined("SUB"), "JMS:QM1:pricing:auditFRUIT");
    }

    void producersAndSubscriptionsMoveWithTheirAnchor() {
        site_->broker.runMqsc("DEFINE QLOCAL(COPIES)\nDEFINE SUB(ALL) TOPICOBJ(FRUIT) TOPICSTR('#') DEST(COPIES)\n"
                              "DEFINE TOPIC(APPLES) TOPICSTR('Price/Fruit/Apples')\n"
                              "DEFINE QALIAS(ALIAS) TARGTYPE(TOPIC) TARGET(FRUIT)");
        const Client anchored{site_->factory({{"BROKERPUBQ", "FRUIT"}})}, plain{site_->factory()};
        const jms::MessageProducer producer = anchored.session.createProducer(apples_),
                                   byAlias = plain.session.createProducer(jms::Queue{"ALIAS"});
        const jms::MessageConsumer live = anchored.session.createConsumer(apples_),
                                   before = plain.session.createConsumer(jms::Topic{"Price/#"}),
                                   after = plain.session.createConsumer(jms::Topic{"Market/#"});
        join({{"BROKERPUBQ", "FRUIT"}}, apples_);
        producer.send(jms::TextMessage{"1"});
        site_->broker.runMqsc("DELETE TOPIC(FRUIT)");
        join({{"BROKERPUBQ", "FRUIT"}}, apples_);
        producer.send(jms::TextMessage{"2"});
        VERIFY_CONTAINS(
            attempt([&] { site_->broker.runMqsc("DEFINE TOPIC(FRUIT) TOPICSTR('$SYS/MQ/x')"); }).toStdString(),
            "cannot move");
        site_->broker.runMqsc("DEFINE TOPIC(FRUIT) TOPICSTR('Market/Fruit')");
        producer.send(jms::TextMessage{"3"});
        byAlias.send(jms::TextMessage{"4"});
        QCOMPARE(drain(live), "1 2 3");
        QCOMPARE(drain(before), "1 2");
        QCOMPARE(drain(after), "3 4");
        site_->broker.restart();
        site_->send(jms::Topic{"Market/Fruit/Apples"}, "5");
        QCOMPARE(drain(join({{"BROKERPUBQ", "FRUIT"}}, apples_)), "1 2 3 5");
        QCOMPARE(site_->browse("COPIES"), "1 2 3 4 5");
    }
};

QTEST_GUILESS_MAIN(ChangeTest)
#include "change_test.moc"
