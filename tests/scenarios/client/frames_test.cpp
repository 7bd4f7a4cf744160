// Asynchronous puts travel in frames, and must arrive as if each had been sent alone.
#include "fixture.hpp"

#include <net/socket.hpp>
#include <support/proxy.hpp>

#include <functional>
#include <set>

using orchard::test::Proxy;

namespace {

constexpr int burst = 300;

std::string shown(const std::optional<jms::Destination>& destination) {
    return destination ? destination->toString() : "-";
}

/// All of a message but its id and its times.
std::string describe(const jms::Message& message) {
    std::string text = std::to_string(static_cast<int>(message.getBodyType())) + " ";
    if (message.is<jms::TextMessage>()) {
        text += message.getBody<std::optional<std::string>>().value_or("null");
    } else if (message.is<jms::MapMessage>()) {
        text += message.as<jms::MapMessage>().getString("n").value_or("-");
    } else {
        const auto bytes = message.getBody<std::optional<jms::Bytes>>().value_or(jms::Bytes());
        text.append(bytes.begin(), bytes.end());
    }
    text += " " + shown(message.getJMSReplyTo()) + " " + message.getJMSType().value_or("-") + " " +
            message.getJMSCorrelationID().value_or("-") + " " + std::to_string(message.getJMSPriority()) +
            (message.getJMSExpiration() == jms::Timestamp{} ? "" : " expires");
    for (const std::string& name : message.getPropertyNames()) {
        if (!name.ends_with("PutTime") && !name.ends_with("PutDate")) {
            text += " " + name + "=" + message.getStringProperty(name).value_or("null");
        }
    }
    return text;
}

using Maker = std::function<jms::Message(const std::string& number)>;

jms::Message textWith(const std::string& number, auto change) {
    jms::TextMessage message{number};
    change(message);
    return message;
}

const std::vector<std::pair<const char*, Maker>>& makers() {
    static const std::vector<std::pair<const char*, Maker>> all{
        {"text", [](const std::string& n) { return jms::TextMessage{"grün " + n}; }},
        {"null and empty text",
         [](const std::string& n) { return n < "2" ? jms::TextMessage{} : jms::TextMessage{""}; }},
        {"no body", [](const std::string&) { return jms::Message{}; }},
        {"object", [](const std::string& n) { return jms::ObjectMessage{jms::Bytes(n.size() - 1, 0xFF)}; }},
        {"some too long for a frame",
         [](const std::string& n) { return jms::TextMessage{n + std::string(n.ends_with('7') ? 40'000 : 3000, 'x')}; }},
        {"map",
         [](const std::string& n) {
             jms::MapMessage map;
             map.setString("n", n);
             return map;
         }},
        {"properties",
         [](const std::string& n) {
             return textWith(n, [&](jms::Message& message) {
                 message.setIntProperty("number", std::stoi(n));
                 message.setStringProperty("p" + n, n.ends_with('3') ? std::nullopt : std::optional("</usr>&'\"🍎"));
             });
         }},
        {"the same properties with other values",
         [](const std::string& n) {
             return textWith(n, [&](jms::Message& message) {
                 message.setIntProperty("number", -std::stoi(n));
                 message.setDoubleProperty("half", std::stoi(n) / 2.0);
                 message.setStringProperty("text", n.ends_with('3') ? "<a>&amp;🍎" : n.substr(1));
                 message.setObjectProperty("any", n.ends_with("55") ? jms::Value(true) : jms::Value(n));
             });
         }},
        {"headers",
         [](const std::string& n) {
             return textWith(n, [&](jms::Message& message) {
                 message.setJMSType("type " + n.substr(0, 1));
                 message.setJMSCorrelationID("request " + n.substr(0, 2));
                 message.setJMSReplyTo(jms::Queue{"R" + n.substr(0, 1)});
             });
         }},
        {"groups",
         [](const std::string& n) {
             return textWith(n, [&](jms::Message& each) { each.setStringProperty("JMSXGroupID", n.substr(0, 1)); });
         }},
        {"another character set", [](const std::string& n) {
             return textWith("grün " + n, [](jms::Message& each) { each.setIntProperty("JMS_IBM_Character_Set", 37); });
         }}};
    return all;
}

} // namespace

class FramesTest : public QObject {
    Q_OBJECT

    std::optional<orchard::EmbeddedBroker> broker;
    jms::ConnectionFactory factory;
    const jms::Topic ahead{"topic://t?readAheadAllowed=1"};
    const jms::Topic streamed{"topic://t?putAsyncAllowed=1&persistence=1"};

    /// Describes what a subscriber gets of a burst, and checks the headers that differ from send to send.
    Texts carry(const jms::Topic& to, const jms::Topic& from, const Maker& make) {
        const jms::JMSConsumer consumer = factory.createContext().createConsumer(from);
        (void)consumer.receiveNoWait();
        jms::JMSProducer producer = factory.createContext().createProducer();
        std::vector<jms::Message> sent;
        for (const std::string& number : numbers(0, burst)) {
            producer.send(to, sent.emplace_back(make(number)));
        }
        Texts texts;
        for (const jms::Message& original : sent) {
            const jms::Message message = consumer.receive(patience).value();
            const bool isSame = message.getJMSMessageID() == original.getJMSMessageID() &&
                                message.getJMSTimestamp() == original.getJMSTimestamp();
            texts.push_back(isSame ? describe(message) : "another message than " + describe(original));
        }
        return texts;
    }

    void stream(const jms::Destination& destination, const Texts& bodies) {
        const jms::JMSContext context = factory.createContext();
        for (const std::string& body : bodies) {
            context.createProducer().setProperty("number", std::stoi(body)).send(destination, body);
        }
        context.close();
    }

private slots:
    void init() {
        broker.emplace();
        factory = broker->connectionFactory();
    }

    void messagesArriveAsIfSentAlone_data() {
        QTest::addColumn<std::size_t>("maker");
        QTest::addColumn<bool>("compresses");
        for (std::size_t index = 0; index < makers().size(); ++index) {
            QTest::addRow("%s", makers()[index].first) << index << false;
        }
        QTest::newRow("compressed") << std::size_t{4} << true;
    }
    void messagesArriveAsIfSentAlone() {
        QFETCH(std::size_t, maker);
        QFETCH(bool, compresses);
        const Maker& make = makers()[maker].second;
        const Texts alone = carry(jms::Topic{"topic://t?putAsyncAllowed=0&persistence=1"},
                                  jms::Topic{"topic://t?readAheadAllowed=0"}, make);
        QVERIFY(!alone.front().starts_with("another"));
        if (compresses) {
            broker->runMqsc("ALTER CHANNEL(SYSTEM.DEF.SVRCONN) CHLTYPE(SVRCONN) COMPMSG(ZLIBFAST)");
            factory.setProperty("COMPMSG", "ZLIBFAST");
        }
        QCOMPARE(carry(streamed, ahead, make), alone);
    }

    void aReaderOfTheDescriptorSeesEachMessagesOwnId() {
        const jms::JMSConsumer consumer =
            factory.createContext().createConsumer(jms::Topic{"topic://t?readAheadAllowed=1&mdReadEnabled=true"});
        stream(streamed, numbers(0, burst));
        std::set<jms::Bytes> ids;
        for (int count = 0; count < burst; ++count) {
            ids.insert(std::get<jms::Bytes>(consumer.receive(patience)->getObjectProperty("JMS_IBM_MQMD_MsgId")));
        }
        QCOMPARE(ids.size(), std::size_t{burst});
    }

    void aStreamSendsItsHeadersSeldom() {
        constexpr int count = 20'000;
        const Proxy proxy(broker->port());
        factory = proxy.through(factory);
        Collected<std::string> bodies;
        const jms::JMSConsumer consumer = factory.createContext().createConsumer(ahead);
        consumer.setMessageListener([&](jms::Message& message) { bodies.add(message.getBody<std::string>()); });
        stream(streamed, numbers(0, count));
        QVERIFY(bodies.reaches(count));
        QCOMPARE(bodies.all(), numbers(0, count));
        // An MQPUT would have a descriptor of 324 bytes for each.
        QVERIFY(proxy.bytes(Proxy::Way::ToBroker) < std::size_t{count} * 324);
    }

    void eachSubscriberGetsWhatItAskedFor() {
        const jms::JMSContext context = factory.createContext();
        const jms::JMSConsumer fast = context.createConsumer(ahead);
        const jms::JMSConsumer slow = context.createConsumer(jms::Topic{"topic://t?readAheadAllowed=0"});
        stream(streamed, numbers(0, burst));
        const jms::JMSConsumer few = context.createConsumer(ahead, "number < 310");
        const jms::JMSConsumer one = context.createConsumer(ahead, "number = 400");
        stream(streamed, numbers(burst, 2 * burst));
        QCOMPARE(drain(fast), numbers(0, 2 * burst));
        QCOMPARE(drain(slow), numbers(0, 2 * burst));
        QCOMPARE(drain(few), numbers(burst, 310));
        QCOMPARE(drain(one), Texts{"400"});
    }

    void aQueueThatFillsWithinAFrameTakesWhatFits() {
        broker->runMqsc("DEFINE QLOCAL(Q) MAXDEPTH(100)");
        const jms::JMSConsumer consumer =
            factory.createContext().createConsumer(jms::Queue{"queue:///Q?readAheadAllowed=1"});
        QCOMPARE(reasonOf([&] { stream(jms::Queue{"queue:///Q?putAsyncAllowed=1&persistence=1"}, numbers(0, burst)); }),
                 2053);
        QCOMPARE(drain(consumer), numbers(0, 100));
    }

    /// The queue manager pauses within a frame, so that others get their turn.
    void aFrameForManySubscribersArrivesWhole_data() {
        QTest::addColumn<int>("subscriptions");
        QTest::addColumn<int>("messages");
        QTest::newRow("a few messages a turn") << 500 << 200;
        QTest::newRow("several turns a message") << 8200 << 8;
    }
    void aFrameForManySubscribersArrivesWhole() {
        QFETCH(int, subscriptions);
        QFETCH(int, messages);
        std::string script = "DEFINE QLOCAL(Q) MAXDEPTH(999999)\n";
        for (const std::string& number : numbers(0, subscriptions)) {
            script += "DEFINE SUB(S" + number + ") TOPICSTR('t') DEST(Q)\n";
        }
        broker->runMqsc(script);
        const jms::JMSConsumer consumer = factory.createContext().createConsumer(ahead);
        stream(streamed, numbers(0, messages));
        QCOMPARE(drain(consumer), numbers(0, messages));
        const std::string depth = "CURDEPTH(" + std::to_string(subscriptions * messages) + ")";
        QCOMPARE(occurrences(broker->runMqsc("DISPLAY QLOCAL(Q) CURDEPTH"), depth), 1);
    }

    void aRollbackFlagsOnlyWhatWasSeen() {
        const jms::JMSContext context = factory.createContext(jms::SessionMode::Transacted);
        const jms::JMSConsumer consumer = context.createConsumer(ahead);
        QCOMPARE(drain(consumer), Texts{});
        stream(streamed, numbers(0, 5));
        QCOMPARE(next(consumer), "0");
        context.commit();
        QCOMPARE(next(consumer), "1");
        QCOMPARE(next(consumer), "2");
        context.rollback();
        QCOMPARE(drain(consumer), (Texts{"1*", "2*", "3", "4"}));
    }

    void whatWasAcknowledgedDoesNotComeAgainAfterAReconnection() {
        broker->runMqsc("DEFINE QLOCAL(Q)");
        Proxy proxy(broker->port());
        const jms::JMSConsumer consumer = with(proxy.through(factory), {{"CLIENTRECONNECTOPTIONS", "ANY"}})
                                              .createContext()
                                              .createConsumer(jms::Queue{"queue:///Q?readAheadAllowed=1"});
        QCOMPARE(drain(consumer), Texts{});
        proxy.stall(Proxy::Way::ToBroker);
        stream(jms::Queue{"queue:///Q?putAsyncAllowed=1&persistence=1"}, numbers(0, 50));
        for (const std::string& body : numbers(0, 50)) {
            QCOMPARE(next(consumer), body);
        }
        proxy.cut();
        sendAll(factory, jms::Queue{"Q"}, {"last"});
        QCOMPARE(next(consumer), "last");
    }
};

QTEST_GUILESS_MAIN(FramesTest)
#include "frames_test.moc"
