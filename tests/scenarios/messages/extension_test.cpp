#include "kit/kit.hpp"

#include <orchard/broker.hpp>

using namespace kit;

/// What MQ's publish/subscribe offers beyond JMS.
class ExtensionTest : public QObject {
    Q_OBJECT

    std::optional<orchard::EmbeddedBroker> broker_;
    std::optional<Client> client_;
    const jms::Topic apples_{"fruit/apples"}, pears_{"fruit/pears"}, fruit_{"fruit/#"};
    const jms::Queue inbox_{"INBOX"};

    void connect() {
        client_.reset();
        jms::ConnectionFactory factory = broker_->connectionFactory();
        factory.setProperty("CLIENTID", "grocer");
        client_.emplace(factory);
    }

    void restart() {
        broker_->restart();
        connect();
    }

    void publish(const jms::Topic& topic, const char* text, const jms::PublishOptions& options = {}) {
        client_->session.createProducer(topic, options).send(jms::TextMessage{text});
    }

    jms::MessageConsumer subscribe(const jms::Topic& topic, const jms::SubscriptionOptions& options = {}) {
        return client_->session.subscribe(topic, options);
    }

    QString display(const std::string& what) { return QString::fromStdString(broker_->runMqsc("DISPLAY " + what)); }

private slots:
    void init() {
        broker_.emplace().runMqsc("DEFINE QLOCAL(INBOX)");
        connect();
    }

    void cleanup() { client_.reset(); }

    void aNewSubscriptionGetsEachTopicsLatestRetainedPublication() {
        publish(apples_, "old", {.retain = true});
        publish(apples_, "apple", {.retain = true});
        publish(apples_, "plain");
        publish(pears_, "pear", {.retain = true});
        QCOMPARE(drain(subscribe(apples_)), "apple");
        QCOMPARE(sorted(drain(client_->session.createConsumer(fruit_))), "pear apple");
        QCOMPARE(drain(subscribe(fruit_, {.selector = "JMSPriority = 9"})), "");
        broker_->runMqsc("CLEAR TOPICSTR('fruit/apples') CLRTYPE(RETAINED)");
        QCOMPARE(drain(subscribe(fruit_)), "pear");
    }

    void onlyPersistentRetainedPublicationsSurviveARestart() {
        publish(apples_, "apple", {.retain = true});
        publish(pears_, "replaced", {.retain = true});
        client_->session.createProducer(pears_, {.retain = true})
            .send(jms::TextMessage{"pear"}, DeliveryMode::NonPersistent, 4, 0s);
        restart();
        QCOMPARE(drain(subscribe(fruit_)), "apple");
    }

    void aPublicationIsRetainedFromItsCommitUntilItsExpiry() {
        const jms::Session transacted = client_->connection.createSession(SessionMode::Transacted);
        const jms::MessageProducer producer = transacted.createProducer(apples_, {.retain = true});
        producer.send(jms::TextMessage{"kept"});
        QCOMPARE(drain(subscribe(apples_)), "");
        transacted.commit();
        producer.send(jms::TextMessage{"undone"});
        transacted.rollback();
        QCOMPARE(drain(subscribe(apples_)), "kept");
        producer.send(jms::TextMessage{"brief"}, DeliveryMode::Persistent, 4, moment);
        transacted.commit();
        awaitTime(now() + 2 * moment);
        QCOMPARE(drain(subscribe(apples_)), "");
    }

    void aResumedSubscriptionDoesNotGetThemAgain() {
        publish(apples_, "apple", {.retain = true});
        QCOMPARE(drain(subscribe(apples_, {.name = "s", .durable = true})), "apple");
        QCOMPARE(drain(subscribe(apples_, {.name = "s", .durable = true})), "");
    }

    void newPublicationsOnlySkipsWhatIsRetained() {
        publish(apples_, "before", {.retain = true});
        const jms::MessageConsumer consumer = subscribe(apples_, {.newPublicationsOnly = true});
        publish(apples_, "after", {.retain = true});
        QCOMPARE(drain(consumer), "after");
    }

    void publicationsOnRequestComeOnlyWhenAskedFor() {
        const jms::MessageConsumer consumer = subscribe(fruit_, {.publicationsOnRequest = true});
        QCOMPARE(consumer.requestPublications(), 0);
        publish(apples_, "apple", {.retain = true});
        publish(pears_, "pear", {.retain = true});
        publish(pears_, "plain");
        QCOMPARE(drain(consumer), "");
        for (int request = 0; request < 2; ++request) {
            QCOMPARE(consumer.requestPublications(), 2);
            QCOMPARE(sorted(drain(consumer)), "pear apple");
        }
        VERIFY_THROWS(JMSException, subscribe(fruit_).requestPublications());
        VERIFY_THROWS(JMSException, client_->session.createConsumer(inbox_).requestPublications());
    }

    void aProvidedQueueCollectsAcrossARestartAndOutlivesTheSubscription() {
        const jms::SubscriptionOptions options{.name = "s", .durable = true, .queue = inbox_};
        subscribe(apples_, options);
        publish(apples_, "a");
        restart();
        publish(apples_, "b");
        publish(apples_, "c");
        QCOMPARE(next(client_->session.createConsumer(inbox_)), "a");
        QCOMPARE(next(subscribe(apples_, options)), "b");
        client_->session.unsubscribe("s");
        publish(apples_, "late");
        QCOMPARE(drain(broker_->connectionFactory(), inbox_), "c");
    }

    void aPublicationGoesToTheHighestLevelNotAboveItsOwn() {
        const jms::MessageConsumer high = subscribe(apples_, {.level = 7}), usual = subscribe(apples_),
                                   second = subscribe(apples_), rest = subscribe(fruit_, {.level = 0});
        publish(apples_, "9");
        publish(apples_, "7", {.level = 7});
        publish(apples_, "6", {.level = 6});
        publish(apples_, "0", {.level = 0});
        publish(pears_, "unwanted");
        QCOMPARE(drain(high), "9 7");
        QCOMPARE(drain(usual) + drain(second), "66");
        QCOMPARE(drain(rest), "0 unwanted");
    }

    void anInterceptorPassesAPublicationOn() {
        const jms::MessageConsumer interceptor = subscribe(apples_, {.level = 5}), reader = subscribe(apples_);
        publish(apples_, "apple");
        QCOMPARE(drain(reader), "");
        const jms::Message caught = take(interceptor);
        QCOMPARE(caught.getIntProperty("MQPubLevel"), 4);
        client_->session.createProducer(apples_, {.level = caught.getIntProperty("MQPubLevel")}).send(caught);
        QCOMPARE(drain(reader), "apple");
        QCOMPARE(drain(interceptor), "");
    }

    void aGroupOfSubscriptionsGetsOneCopyThroughItsMostSpecific() {
        const jms::MessageConsumer wide = subscribe(fruit_, {.queue = inbox_, .group = "g", .userData = "wide"}),
                                   narrow = subscribe(apples_, {.queue = inbox_, .group = "g", .userData = "narrow"});
        publish(apples_, "apple");
        publish(pears_, "pear");
        QVERIFY(take(wide).getStringProperty("MQSubUserData") == "narrow");
        QVERIFY(take(wide).getStringProperty("MQSubUserData") == "wide");
        QCOMPARE(drain(wide), "");

        const jms::MessageConsumer other = subscribe(apples_, {.queue = inbox_, .group = "h"}),
                                   loner = subscribe(apples_, {.queue = inbox_});
        publish(apples_, "a");
        QCOMPARE(drain(wide), "a a a");
    }

    void theQueueManagersScopeIsRecordedAndLocalDeliveryIgnoresIt() {
        const jms::MessageConsumer near =
                                       subscribe(apples_, {.name = "near", .durable = true, .queueManagerScope = true}),
                                   far = subscribe(apples_, {.name = "far", .durable = true});
        publish(apples_, "local", {.queueManagerScope = true});
        publish(apples_, "all");
        QCOMPARE(drain(near), "local all");
        QCOMPARE(drain(far), "local all");
        QVERIFY(display("SUB('JMS:QM1:grocer:near') SUBSCOPE").contains("SUBSCOPE(QMGR)"));
        QVERIFY(display("SUB('JMS:QM1:grocer:far') SUBSCOPE").contains("SUBSCOPE(ALL)"));
    }

    void userDataStaysWithTheSubscriptionAndComesAsGiven() {
        const jms::SubscriptionOptions options{.name = "s", .durable = true, .userData = "<caf\u00E9> & </Sud>"};
        subscribe(apples_, options);
        restart();
        publish(apples_, "apple");
        QVERIFY(take(subscribe(apples_, options)).getStringProperty("MQSubUserData") == options.userData);
    }

    void anAdministratorsChangesLastUntilTheApplicationChangesItsOwn() {
        const std::string name = "SUB('JMS:QM1:grocer:s')";
        const auto lacking = [&](QStringList items) {
            const QString shown = display(name + " ALL");
            items.removeIf([&](const QString& item) { return shown.contains(item); });
            return items.join(' ');
        };
        jms::SubscriptionOptions options{.name = "s", .durable = true, .userData = "first"};
        subscribe(apples_, options);
        broker_->runMqsc("ALTER " + name + " USERDATA('admin') SUBSCOPE(QMGR) REQONLY(YES) PUBPRTY(2) VARUSER(FIXED)");
        restart();
        subscribe(apples_, options);
        QCOMPARE(lacking({"USERDATA(admin)", "SUBSCOPE(QMGR)", "REQONLY(YES)", "PUBPRTY(2)", "VARUSER(FIXED)"}), "");
        options.userData = "second";
        options.priority = 8;
        subscribe(apples_, options);
        QCOMPARE(lacking({"USERDATA(second)", "SUBSCOPE(QMGR)", "PUBPRTY(8)"}), "");
        subscribe(apples_, {.name = "s", .durable = true});
        QCOMPARE(lacking({"USERDATA( )", "SUBSCOPE(QMGR)", "PUBPRTY(ASPUB)"}), "");
    }

    void aSubscriptionSetsFieldsOfItsCopies() {
        const jms::MessageConsumer consumer =
            subscribe(jms::Topic{"topic://fruit/apples?mdReadEnabled=true"}, {.priority = 8,
                                                                              .correlationId = std::string(24, 'c'),
                                                                              .applicationIdentity = "till",
                                                                              .accountingToken = "AB"});
        publish(apples_, "apple");
        const jms::Message copy = take(consumer);
        QCOMPARE(copy.getJMSPriority(), 8);
        QVERIFY(copy.getJMSCorrelationIDAsBytes() == jms::Bytes(24, 'c'));
        QVERIFY(copy.getStringProperty("JMS_IBM_MQMD_ApplIdentityData").value_or("").starts_with("till"));
        jms::Bytes token{'A', 'B'};
        token.resize(32);
        QVERIFY(copy.getObjectProperty("JMS_IBM_MQMD_AccountingToken") == jms::Value(token));
    }

    void aSubscriptionExpiresAndMayBeKeptToItsUser() {
        subscribe(apples_, {.name = "brief", .durable = true, .expiry = 1ms});
        subscribe(apples_, {.name = "own", .durable = true, .fixedUser = true, .expiry = 1h});
        QVERIFY(QTest::qWaitFor([&] { return !display("SUB(*)").contains("brief"); }, 30'000));
        const QString own = display("SUB('JMS:QM1:grocer:own') ALL");
        QVERIFY(own.contains("VARUSER(FIXED)") && own.contains("EXPIRY(36000)"));

        // A new expiry counts from the change, so the subscription's age is added to it.
        awaitTime(now() + moment);
        subscribe(apples_, {.name = "own", .durable = true, .expiry = 2h});
        const QString changed = display("SUB('JMS:QM1:grocer:own') ALL");
        QVERIFY(changed.contains("VARUSER(ANY)"));
        QVERIFY(changed.section("EXPIRY(", 1).section(')', 0, 0).toInt() > 72'000);
    }

    void aCopyWithAnRfh1ReadsAsThePublication() {
        broker_->runMqsc("ALTER QMGR DEADQ(INBOX)\nDEFINE QLOCAL(FULL) MAXDEPTH(1)\n"
                         "DEFINE SUB(OLD) TOPICSTR('fruit/apples') DEST(FULL) PSPROP(COMPAT)");
        publish(apples_, "queued");
        publish(apples_, "dead");
        QCOMPARE(drain(broker_->connectionFactory(), jms::Queue{"FULL"}), "queued");
        QCOMPARE(drain(broker_->connectionFactory(), inbox_), "dead");
    }

    void characterWildcardsReplaceTheUsualOnes() {
        const jms::MessageConsumer byOption = subscribe(jms::Topic{"fr?it/*s"}, {.characterWildcards = true}),
                                   byUri = subscribe(jms::Topic{"topic://fruit/a*?wildcardFormat=CHAR_ONLY"}),
                                   literal = subscribe(fruit_, {.characterWildcards = true});
        publish(apples_, "apple");
        publish(pears_, "pear");
        publish(jms::Topic{"fruit/kiwi"}, "kiwi");
        QCOMPARE(drain(byOption), "apple pear");
        QCOMPARE(drain(byUri), "apple");
        QCOMPARE(drain(literal), "");
    }

    void onlyAnAdministrativeSubscriptionsCopiesGetNewIds() {
        broker_->runMqsc("DEFINE SUB(ADMIN) TOPICSTR('fruit/apples') DEST(INBOX) DESTCORL(" + std::string(48, 'A') +
                         ")");
        const jms::MessageConsumer consumer = subscribe(apples_);
        jms::Message sent;
        client_->session.createProducer(apples_).send(sent);
        const jms::Message own = take(consumer), copy = take(client_->session.createConsumer(inbox_));
        QVERIFY(own.getJMSMessageID() == sent.getJMSMessageID() && !own.getJMSCorrelationID());
        QVERIFY(copy.getJMSMessageID() != sent.getJMSMessageID());
        QVERIFY(copy.getJMSCorrelationIDAsBytes() == jms::Bytes(24, 0xAA));
    }

    void optionsThatMakeNoSenseAreRefusedAndLeaveNothing() {
        const std::vector<jms::SubscriptionOptions> refused{
            {.name = "plain"},
            {.durable = true},
            {.shared = true},
            {.name = "s", .shared = true, .noLocal = true},
            {.name = "s", .durable = true, .queue = jms::Queue{"NOWHERE"}},
            {.name = "s", .durable = true, .queue = client_->session.createTemporaryQueue()},
            {.name = "s", .durable = true, .group = "without a queue"},
            {.name = "s", .durable = true, .queue = inbox_, .group = std::string(25, 'g')},
            {.name = "s", .durable = true, .publicationsOnRequest = true, .level = 2},
            {.name = "s", .durable = true, .level = -1},
            {.name = "s", .durable = true, .level = 10},
            {.name = "s", .durable = true, .userData = std::string(10'241, 'u')},
            {.name = "s", .durable = true, .userData = "caf\xE9"},
            {.name = "s", .durable = true, .expiry = -1ms},
            {.name = "s", .durable = true, .expiry = 1001 * 24h},
            {.name = "s", .durable = true, .priority = -1},
            {.name = "s", .durable = true, .priority = 10},
            {.name = "s", .durable = true, .queue = inbox_, .group = "g", .correlationId = "c"},
            {.name = "s", .durable = true, .correlationId = std::string(25, 'c')},
            {.name = "s", .durable = true, .applicationIdentity = std::string(33, 'i')},
            {.name = "s", .durable = true, .accountingToken = std::string(33, 't')}};
        for (std::size_t row = 0; row < refused.size(); ++row) {
            QVERIFY2(unlessThrown<jms::JMSException>([&] { subscribe(apples_, refused[row]); }).empty(),
                     std::to_string(row).c_str());
        }
        VERIFY_THROWS(InvalidDestinationException, client_->session.unsubscribe("s"));
        VERIFY_THROWS(JMSException, publish(apples_, "a", {.level = 10}));
        VERIFY_THROWS(JMSException, client_->session.createProducer(inbox_, {.retain = true}).send(jms::Message{}));
        QCOMPARE(drain(broker_->connectionFactory(), inbox_), "");
    }
};

QTEST_GUILESS_MAIN(ExtensionTest)
#include "extension_test.moc"
