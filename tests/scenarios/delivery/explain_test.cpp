// Stages the causes of "my subscriber gets nothing", and asks orchard explain.
#include "site.hpp"

#include <support/proxy.hpp>

using namespace kit;
using orchard::test::Outcome;

class ExplainTest : public QObject {
    Q_OBJECT

    std::optional<Site> site_;
    const jms::Topic topic_{"Price/Apples"};

    jms::MessageConsumer join(const Client& client, const char* selector = "") const {
        return client.session.createDurableSubscriber(topic_, "audit", selector);
    }
    jms::MessageConsumer listen(const char* selector = "", const char* change = "IFEMPTY") const {
        jms::MessageConsumer consumer = join(site_->clone({{"SUBCHANGE", change}}), selector);
        consumer.setMessageListener([](const jms::Message&) {});
        return consumer;
    }
    std::string explain(const std::string& name = "audit") const {
        const Outcome outcome = site_->command({"explain", name});
        return outcome.out + outcome.err;
    }
    /// The keywords at the starts of its lines.
    QString causes(const std::string& name = "audit") const {
        QStringList found;
        const QString text = QString::fromStdString(explain(name));
        for (const auto& match : QRegularExpression{"(?m)^([A-Z]+): "}.globalMatch(text)) {
            found << match.captured(1);
        }
        return found.isEmpty() ? text : found.join(' ');
    }
    QString consumers(const QString& heading) {
        return site_->shown("DISPLAY SBSTATUS('JMS:*') TYPE(CONSUMER)", heading);
    }
    std::string queueName() { return site_->shown("DISPLAY SUB('JMS:*') DEST", "DEST").toStdString(); }

private slots:
    void init() { site_.emplace(); }

    void nothingIsWrong() {
        const jms::MessageConsumer consumer = listen();
        site_->send(topic_, "a b");
        QVERIFY(site_->statusBecomes("BACKLOG", "0") && site_->statusBecomes("NUMASK", "1"));
        QCOMPARE(causes(), "OK");
        QCOMPARE(causes(site_->status("SUBID").toStdString()), "OK");
        VERIFY_REFUSED(site_->command({"explain", "audti"}), 1, "no subscription");
    }

    void clonesDisagreeDuringARollout() {
        const jms::MessageConsumer old = listen("", "UPDATE");
        const jms::MessageConsumer newer = listen("color = 'red'", "UPDATE");
        VERIFY_CONTAINS(explain(), "ROLLOUT: It has the selector color = 'red', but 1 attached clone");
        VERIFY_CONTAINS(explain(), "stop the others");
        newer.close();
        VERIFY_CONTAINS(explain(), "changes a minute after");
        const jms::MessageConsumer another = listen("", "UPDATE");
        site_->send(topic_, "a");
        QVERIFY(orchard::test::waitUntil([&] { return causes() == "OK"; }));
    }

    void noConsumerIsAttached() {
        join(site_->clone());
        site_->send(topic_, "a b");
        QCOMPARE(causes(), "NOCONSUMER");
        VERIFY_CONTAINS(explain(), "backlog is 2 messages");
    }

    void startWasForgotten() {
        const jms::Connection connection = site_->factory({{"CLIENTID", "pricing"}}).createConnection();
        const jms::MessageConsumer consumer = connection.createSession().createDurableSubscriber(topic_, "audit");
        consumer.setMessageListener([](const jms::Message&) {});
        site_->send(topic_, "a");
        QCOMPARE(causes(), "NOTSTARTED");
        QCOMPARE(consumers("ASKING") + consumers("HELD"), "NEVER0");
        QVERIFY(orchard::test::waitUntil([&] { return site_->status("MSGAGE").toInt() >= 1; }));
    }

    void oneCloneHangsAndAnotherIsDead() {
        Gate released;
        const jms::MessageConsumer hung = join(site_->clone({{"APPLICATIONNAME", "hung"}}));
        hung.setMessageListener([&](const jms::Message&) { released.await(); });
        site_->send(topic_, "a");
        QVERIFY(site_->statusBecomes("HELD", "1"));
        orchard::test::Proxy proxy{site_->broker.port()};
        const jms::MessageConsumer dead = join(site_->clone({{"APPLICATIONNAME", "dead"}, {"PORT", proxy.port()}}));
        dead.setMessageListener([](const jms::Message&) {});
        QVERIFY(site_->statusBecomes("NUMASK", "1"));
        proxy.stall();
        site_->send(topic_, "b");
        const std::string text = explain();
        const QString held = consumers("HELD"), ages = consumers("HELDAGE");
        proxy.resume();
        released.open();
        VERIFY_CONTAINS(text, "STUCK: The consumer 'hung'");
        VERIFY_CONTAINS(text, "SILENT: The consumer 'dead'");
        QCOMPARE(held, "1 1");
        QVERIFY2(!ages.split(' ').contains("0"), qPrintable(ages));
    }

    void itNeverCommits() {
        const jms::MessageConsumer consumer = join(site_->clone({}, SessionMode::Transacted));
        site_->send(topic_, "a b c");
        QCOMPARE(drain(consumer), "a b c");
        VERIFY_CONTAINS(explain(), "holds 3 messages unacknowledged");
    }

    void itsConnectionIsStopped() {
        const Client client = site_->clone();
        const jms::MessageConsumer consumer = join(client);
        consumer.setMessageListener([](const jms::Message&) {});
        QVERIFY(site_->statusBecomes("NUMASK", "1"));
        client.connection.stop();
        site_->send(topic_, "a");
        QCOMPARE(causes(), "NOTASKING");
    }

    void itsSelectorMatchesNothing() {
        const jms::MessageConsumer consumer = listen("word = 'red'");
        QVERIFY(site_->statusBecomes("NUMASK", "1"));
        QCOMPARE(causes(), "NOPUBLICATION");
        site_->send(topic_, "RED");
        QCOMPARE(causes(), "SELECTOR");
        site_->send(topic_, "red");
        QVERIFY(site_->statusBecomes("BACKLOG", "0"));
        QCOMPARE(causes(), "OK");
    }

    void thePublisherSpellsTheTopicOtherwise() {
        const jms::MessageConsumer consumer = listen();
        site_->send(jms::Topic{"price/Apples"}, "a");
        QVERIFY(site_->statusBecomes("NUMASK", "1"));
        QCOMPARE(causes(), "NOPUBLICATION");
        VERIFY_CONTAINS(explain(), "similar topic, 'price'");
    }

    void thePublisherHasNotCommitted() {
        const jms::MessageConsumer consumer = listen();
        const Client publisher{site_->factory(), SessionMode::Transacted};
        publisher.send(topic_, "a");
        QVERIFY(site_->statusBecomes("NUMASK", "1"));
        QCOMPARE(causes(), "UNCOMMITTED");
    }

    void deliveryIsDelayed() {
        const jms::MessageConsumer consumer = listen();
        site_->factory().createContext().createProducer().setDeliveryDelay(1h).send(topic_, "a");
        QVERIFY(site_->statusBecomes("NUMASK", "1"));
        QCOMPARE(causes(), "DELAYED");
    }

    void aMessageKeepsFailing() {
        const jms::MessageConsumer consumer = join(site_->clone({{"REDELIVERYDELAY", 600'000}}));
        consumer.setMessageListener([](const jms::Message&) { throw std::runtime_error{"poison"}; });
        site_->send(topic_, "a");
        QVERIFY(site_->statusBecomes("RESTING", "1"));
        QCOMPARE(causes(), "FAILING");
        QCOMPARE(consumers("FAILED"), "1");
    }

    void whatIsSetAsideIsNamedUntilItHasBeenReplayed() {
        const Client client = site_->clone({}, SessionMode::Transacted);
        const jms::MessageConsumer consumer = join(client);
        site_->broker.runMqsc("DEFINE QLOCAL(BAD)\nALTER QLOCAL(" + queueName() + ") BOTHRESH(1) BOQNAME(BAD)");
        site_->send(topic_, "a");
        QCOMPARE(drain(consumer), "a");
        client.session.rollback();
        VERIFY_CONTAINS(explain(), "orchard replay on BAD.");
        site_->broker.runMqsc("REPLAY QLOCAL(BAD)");
        QVERIFY(!causes().contains("SETASIDE"));
    }

    void itRollsItsBatchBack() {
        const Client client = site_->clone({}, SessionMode::Transacted);
        const jms::MessageConsumer consumer = join(client);
        site_->send(topic_, "a b");
        QCOMPARE(drain(consumer), "a b");
        client.session.rollback();
        VERIFY_CONTAINS(explain(), "FAILING: ");
    }

    void anAdministratorHasInhibitedSomething() {
        const jms::MessageConsumer consumer = listen();
        QVERIFY(site_->statusBecomes("NUMASK", "1"));
        site_->broker.runMqsc("DEFINE TOPIC(PRICE) TOPICSTR('Price') PUB(DISABLED)");
        QCOMPARE(causes(), "PUBDISABLED");
        VERIFY_REFUSED(site_->command({"explain", "--topic", "Price/Apples"}), 1, "PRICE has PUB(DISABLED)");
        site_->broker.runMqsc("ALTER QLOCAL(" + queueName() + ") GET(DISABLED) PUT(DISABLED)");
        QCOMPARE(causes(), "GETDISABLED PUTDISABLED PUBDISABLED");
    }

    void itsQueueIsFullOrGone() {
        site_->broker.runMqsc("DEFINE QLOCAL(Q) MAXDEPTH(1)\nDEFINE SUB(S) TOPICSTR('Price/#') DEST(Q)");
        site_->send(topic_, "a");
        QCOMPARE(causes("S"), "NOCONSUMER FULL");
        site_->broker.runMqsc("DELETE QLOCAL(Q) PURGE");
        QCOMPARE(causes("S"), "NOQUEUE");
    }

    void aTopicIsExplainedForEachSubscription() {
        std::string script = "DEFINE TOPIC(WALL) TOPICSTR('Price') WILDCARD(BLOCK)\nDEFINE TOPIC(A) TOPICSTR('Shop')\n";
        for (const auto& [name, rest] : std::initializer_list<std::pair<std::string, std::string>>{
                 {"ALL", "'Price/#')"},
                 {"ANCHORED", "'Price/Apples') TOPICOBJ(A)"},
                 {"CASE", "'price/+')"},
                 {"OTHER", "'News')"},
                 {"RED", "'Price/Apples') SELECTOR('color = ''red''')"},
                 {"SLASH", "'/Price/Apples')"},
                 {"STAR", "'Price/*')"},
                 {"WIDE", "'#')"}}) {
            script += "DEFINE SUB(" + name + ") DESTCLAS(MANAGED) TOPICSTR(" + rest + "\n";
        }
        site_->broker.runMqsc(script);
        VERIFY_PRINTS(site_->command({"explain", "--topic", "Price/Apples"}), R"(These would get it:
    ALL: Its topic is 'Price/#'.
    RED: Only if it matches the selector color = 'red'.
These would not:
    ANCHORED: The anchor A makes its topic 'Shop/Price/Apples'. Give both ends the same BROKERPUBQ.
    CASE: Its topic 'price/+' differs only in letter case. Write both alike.
    SLASH: Its topic '/Price/Apples' differs only in a slash or blank at one end. Write both alike.
    STAR: Its topic 'Price/*' is written for the other kind of wildcards. Use # and +.
    WIDE: The wildcard in '#' stops at a topic object with WILDCARD(BLOCK). Subscribe at or below that object's topic.
These have other topics:
    OTHER: Its topic is 'News'.
)");
        site_->send(topic_, "a");
        QCOMPARE(site_->shown("DISPLAY SBSTATUS(*) WHERE(NUMMSGS GT 0)", "SUB"), "ALL");
    }
};

QTEST_GUILESS_MAIN(ExplainTest)
#include "explain_test.moc"
