#include "fixture.hpp"

using namespace orchard::test;

class DeliveryTest : public QObject {
    Q_OBJECT

    static Texts sorted(Texts texts) {
        std::ranges::sort(texts);
        return texts;
    }

private slots:
    void initTestCase() { SKIP_UNLESS_ISOLATED(); }

    void aMessageArrivesWholeWithoutPassingTheQueueManager() {
        const Market market;
        const Client reader(market.connectionFactory());
        const Client writer(with(market.connectionFactory(), {{"APPNAME", "grocer"}}));
        const jms::MessageConsumer consumer = reader.subscribe("price/fruit");
        jms::MapMessage sent;
        sent.setDouble("price", 1.25);
        sent.setStringProperty("color", "red");
        sent.setJMSCorrelationID("order 7");
        sent.setJMSType("quote");
        sent.setJMSReplyTo(jms::Topic{"answers"});
        const jms::MessageProducer producer = writer.publisher("price/fruit");
        producer.setPriority(7);
        producer.send(sent);

        const auto got = consumer.receive(patience).value().as<jms::MapMessage>();
        QCOMPARE(got.getDouble("price"), 1.25);
        QCOMPARE(got.getStringProperty("color"), "red");
        QCOMPARE(got.getStringProperty("JMSXAppID"), "grocer");
        QCOMPARE(got.getJMSMessageID(), sent.getJMSMessageID());
        QCOMPARE(got.getJMSCorrelationID(), "order 7");
        QCOMPARE(got.getJMSType(), "quote");
        QCOMPARE(got.getJMSPriority(), 7);
        QVERIFY(got.getJMSTimestamp() == sent.getJMSTimestamp());
        QCOMPARE(got.getJMSReplyTo()->as<jms::Topic>().getTopicName(), "answers");
        QCOMPARE(got.getJMSDestination()->as<jms::Topic>().getTopicName(), "price/fruit");
        QVERIFY(market.shows("price/fruit", "SUB", "NUMMSGS", "1"));
        QVERIFY(market.shows("price/fruit", "PUB", "NUMPUBS", "1"));
        QCOMPARE(market.status("price/fruit", "PUB", "MCASTREL"), "100,100");
        QCOMPARE(occurrences(market.runMqsc("DISPLAY QSTATUS(SYSTEM.MANAGED.*) LPUTTIME"), "LPUTTIME( )"), 1);
    }

    void largeMessagesAndSeveralPublishersKeepTheirOrder() {
        const Market market;
        const Client reader(market.connectionFactory());
        const jms::MessageConsumer consumer = reader.subscribe("price/fruit");
        const auto bodiesOf = [](char name) {
            Texts bodies = numbers(0, 300);
            bodies[100].append(2 << 20, name);
            std::ranges::for_each(bodies, [name](std::string& body) { body.insert(0, 1, name); });
            return bodies;
        };
        std::vector<std::jthread> writers;
        for (const char name : {'a', 'b', 'c'}) {
            writers.emplace_back(
                [&, name] { Client(market.connectionFactory()).publish("price/fruit", bodiesOf(name)); });
        }
        std::map<char, Texts> got;
        for (std::string& body : take(consumer, 900)) {
            got[body.front()].push_back(std::move(body));
        }
        for (const char name : {'a', 'b', 'c'}) {
            QVERIFY(got[name] == bodiesOf(name));
        }
    }

    void clientsMatchTopicsSelectorsAndNoLocal() {
        const Market market;
        const Client reader(market.connectionFactory());
        const Client writer(market.connectionFactory());
        const jms::MessageConsumer figs = reader.subscribe("price/fruit/figs");
        const jms::MessageConsumer byCharacter = reader.subscribe("price/fruit/p*s", {.characterWildcards = true});
        const jms::MessageConsumer dear =
            reader.subscribe("price/fruit/+", {.selector = "cents > 100 AND JMSPriority = 4"});
        const jms::MessageConsumer foreign = reader.subscribe("price/fruit/#", {.noLocal = true});
        const auto quote = [](const Client& client, const std::string& fruit, int cents) {
            jms::TextMessage message{fruit};
            message.setIntProperty("cents", cents);
            client.publisher("price/fruit/" + fruit).send(message);
        };
        quote(reader, "figs", 200);
        QCOMPARE(next(figs), "figs");
        QCOMPARE(next(dear), "figs");
        quote(writer, "pears", 50);
        quote(writer, "plums", 150);
        QCOMPARE(take(byCharacter, 2), (Texts{"pears", "plums"}));
        QCOMPARE(take(foreign, 2), (Texts{"pears", "plums"}));
        QCOMPARE(next(dear), "plums");
        QCOMPARE(drain(figs), Texts{});
    }

    void aWildcardAboveGetsEveryKindOfTopicOnce() {
        const Market market;
        market.runMqsc("DEFINE TOPIC(SECRET) TOPICSTR('price/secret') MCAST(ONLY) WILDCARD(BLOCK)");
        const Client client(market.connectionFactory());
        const jms::MessageConsumer all = client.subscribe("price/#");
        for (const char* kind : {"secret", "fruit", "nuts", "fish"}) {
            client.publish(std::string("price/") + kind, {kind, "end"});
        }
        QCOMPARE(sorted(take(all, 6)), (Texts{"end", "end", "end", "fish", "fruit", "nuts"}));
        QCOMPARE(next(all, 200ms), "(none)");
    }

    void onlyRefusesAllThatMulticastCannotCarry() {
        const Market market;
        market.runMqsc("DEFINE CHANNEL(PLAIN) CHLTYPE(SVRCONN) SHARECNV(0)\nDEFINE QLOCAL(Q)");
        const jms::ConnectionFactory factory = with(market.connectionFactory(), {{"CLIENTID", "shop"}});
        const Client client(factory);
        const jms::Topic fruit{"price/fruit"};
        const jms::TextMessage message{"no"};
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        QCOMPARE(reasonOf([&] { client.session.createProducer(fruit).send(message); }), 2560);
        const jms::MessageProducer retaining = client.session.createProducer(fruit, {.retain = true});
        retaining.setDeliveryMode(jms::DeliveryMode::NonPersistent);
        QCOMPARE(reasonOf([&] { retaining.send(message); }), 2560);
        const jms::MessageProducer delaying = client.publisher("price/fruit");
        delaying.setDeliveryDelay(1s);
        QCOMPARE(reasonOf([&] { delaying.send(message); }), 2560);
        QCOMPARE(reasonOf([&] { client.session.createDurableSubscriber(fruit, "d"); }), 2560);
        QCOMPARE(reasonOf([&] { client.subscribe("price/fruit", {.name = "s", .shared = true}); }), 2560);
        for (const Client& other : {Client(market.connectionFactory(), jms::SessionMode::Transacted),
                                    Client(with(market.connectionFactory(), {{"MULTICAST", "DISABLED"}})),
                                    Client(with(market.connectionFactory(), {{"CHANNEL", "PLAIN"}}))}) {
            QCOMPARE(reasonOf([&] { other.publisher("price/fruit"); }), 2560);
            QCOMPARE(reasonOf([&] { other.subscribe("price/fruit"); }), 2560);
        }
        VERIFY_CONTAINS(run(market.client({"mqsc"}), "DEFINE SUB(S) TOPICOBJ(FRUIT) DEST(Q)").out, "MCAST(ONLY)");
        client.publish("price/fruit", {"yes"});
        QCOMPARE(next(consumer), "yes");
        QCOMPARE(market.status("price/fruit", "TOPIC", "SUBCOUNT"), "1");
    }

    void onAnEnabledTopicEverybodyGetsEverythingOnce() {
        const Market market;
        market.runMqsc("DEFINE CHANNEL(PLAIN) CHLTYPE(SVRCONN) SHARECNV(0)");
        const Client direct(with(market.connectionFactory(), {{"CLIENTID", "shop"}}));
        const Client plain(with(market.connectionFactory(), {{"CHANNEL", "PLAIN"}}));
        const Client transacted(market.connectionFactory(), jms::SessionMode::Transacted);
        const jms::Topic nuts{"price/nuts"};
        direct.session.createProducer(nuts, {.retain = true}).send(jms::TextMessage{"retained"});
        const std::array consumers{direct.subscribe("price/nuts"), plain.subscribe("price/nuts"),
                                   direct.session.createDurableSubscriber(nuts, "d")};
        const jms::MessageConsumer notLocal =
            direct.subscribe("price/nuts", {.noLocal = true, .newPublicationsOnly = true});
        transacted.publish("price/nuts", {"rolled back"});
        transacted.session.rollback();
        direct.publish("price/nuts", {"direct"});
        direct.session.createProducer(nuts).send(jms::TextMessage{"persistent"});
        plain.publish("price/nuts", {"plain"});
        transacted.publish("price/nuts", {"committed"});
        transacted.session.commit();
        for (const jms::MessageConsumer& consumer : consumers) {
            QCOMPARE(sorted(take(consumer, 5)), (Texts{"committed", "direct", "persistent", "plain", "retained"}));
            QCOMPARE(next(consumer, 100ms), "(none)");
        }
        QCOMPARE(take(notLocal, 2), (Texts{"plain", "committed"}));
        VERIFY_CONTAINS(market.runMqsc("DISPLAY QLOCAL(SYSTEM.MULTICAST.BRIDGE.*) CURDEPTH"), "CURDEPTH(0)");
    }

    void theBridgeKeepsABacklogInOrderAndCanBeSwitchedOff() {
        const Market market;
        const Client direct(market.connectionFactory());
        const jms::MessageConsumer consumer = direct.subscribe("price/nuts");
        Texts bodies = numbers(0, 1500);
        std::ranges::for_each(bodies, [](std::string& body) { body.resize(1000, ' '); });
        sendAll(market.connectionFactory(), jms::Topic{"price/nuts"}, bodies);
        QVERIFY(take(consumer, bodies.size()) == bodies);
        market.runMqsc("ALTER COMMINFO(MC) BRIDGE(DISABLED)");
        sendAll(market.connectionFactory(), jms::Topic{"price/nuts"}, {"ordinary"});
        direct.publish("price/nuts", {"direct"});
        QCOMPARE(next(consumer), "direct");
        QCOMPARE(next(consumer, 100ms), "(none)");
    }

    void publicationsCrossBetweenQueueManagersAsCopiesAndByTheBridge() {
        const Market market;
        const BrokerProcess child{{"QM2"}};
        const auto join = [](const BrokerProcess& from, const std::string& name, const BrokerProcess& to,
                             const std::string& other) {
            to.runMqsc("DEFINE CHANNEL(FROM." + name + ") CHLTYPE(RCVR)");
            from.runMqsc("DEFINE QLOCAL(" + other + ") USAGE(XMITQ)\nDEFINE CHANNEL(FROM." + name +
                         ") CHLTYPE(SDR) XMITQ(" + other + ") CONNAME('" + to.server() + "')\nSTART CHANNEL(FROM." +
                         name + ")");
        };
        join(market, "QM1", child, "QM2");
        join(child, "QM2", market, "QM1");
        child.runMqsc("ALTER QMGR PARENT(QM1)");
        const Client here(market.connectionFactory());
        const Client there(child.connectionFactory());
        const jms::MessageConsumer fruit = here.subscribe("price/fruit");
        const jms::MessageConsumer nuts = there.subscribe("price/nuts");
        QVERIFY(market.shows("price/nuts", "TOPIC", "SUBCOUNT", "1"));
        QVERIFY(waitUntil([&] {
            return occurrences(run(child.client({"mqsc"}), "DISPLAY TPSTATUS('price/fruit')").out, "SUBCOUNT(1)") == 1;
        }));
        there.publish("price/fruit", numbers(0, 3));
        here.publish("price/nuts", numbers(0, 3));
        QCOMPARE(take(fruit, 3), numbers(0, 3));
        QCOMPARE(take(nuts, 3), numbers(0, 3));
        QCOMPARE(next(fruit, 100ms), "(none)");
    }

    void whatIsNotAcknowledgedComesAgain() {
        const Market market;
        const Client client(market.connectionFactory(), jms::SessionMode::ClientAcknowledge);
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        client.publish("price/fruit", numbers(0, 5));
        consumer.receive(patience).value().acknowledge();
        QCOMPARE(take(consumer, 2), numbers(1, 3));
        client.session.recover();
        QCOMPARE(take(consumer, 4), (Texts{"1*", "2*", "3", "4"}));
    }

    void aFailingListenerGetsItsMessageAgainAfterTheDelay() {
        const Market market;
        Collected<std::pair<int, std::chrono::steady_clock::time_point>> seen;
        const Client client(with(market.connectionFactory(), {{"REDELIVERYDELAY", 100}}));
        const jms::MessageConsumer consumer = client.subscribe("price/fruit");
        consumer.setMessageListener([&seen](const jms::Message& message) {
            seen.add({message.getIntProperty("JMSXDeliveryCount"), std::chrono::steady_clock::now()});
            if (seen.all().size() < 3) {
                throw std::runtime_error("not yet");
            }
        });
        Client(market.connectionFactory()).publish("price/fruit", {"x"});
        QVERIFY(seen.reaches(3));
        QCOMPARE(seen.all()[2].first, 3);
        QVERIFY(seen.all()[2].second - seen.all()[0].second >= 300ms);
    }

    void completionListenersAreToldInOrder() {
        const Market market;
        Collected<std::string> completed;
        const Client client(market.connectionFactory());
        const std::array producers{client.publisher("price/fish"), client.publisher("price/fruit"),
                                   client.publisher("price/nuts")};
        for (std::size_t number = 0; number < 300; ++number) {
            producers.at(number % 3)
                .send(jms::TextMessage{std::to_string(number)},
                      {.onCompletion = [&completed](const jms::Message& sent) {
                          completed.add(sent.getBody<std::string>());
                      }});
        }
        client.session.close();
        QCOMPARE(completed.all(), numbers(0, 300));
    }

    void aSubscriberThatFallsFarBehindLosesWhatItIsToldOf() {
        const Market market;
        const Client slow(market.connectionFactory());
        const Client quick(market.connectionFactory());
        const jms::MessageConsumer sleeper = slow.subscribe("price/fruit");
        const jms::MessageConsumer reader = quick.subscribe("price/fruit");
        const jms::MessageProducer producer = quick.publisher("price/fruit");
        const jms::TextMessage mebibyte{std::string(1 << 20, 'x')};
        for (int count = 0; count < 48; ++count) {
            producer.send(mebibyte);
            QCOMPARE(next(reader).size(), 1U << 20);
        }
        QVERIFY(waitUntil([&] {
            return occurrences(market.runMqsc("DISPLAY TPSTATUS('price/fruit') TYPE(SUB)"), "MCLOST(0)") == 1;
        }));
        std::size_t kept = 0;
        try {
            for (; sleeper.receive(patience); ++kept) {
            }
            QFAIL("no loss was reported");
        } catch (const jms::JMSException& error) {
            QCOMPARE(error.reason(), 2572);
            VERIFY_CONTAINS(error.what(), std::to_string(48 - kept) + " found the consumer 32 MiB behind");
        }
        QVERIFY(kept >= 16 && kept <= 32);
        producer.send(jms::TextMessage{"again"});
        QCOMPARE(next(sleeper), "again");
    }

    void theCommandsWorkAsEver() {
        const Market market;
        Process receiver{market.client({"receive", "topic://price/fruit", "--count", "2"})};
        VERIFY_LISTENING(receiver);
        VERIFY_REFUSED(run(market.client({"send", "topic://price/fruit", "0"})), 1, "2560", "persistent");
        VERIFY_EXIT(run(market.client({"send", "topic://price/fruit", "--non-persistent", "1", "2"})), 0);
        VERIFY_PRINTS(receiver.wait(), "1\n2\n");
    }

    void producersAndSubscribersFollowTheirAnchor_data() {
        QTest::addColumn<QString>("before");
        QTest::addColumn<QString>("after");
        QTest::addColumn<bool>("sendsBetween");
        for (const bool sendsBetween : {false, true}) {
            const auto row = [&](const char* name, const char* before, const char* after) {
                QTest::addRow("%s%s", name, sendsBetween ? ", with a send between" : "")
                    << before << after << sendsBetween;
            };
            row("its own group", "TOPICSTR('old') MCAST(ONLY) COMMINFO(MC)",
                "TOPICSTR('new') MCAST(ONLY) COMMINFO(MC)");
            row("with copies", "TOPICSTR('old') MCAST(ENABLED) COMMINFO(MC)",
                "TOPICSTR('new') MCAST(ENABLED) COMMINFO(MC)");
            row("below another object", "TOPICSTR('price/fruit/old')", "TOPICSTR('price/fruit/new')");
            row("into multicast", "TOPICSTR('price/fish/old')", "TOPICSTR('price/fruit/new')");
            row("out of multicast", "TOPICSTR('price/fruit/old')", "TOPICSTR('price/fish/new')");
        }
    }
    void producersAndSubscribersFollowTheirAnchor() {
        QFETCH(const QString, before);
        QFETCH(const QString, after);
        QFETCH(const bool, sendsBetween);
        const auto stringOf = [](const QString& definition) { return definition.section('\'', 1, 1).toStdString(); };
        const Market market;
        market.runMqsc("DEFINE TOPIC(ANCHOR) " + before.toStdString());
        const Client plain(market.connectionFactory());
        const Client anchored(with(market.connectionFactory(), {{"BROKERPUBQ", "ANCHOR"}}));
        const jms::MessageConsumer consumer = anchored.subscribe("tick/#");
        const jms::MessageProducer producer = anchored.publisher("tick/a");
        const auto change = [&](const std::string& command) {
            market.runMqsc(command);
            anchored.session.createConsumer(jms::Queue{"SYSTEM.DEFAULT.LOCAL.QUEUE"}); // Its reply follows the news.
        };
        producer.send(jms::TextMessage{"before"});
        QCOMPARE(next(consumer), "before");

        change("DELETE TOPIC(ANCHOR)");
        if (sendsBetween) {
            producer.send(jms::TextMessage{"between"});
            QCOMPARE(next(consumer), "between");
        }
        change("DEFINE TOPIC(ANCHOR) " + after.toStdString());
        const jms::MessageConsumer atOld = plain.subscribe(stringOf(before) + "/#");
        const jms::MessageConsumer atNew = plain.subscribe(stringOf(after) + "/#");
        producer.send(jms::TextMessage{"after"});
        QCOMPARE(next(atNew), "after");
        const jms::Message moved = consumer.receive(patience).value();
        QCOMPARE(moved.getBody<std::string>(), "after");
        QCOMPARE(moved.getJMSDestination()->as<jms::Topic>().getTopicName(), "tick/a");

        plain.publish(stringOf(before) + "/tick/a", {"left behind"});
        QCOMPARE(next(atOld), "left behind");
        plain.publish(stringOf(after) + "/tick/b", {"from another"});
        QCOMPARE(next(consumer), "from another");
        QCOMPARE(drain(consumer), Texts{});
    }
};

QTEST_GUILESS_MAIN(DeliveryTest)
#include "delivery_test.moc"
