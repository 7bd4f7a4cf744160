#include "fixture.hpp"

#include <support/certificates.hpp>
#include <support/reserved_port.hpp>

#include <orchard/broker.hpp>

#include <fstream>

using namespace kit;
using orchard::test::TemporaryFolder;
using orchard::test::waitUntil;

/// Each property keeps its meaning, or is refused by name.
class SettingsTest : public QObject {
    Q_OBJECT

    Provider provider_;

    static int delivering(const jms::Queue& queue) {
        return std::stoi(Artemis::shared()->ask("delivering " + queue.getQueueName()));
    }

private slots:
    void aFactorysPropertyThatCannotBeMappedIsRefused() {
        const jms::ConnectionFactory amqp = with(jms::ConnectionFactory{}, {{"PROVIDER", "amqp"}});
        const Properties unmapped{{"TRANSPORT", "BIND"},   {"QMANAGER", "QM1"},     {"CHANNEL", "APP"},
                                  {"CCDTURL", "c.json"},   {"COMPMSG", "ZLIBFAST"}, {"SHARECONVALLOWED", "NO"},
                                  {"SUBCHANGE", "UPDATE"}, {"REDELIVERYDELAY", 5},  {"TEMPMODEL", "M"},
                                  {"TEMPQPREFIX", "A.*"},  {"FAILIFQUIESCE", "NO"}};
        for (const auto& property : unmapped) {
            const std::string error = errorOf([&] { with(amqp, {property}).createConnection(); });
            VERIFY_CONTAINS(error, std::string{property.first} + " '" + property.second.text() + "' cannot be mapped");
            VERIFY_CONTAINS(error, "2298");
        }
    }

    void theDirectoryCheckRefusesTheSame() {
        const TemporaryFolder folder;
        const std::string file =
            folder.write("d.json", "{\"a\": {\"type\": \"CF\", \"PROVIDER\": \"amqp\", \"SUBCHANGE\": \"UPDATE\"}}");
        VERIFY_REFUSED(orchard::test::runOrchard({"directory", "check", file}), 1, "d.json:1", "SUBCHANGE 'UPDATE'");
        VERIFY_PRINTS(
            orchard::test::runOrchard({"directory", "check", ORCHARD_SOURCE "/samples/artemis/directory.json"}),
            "4 bindings, no mistakes\n");
        for (const char* anchors : {"FRUIT", "FRUIT=", "=a", "A=x,A=y", "A=x;B=y", "A=x B=y", "A='x'"}) {
            VERIFY_THROWS(IllegalArgumentException, with(jms::ConnectionFactory{}, {{"ANCHORS", anchors}}));
        }
    }

    void theDirectoryCheckLooksForTheFactorysAnchor() {
        const TemporaryFolder folder;
        const auto check = [&](const std::string& anchor) {
            const std::string text = "{\"a\": {\"type\": \"CF\", \"PROVIDER\": \"amqp\", \"BROKERPUBQ\": \"" + anchor +
                                     "\", \"ANCHORS\": [\"F=Fresh fruit\", \"V=region=eu\"]}}";
            return orchard::test::runOrchard({"directory", "check", folder.write("d.json", text)});
        };
        VERIFY_PRINTS(check("V"), "1 binding, no mistakes\n");
        VERIFY_REFUSED(check("v"), 1, "d.json:1", "ANCHORS lacks 'v'");
    }

    void aPasswordWithoutAUserIsNotDropped() {
        SKIP_WITHOUT_ARTEMIS();
        VERIFY_CONTAINS(errorOf([&] { with(provider_.factory(), {{"PASSWORD", "p"}}).createConnection(); }), "USERID");
    }

    void theBrowseCommandShowsAQueue() {
        SKIP_WITHOUT_ARTEMIS();
        const jms::Queue queue = provider_.queue();
        Client{provider_.factory()}.send(queue, "apple");
        const TemporaryFolder folder;
        const std::string file =
            folder.write("d.json", "{\"a\": {\"type\": \"CF\", \"PROVIDER\": \"amqp\", \"CONNECTIONNAMELIST\": \"" +
                                       Artemis::shared()->address() + "\"}}");
        for (const char* option : {"--json", "--selector=JMSPriority=4"}) {
            const orchard::test::Outcome shown =
                orchard::test::runOrchard({"browse", "--directory", file, "--factory", "a", queue.toString(), option});
            VERIFY_EXIT(shown, 0);
            VERIFY_CONTAINS(shown.out, "apple");
        }
    }

    void aSubscriptionsNameReachesNothingOfOthers() {
        SKIP_WITHOUT_ARTEMIS();
        const jms::Topic topic = provider_.topic();
        const Client owner{provider_.factoryWithClientId("owner")}, other{provider_.factoryWithClientId("other")};
        const std::string ownerId = owner.connection.getClientID().value(), name = "x::" + ownerId + ".s";
        owner.session.createDurableConsumer(topic, "s");
        owner.send(topic, "backlog");
        VERIFY_CONTAINS(errorOf([&] { other.session.createDurableConsumer(provider_.topic(), name); }), "2440");
        VERIFY_CONTAINS(errorOf([&] { other.session.unsubscribe(name); }), "2440");
        VERIFY_CONTAINS(errorOf([&] { other.session.createSharedConsumer(topic, "x:"); }), "2440");
        const Client posing{with(provider_.factory(), {{"CLIENTID", "x::" + ownerId}})};
        VERIFY_CONTAINS(errorOf([&] { posing.session.unsubscribe("s"); }), "2440");
        QCOMPARE(drain(owner.session.createDurableConsumer(topic, "s")), "backlog");
    }

    void unsubscribingSparesAQueueOfTheSameName() {
        SKIP_WITHOUT_ARTEMIS();
        const std::string id = "APP" + Artemis::shared()->ask("number");
        const jms::Queue queue{id + ".IN"};
        Artemis::shared()->ask("queue " + queue.getQueueName());
        const Client client{with(provider_.factory(), {{"CLIENTID", id}})};
        client.send(queue, "a");
        VERIFY_THROWS(JMSException, client.session.unsubscribe("IN"));
        QCOMPARE(drain(provider_.factory(), queue), "a");
    }

    void aSubscriptionMayBeNamedLikeALink() {
        const jms::Topic topic = provider_.topic();
        const Client client{provider_.factoryWithClientId("links")};
        const jms::MessageConsumer plain = client.session.createConsumer(topic),
                                   durable = client.session.createDurableConsumer(topic, "orchard-1");
        client.send(topic, "a");
        QCOMPARE(next(plain), "a");
        QCOMPARE(next(durable), "a");
    }

    void aClientIdDoesNotBecomePartOfAFilter() {
        SKIP_WITHOUT_ARTEMIS();
        const Client client{with(provider_.factory(), {{"CLIENTID", "a' OR 'b'='b"}})};
        VERIFY_CONTAINS(errorOf([&] { client.session.createConsumer(provider_.topic(), "", true); }), "noLocal");
    }

    void aQueuesNameIsNoWildcard() {
        SKIP_WITHOUT_ARTEMIS();
        const std::string root = "W" + Artemis::shared()->ask("number");
        const Client client{provider_.factory()};
        VERIFY_THROWS(JMSException, client.session.createProducer(jms::Queue{root + ".#"}));
        VERIFY_THROWS(JMSException, client.session.createConsumer(jms::Queue{root + ".*"}));
        for (const char* pattern : {"/#", "/+"}) {
            const jms::MessageConsumer consumer = client.session.createConsumer(jms::Topic{root + pattern});
            client.send(jms::Topic{root + "/a"}, "a");
            QCOMPARE(next(consumer), "a");
        }
    }

    void aSelectorsTextIsNotTakenForADeliveryMode() {
        SKIP_WITHOUT_ARTEMIS();
        const jms::Queue queue = provider_.queue();
        const jms::Topic topic = provider_.topic();
        const Client client{provider_.factory()};
        for (const char* selector :
             {"kind = 'PERSISTENT'", "n = 1 OR kind IN ('a', 'NON_PERSISTENT')", "JMSDeliveryMode LIKE 'PERS%'"}) {
            VERIFY_CONTAINS(errorOf([&] { client.session.createConsumer(queue, selector); }), "2298");
        }
        client.send(queue, "a");
        QCOMPARE(drain(client.session.createConsumer(queue, "JMSDeliveryMode = 'PERSISTENT'")), "a");

        const jms::MessageConsumer subscriber = client.session.createConsumer(topic, "kind = 'PERSISTENT'");
        jms::TextMessage message{"b"};
        message.setStringProperty("kind", "PERSISTENT");
        client.session.createProducer(topic).send(message);
        QCOMPARE(next(subscriber), "b");
    }

    void aSendToAQueueThatIsGoneIsNotConfirmed() {
        SKIP_WITHOUT_ARTEMIS();
        const Client client{provider_.factory()};
        const jms::Queue queue = provider_.queue();
        const jms::MessageProducer producer = client.session.createProducer(queue);
        producer.send(jms::Message{});
        Artemis::shared()->ask("delete " + queue.getQueueName());
        VERIFY_CONTAINS(errorOf([&] { producer.send(jms::Message{}); }), "2085");
    }

    void aTransactionIsRolledBackIfASendInItFailedUnseen() {
        SKIP_WITHOUT_ARTEMIS();
        const Client client{provider_.factory(), SessionMode::Transacted};
        const jms::Queue gone = provider_.queue(), queue = provider_.queue();
        const jms::MessageProducer producer = client.session.createProducer(with(gone, {{"PUTASYNCALLOWED", true}}));
        Artemis::shared()->ask("delete " + gone.getQueueName());
        client.send(queue, "a");
        producer.send(jms::Message{});
        VERIFY_THROWS(TransactionRolledBackException, client.session.commit());
        QCOMPARE(drain(provider_.factory(), queue), "");
    }

    void aQueueManagerIsNotTakenForAnAmqpBroker() {
        const orchard::EmbeddedBroker broker;
        const jms::ConnectionFactory factory =
            with(jms::ConnectionFactory{}, {{"PROVIDER", "amqp"}, {"HOSTNAME", "127.0.0.1"}, {"PORT", broker.port()}});
        VERIFY_CONTAINS(errorOf([&] { factory.createConnection(); }), "2059");
    }

    void aDestinationsPropertyOrAnOptionThatCannotBeMappedIsRefused() {
        SKIP_WITHOUT_ARTEMIS();
        const jms::Session session = Client{provider_.factory()}.session;
        const jms::Topic topic = provider_.topic();
        for (const auto& property : Properties{{"PERSISTENCE", "QDEF"},
                                               {"PRIORITY", "QDEF"},
                                               {"CCSID", 500},
                                               {"ENCODING", "RRR"},
                                               {"TARGCLIENT", "MQ"},
                                               {"MDREAD", "YES"},
                                               {"MSGBODY", "MQ"},
                                               {"REDELIVERYDELAY", 5}}) {
            const std::string refusal = std::string{property.first} + " '" + property.second.text() + "' cannot";
            VERIFY_CONTAINS(errorOf([&] { session.createProducer(with(topic, {property})); }), refusal);
            VERIFY_CONTAINS(errorOf([&] { session.createConsumer(with(topic, {property})); }), refusal);
        }
        VERIFY_CONTAINS(errorOf([&] { session.subscribe(topic, {.level = 5}); }), "option level");
        VERIFY_CONTAINS(errorOf([&] { session.subscribe(topic, {.userData = "u"}); }), "option userData");
        VERIFY_CONTAINS(errorOf([&] { session.subscribe(topic, {.priority = 0}); }), "option priority");
        VERIFY_CONTAINS(errorOf([&] { session.createSharedConsumer(topic, "a|b"); }), "2440");
        VERIFY_CONTAINS(errorOf([&] { session.createConsumer(topic).requestPublications(); }), "requestPublications");
        VERIFY_CONTAINS(errorOf([&] { session.createProducer(topic, {.retain = true}).send(jms::Message{}); }),
                        "retain");
        jms::Message retained;
        retained.setIntProperty("JMS_IBM_Retain", 1);
        VERIFY_CONTAINS(errorOf([&] { session.createProducer(topic).send(retained); }), "JMS_IBM_Retain");
    }

    void wildcardsMatchWhatTheyDoOnAQueueManager() {
        const std::string root = provider_.topic().getTopicName() + "/";
        const Client client{provider_.factory()};
        const std::vector<std::pair<std::string, QString>> cases{{"a/+", "a/b a/* a/b.c"},
                                                                 {"a/#", "a a/b a/b/c a/* a/b.c a//c"},
                                                                 {"+/+/c", "a/b/c a//c"},
                                                                 {"#/c", "a/b/c a//c"},
                                                                 {"a/*", "a/*"},
                                                                 {"a/b.c", "a/b.c"},
                                                                 {"x::y?z%2e", "x::y?z%2e"},
                                                                 {"a/*?wildcardFormat=1", "a/b a/b/c a/* a/b.c a//c"}};
        std::vector<jms::MessageConsumer> consumers;
        for (const auto& [pattern, expected] : cases) {
            consumers.push_back(client.session.createConsumer(
                jms::Topic{(pattern.ends_with("=1") ? "topic://" : "") + root + pattern}));
        }
        for (const char* name : {"a", "a/b", "a/b/c", "a/*", "a/b.c", "a//c", "x::y?z%2e"}) {
            client.send(jms::Topic{root + name}, name);
        }
        for (std::size_t at = 0; at < cases.size(); ++at) {
            QStringList names;
            while (const auto message = consumers[at].receiveNoWait()) {
                names += label(*message);
                QVERIFY(message->getJMSDestination() == jms::Topic{root + names.back().toStdString()});
            }
            QCOMPARE(names.join(' '), cases[at].second);
        }
        SKIP_WITHOUT_ARTEMIS();
        VERIFY_CONTAINS(errorOf([&] { client.session.subscribe(jms::Topic{"a*b"}, {.characterWildcards = true}); }),
                        "CHAR_ONLY");
    }

    void theDirectorySuppliesTheAnchorsString() {
        SKIP_WITHOUT_ARTEMIS();
        const std::string root = provider_.topic().getTopicName(), anchors = "F=" + root + "/Fruit, V=" + root + "/Veg";
        const Client fruit{with(provider_.factory(), {{"BROKERPUBQ", "F"}, {"ANCHORS", anchors}})},
            veg{with(provider_.factory(), {{"BROKERPUBQ", "V"}, {"ANCHORS", anchors}})}, plain{provider_.factory()};
        const jms::Topic apples{"Apples"}, answers{"Answers"};
        const jms::MessageConsumer whole = plain.session.createConsumer(jms::Topic{root + "/Fruit/Apples"}),
                                   own = fruit.session.createConsumer(apples),
                                   replies = fruit.session.createConsumer(answers);
        jms::TextMessage request{"a"};
        request.setJMSReplyTo(answers);
        fruit.session.createProducer(apples).send(request);
        veg.send(apples, "elsewhere");
        veg.send(with(apples, {{"BROKERPUBQ", "F"}}), "b");

        const jms::Message seenWhole = take(whole), seenBeneath = take(own);
        QVERIFY(seenBeneath.getJMSDestination() == apples);
        QCOMPARE(drain(whole), "b");
        veg.send(seenWhole.getJMSReplyTo().value(), "one");
        veg.send(seenBeneath.getJMSReplyTo().value(), "two");
        QCOMPARE(drain(replies), "one two");
        VERIFY_CONTAINS(errorOf([&] { plain.send(with(apples, {{"BROKERPUBQ", "F"}}), "c"); }), "ANCHORS");
    }

    void aTemporaryTopicIsTheSameWhateverTheAnchors() {
        SKIP_WITHOUT_ARTEMIS();
        const Client fruit{with(provider_.factory(), {{"BROKERPUBQ", "F"}, {"ANCHORS", "F=Fruit"}})},
            veg{with(provider_.factory(), {{"BROKERPUBQ", "V"}, {"ANCHORS", "V=Veg"}})};
        const jms::TemporaryTopic inbox = fruit.session.createTemporaryTopic();
        const jms::MessageConsumer replies = fruit.session.createConsumer(inbox);
        const jms::Queue requests = provider_.queue();
        jms::TextMessage request{"a"};
        request.setJMSReplyTo(inbox);
        fruit.session.createProducer(requests).send(request);
        veg.send(take(veg.session.createConsumer(requests)).getJMSReplyTo().value(), "one");
        veg.send(inbox, "two");
        QCOMPARE(drain(replies), "one two");
    }

    void clonesShareOneSubscriptionAndInheritWhatWasNotAcknowledged() {
        const jms::Topic topic = provider_.topic();
        const jms::ConnectionFactory factory = with(provider_.factoryWithClientId("clones"), {{"CLONESUP", true}});
        const Client first{factory, SessionMode::ClientAcknowledge}, second{factory};
        const jms::MessageConsumer one = first.session.createDurableSubscriber(topic, "s"),
                                   two = second.session.createDurableSubscriber(topic, "s");
        first.send(topic, "a b c");
        QCOMPARE(next(one), "a");
        QCOMPARE(next(two), "b");
        VERIFY_THROWS(JMSException, second.session.createDurableSubscriber(topic, "s", "n = 1"));
        first.connection.close();
        QCOMPARE(drain(two), "a* c");
        VERIFY_CONTAINS(errorOf([&] { Client{factory}.session.unsubscribe("s"); }), "2429");
        two.close();
        second.session.unsubscribe("s");
    }

    void aDurableSubscriptionKeepsItsBacklogWhateverItsSelector() {
        for (const char* selector : {"JMSPriority = 4", "JMSDeliveryMode = 'PERSISTENT'", "JMSTimestamp > 0",
                                     "JMSMessageID LIKE 'ID:%' OR kind = 'JMSPriority'"}) {
            for (const bool noLocal : {false, true}) {
                const jms::Topic topic = provider_.topic();
                const Client client{provider_.factoryWithClientId("selecting")};
                client.session.createDurableConsumer(topic, "s", selector, noLocal);
                Client{provider_.factory()}.send(topic, "other");
                client.send(topic, "own");
                QCOMPARE(drain(client.session.createDurableConsumer(topic, "s", selector, noLocal)),
                         noLocal ? "other" : "other own");
            }
        }
    }

    void aClientIdMayComeLateOrNotAtAll() {
        const jms::Topic topic = provider_.topic();
        const jms::Connection late = provider_.factory().createConnection();
        late.setClientID("late");
        late.createSession().createDurableConsumer(topic, "s");
        late.close();
        const Client anonymous{provider_.factory()};
        anonymous.session.createSharedDurableConsumer(topic, "global");
        anonymous.send(topic, "a");
        QCOMPARE(drain(Client{provider_.factoryWithClientId("late")}.session.createDurableConsumer(topic, "s")), "a");
        anonymous.session.unsubscribe("global");
        VERIFY_THROWS(InvalidDestinationException, anonymous.session.unsubscribe("global"));
        QCOMPARE(drain(anonymous.session.createSharedDurableConsumer(topic, "global")), "");
    }

    void readAheadIsLinkCreditAndLosesNothing() {
        SKIP_WITHOUT_ARTEMIS();
        const jms::Queue queue = provider_.queue();
        const Client client{provider_.factory(), SessionMode::ClientAcknowledge};
        client.send(queue, numbers(40));
        const jms::MessageConsumer asking = client.session.createConsumer(queue);
        QCOMPARE(next(asking, 20), numbers(20));
        QCOMPARE(delivering(queue), 20);
        client.session.acknowledge();

        const jms::MessageConsumer ahead = client.session.createConsumer(with(queue, {{"READAHEADALLOWED", true}}));
        QCOMPARE(next(ahead, 6), "20 21 22 23 24 25");
        QVERIFY(waitUntil([&] { return delivering(queue) > 6; }));
        client.session.close();
        QCOMPARE(drain(provider_.factory(), queue), "20* 21* 22* 23* 24* 25* " + numbers(40).section(' ', 26));
    }

    void receiveNoWaitAndBrowsersNeverStopShort() {
        const Client client{provider_.factory()}, sender{provider_.factory(), SessionMode::Transacted};
        for (const bool ahead : {false, true}) {
            const jms::Queue queue = with(provider_.queue(), {{"READAHEADALLOWED", ahead}, {"PUTASYNCALLOWED", true}});
            sender.send(queue, numbers(1500));
            sender.session.commit();
            int shown = 0;
            for (const jms::Message& message : client.session.createBrowser(queue)) {
                QCOMPARE(label(message), QString::number(shown++));
            }
            QCOMPARE(shown, 1500);
            QCOMPARE(drain(client.session.createConsumer(queue)), numbers(1500));
        }
    }

    void largeMessagesPassAndNarrowTheWindow() {
        SKIP_WITHOUT_ARTEMIS();
        const jms::Queue queue = with(provider_.queue(), {{"READAHEADALLOWED", true}});
        const Client client{provider_.factory(), SessionMode::ClientAcknowledge};
        const std::string body(3 << 20, 'x');
        client.send(queue, QStringList(5, QString::fromStdString(body)).join(' '));
        const jms::MessageConsumer consumer = client.session.createConsumer(queue);
        for (int taken = 1; taken <= 5; ++taken) {
            QVERIFY(take(consumer).getBody<std::string>() == body);
            QVERIFY(delivering(queue) <= taken + 2);
        }
    }

    void aSendWaitsForRoomUpToSendTimeout() {
        SKIP_WITHOUT_ARTEMIS();
        const jms::Queue queue{"LIMITED" + Artemis::shared()->ask("number")};
        Artemis::shared()->ask("limit " + queue.getQueueName() + " BLOCK");
        Artemis::shared()->ask("queue " + queue.getQueueName());
        Client{provider_.factory()}.send(queue, "a");
        const Client hasty{with(provider_.factory(), {{"SENDTIMEOUT", 1}})};
        VERIFY_THROWS(ResourceAllocationException, hasty.send(queue, "never"));
        Task waiting{[&] { Client{provider_.factory()}.send(queue, "b"); }};
        QVERIFY(!waiting.finishes(moment));
        QCOMPARE(next(hasty.session.createConsumer(queue), 2), "a b");
    }

    void aFailedAsynchronousPutGoesToTheExceptionListener() {
        Log errors;
        const Client client{provider_.factory()};
        client.connection.setExceptionListener([&](const jms::JMSException& error) { errors.add(error.what()); });
        const jms::MessageProducer producer = client.session.createProducer(provider_.queueThatFailsAtCommit());
        producer.send(jms::Message{}, DeliveryMode::NonPersistent, 4, 0s);
        producer.close();
        QVERIFY(errors.await(1).contains("2053"));
    }

    void tlsChecksBothEnds() {
        SKIP_WITHOUT_ARTEMIS();
        const TemporaryFolder folder;
        const Certificate authority{folder, "authority", {}}, stranger{folder, "stranger", {}},
            server{folder, "server", {&authority}}, client{folder, "client", {&authority}};
        std::ofstream{folder.path("server.pem")} << std::ifstream{server.keyFile}.rdbuf()
                                                 << std::ifstream{server.file}.rdbuf();
        const orchard::test::ReservedPort port;
        const std::string address = port.address();
        Artemis::shared()->ask(
            "accept tls" + address + " tcp://" + address +
            "?sslEnabled=true;needClientAuth=true;keyStoreType=PEM;trustStoreType=PEM;keyStorePath=" +
            folder.path("server.pem") + ";trustStorePath=" + authority.file);
        const jms::ConnectionFactory trusting =
            with(provider_.factory(), {{"CONNECTIONNAMELIST", address}, {"SSLCAFILE", authority.file}});
        const jms::ConnectionFactory secure = with(trusting, {{"SSLCERTFILE", client.file},
                                                              {"SSLKEYFILE", client.keyFile},
                                                              {"SSLPEERNAME", "CN=server"},
                                                              {"SSLCIPHERSUITE", "TLS_AES_256_GCM_SHA384"}});
        const std::string body(1 << 20, 'x');
        QVERIFY(Client{secure}.echo(provider_.queue(), jms::TextMessage{body}).getBody<std::string>() == body);
        VERIFY_THROWS(JMSException, trusting.createConnection());
        VERIFY_CONTAINS(errorOf([&] { with(secure, {{"SSLCAFILE", stranger.file}}).createConnection(); }), "2393");
        VERIFY_CONTAINS(errorOf([&] { with(secure, {{"SSLPEERNAME", "CN=other"}}).createConnection(); }), "2399");
    }
};

QTEST_GUILESS_MAIN(SettingsTest)
#include "settings_test.moc"
