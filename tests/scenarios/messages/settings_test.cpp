#include "kit/kit.hpp"

#include <orchard/broker.hpp>

using namespace kit;

/// What the properties of factories and destinations do, and what bad input gets.
class SettingsTest : public QObject {
    Q_OBJECT

    orchard::EmbeddedBroker broker_;
    Client client_{broker_.connectionFactory()};
    int queues_ = 0;

    /// Defines a new queue, and names it with the given URI properties.
    jms::Queue queue(const std::string& options = {}, const std::string& attributes = {}) {
        const std::string name = "Q" + std::to_string(++queues_);
        broker_.runMqsc("DEFINE QLOCAL(" + name + ") " + attributes);
        return jms::Queue{"queue:///" + name + (options.empty() ? "" : "?" + options)};
    }

    jms::ConnectionFactory factoryWith(const char* name, const jms::PropertyValue& value) {
        jms::ConnectionFactory factory = broker_.connectionFactory();
        factory.setProperty(name, value);
        return factory;
    }

    static int reasonOf(const std::function<void()>& action) {
        try {
            action();
        } catch (const jms::JMSException& error) {
            return error.reason();
        }
        return 0;
    }

private slots:
    void aDestinationOverridesItsSender() {
        jms::Message sent;
        const jms::Message got = client_.echo(queue("priority=7&persistence=1&expiry=3600000"), sent);
        for (const jms::Message& message : {sent, got}) {
            QCOMPARE(message.getJMSPriority(), 7);
            QCOMPARE(message.getJMSDeliveryMode(), DeliveryMode::NonPersistent);
            QVERIFY(message.getJMSExpiration() == message.getJMSTimestamp() + 1h);
        }

        const jms::Queue lasting = queue("persistence=2&expiry=0");
        client_.session.createProducer(lasting).send(sent, DeliveryMode::NonPersistent, 2, 1ms);
        const jms::Message kept = take(client_.session.createConsumer(lasting));
        QCOMPARE(kept.getJMSDeliveryMode(), DeliveryMode::Persistent);
        QCOMPARE(kept.getJMSPriority(), 2);
        QVERIFY(kept.getJMSExpiration() == jms::Timestamp{});
    }

    void qdefLeavesItToTheQueue() {
        for (const bool persistent : {false, true}) {
            const jms::Message got = client_.echo(
                queue("priority=-1&persistence=-1", persistent ? "DEFPRTY(8) DEFPSIST(YES)" : "DEFPRTY(8)"),
                jms::Message{});
            QCOMPARE(got.getJMSPriority(), 8);
            QCOMPARE(got.getJMSDeliveryMode() == DeliveryMode::Persistent, persistent);
        }
    }

    void aTopicsOwnAnchorWinsOverItsFactorys() {
        broker_.runMqsc("DEFINE TOPIC(FRUIT) TOPICSTR('fruit')\nDEFINE TOPIC(VEG) TOPICSTR('veg')");
        const jms::MessageConsumer fruit = client_.session.createConsumer(jms::Topic{"fruit/price"}),
                                   veg = client_.session.createConsumer(jms::Topic{"veg/price"});
        const Client anchored{factoryWith("BROKERPUBQ", "FRUIT")};
        anchored.send(jms::Topic{"price"}, "apple");
        anchored.send(jms::Topic{"topic://price?brokerPubQueue=VEG"}, "leek");
        QCOMPARE(drain(fruit) + " " + drain(veg), "apple leek");
    }

    void aNamedQueueManagerMustBeThisOne() {
        const std::string name = queue().getQueueName();
        Client{factoryWith("QMANAGER", "QM1")}.send(jms::Queue{"queue://QM1/" + name}, "a");
        QCOMPARE(reasonOf([&] { client_.send(jms::Queue{"queue://QM2/" + name}, "b"); }), 2087);
        QCOMPARE(reasonOf([&] { factoryWith("QMANAGER", "QM2").createConnection(); }), 2058);
        QCOMPARE(drain(broker_.connectionFactory(), jms::Queue{name}), "a");
    }

    void temporaryDestinationsFollowTheirModelAndPrefixes() {
        broker_.runMqsc("DEFINE QMODEL(SMALL) DEFTYPE(TEMPDYN) MAXDEPTH(1)");
        jms::ConnectionFactory factory = factoryWith("TEMPMODEL", "SMALL");
        factory.setProperty("TEMPQPREFIX", "MINE.*");
        factory.setProperty("TEMPTOPICPREFIX", "mine");
        const Client client{factory};
        const jms::TemporaryQueue small = client.session.createTemporaryQueue();
        QVERIFY(small.getQueueName().starts_with("MINE."));
        QVERIFY(client.session.createTemporaryTopic().getTopicName().starts_with("TEMP/mine/"));
        QCOMPARE(reasonOf([&] { client.send(small, "a b"); }), 2053);
        QCOMPARE(reasonOf([&] { Client{factoryWith("TEMPMODEL", "ABSENT")}.session.createTemporaryQueue(); }), 2085);
    }

    void theApplicationsNameGoesWithItsMessages() {
        const jms::Message got = Client{factoryWith("APPLICATIONNAME", "till 7")}.echo(queue(), jms::Message{});
        QVERIFY(got.getStringProperty("JMSXAppID") == "till 7");
    }

    void aBadUriIsRefusedByName() {
        for (const auto& [uri, named] : {std::pair{"queue:///Q?priorty=7", "priorty"},
                                         {"queue:///Q?priority=10", "10"},
                                         {"topic://a?targetClient=maybe", "maybe"}}) {
            const QString refusal = attempt([&, uri = uri] { client_.send(jms::Destination{uri}, "a"); });
            QVERIFY2(refusal.contains(named), qPrintable(refusal));
        }
    }

    void aBadSelectorIsRefusedWithItsPosition() {
        for (const jms::Destination& destination : std::vector<jms::Destination>{queue(), jms::Topic{"t"}}) {
            const QString refusal =
                attempt([&] { client_.session.createConsumer(destination, "color = 'red' AND size != 2"); });
            QVERIFY2(refusal.contains("position 24"), qPrintable(refusal));
            for (const std::string& selector :
                 {std::string(5000, '(') + "a" + std::string(5000, ')'), "a = '" + std::string(1'000'000, 'x') + "'"}) {
                VERIFY_THROWS(InvalidSelectorException, client_.session.createConsumer(destination, selector));
            }
        }
    }

    void noSelectorMakesAPublishFail() {
        const jms::Topic topic{"awkward"};
        std::vector<jms::MessageConsumer> awkward;
        for (const char* selector : {"1 / zero = 1", "least / -1 = 1", "least - 1 = 1", "-least = 1", "text + 1 = 2",
                                     "zero LIKE 'a%'", "text", "text LIKE '%a%a%a%a%a%a%a%a%a%a%a%a%b'"}) {
            awkward.push_back(client_.session.createConsumer(topic, selector));
        }
        const jms::MessageConsumer plain = client_.session.createConsumer(topic);
        jms::TextMessage message{"sound"};
        message.setIntProperty("zero", 0);
        message.setLongProperty("least", std::numeric_limits<std::int64_t>::min());
        message.setStringProperty("text", std::string(10'000, 'a'));
        client_.session.createProducer(topic).send(message);

        jms::BytesMessage broken{"RFH and no more"};
        broken.setStringProperty("JMS_IBM_Format", "MQHRF2");
        client_.session.createProducer(jms::Topic{"topic://awkward?targetClient=1"}).send(broken);
        QCOMPARE(next(plain), "sound");
        QVERIFY(take(plain).getBody<jms::Bytes>() == broken.getBody<jms::Bytes>());
        for (const jms::MessageConsumer& consumer : awkward) {
            QVERIFY2(!consumer.receiveNoWait(), consumer.getMessageSelector()->c_str());
        }
    }

    void aMessageThatIsTooLongIsRefusedAndTheSessionGoesOn() {
        const jms::Queue small = queue("", "MAXMSGL(1000)");
        const jms::MessageProducer producer = client_.session.createProducer(small);
        QCOMPARE(reasonOf([&] { producer.send(jms::TextMessage{std::string(1001, 'x')}); }), 2030);
        VERIFY_THROWS(JMSException, producer.send(jms::BytesMessage{jms::Bytes((100 << 20) + 1)}));
        producer.send(jms::TextMessage{"a"});
        QCOMPARE(drain(client_.session.createConsumer(small)), "a");
    }
};

QTEST_GUILESS_MAIN(SettingsTest)
#include "settings_test.moc"
