#include "kit/kit.hpp"

#include <set>

using namespace kit;

class HeaderTest : public QObject {
    Q_OBJECT

    Provider provider_;
    Client client_{provider_.factory()};
    jms::Queue queue_ = provider_.queue();

    /// One property of each type, named for it, as a consumer gets them.
    jms::Message typedProperties() {
        jms::Message message;
        message.setBooleanProperty("boolean", true);
        message.setByteProperty("byte", -8);
        message.setShortProperty("short", 16);
        message.setIntProperty("int", 32);
        message.setLongProperty("long", 64);
        message.setFloatProperty("float", 1.5F);
        message.setDoubleProperty("double", 2.5);
        message.setStringProperty("string", "7");
        return client_.echo(queue_, message);
    }

private slots:
    void j053_sendOverwritesTheProvidersHeaders() {
        const jms::Timestamp longAgo{1000ms}, before = now();
        jms::Message message;
        message.setJMSDestination(provider_.topic());
        message.setJMSDeliveryMode(DeliveryMode::NonPersistent);
        message.setJMSPriority(9);
        message.setJMSExpiration(longAgo);
        message.setJMSDeliveryTime(before + 1h);
        message.setJMSMessageID("ID:mine");
        message.setJMSTimestamp(longAgo);
        const jms::Message got = client_.echo(queue_, message);
        QVERIFY(got.getJMSDestination() == queue_);
        QCOMPARE(got.getJMSDeliveryMode(), DeliveryMode::Persistent);
        QCOMPARE(got.getJMSPriority(), 4);
        QVERIFY(got.getJMSExpiration() == jms::Timestamp{});
        QVERIFY(got.getJMSDeliveryTime() <= now());
        QVERIFY(got.getJMSMessageID() != "ID:mine");
        QVERIFY(got.getJMSTimestamp() >= before);
    }

    void j054_senderAndReceiverSeeTheSameHeaders() {
        for (const jms::Destination& destination : std::vector<jms::Destination>{queue_, provider_.topic()}) {
            const jms::MessageConsumer consumer = client_.session.createConsumer(destination);
            const jms::MessageProducer producer = client_.session.createProducer(destination);
            producer.setDeliveryDelay(5ms);
            jms::Message sent;
            producer.send(sent, DeliveryMode::NonPersistent, 6, 1h);
            QVERIFY(sent.getJMSDestination() == destination);
            QCOMPARE(sent.getJMSDeliveryMode(), DeliveryMode::NonPersistent);
            QCOMPARE(sent.getJMSPriority(), 6);
            const auto headers = [](const jms::Message& of) {
                return std::tuple{of.getJMSDestination(), of.getJMSDeliveryMode(), of.getJMSPriority(),
                                  of.getJMSExpiration(),  of.getJMSDeliveryTime(), of.getJMSMessageID(),
                                  of.getJMSTimestamp()};
            };
            QVERIFY(headers(take(consumer)) == headers(sent));
        }
    }

    void j055_eachSendGetsItsOwnId() {
        std::set<std::string> ids;
        jms::Message message;
        for (int connection = 0; connection < 3; ++connection) {
            const jms::MessageProducer producer = Client{provider_.factory()}.session.createProducer(provider_.topic());
            for (int sent = 0; sent < 300; ++sent) {
                producer.send(message, DeliveryMode::NonPersistent, 4, 0s);
                QVERIFY(message.getJMSMessageID().starts_with("ID:"));
                ids.insert(message.getJMSMessageID());
            }
        }
        QCOMPARE(ids.size(), 900U);
    }

    void j056_theTimestampIsThatOfTheSendCall() {
        const Client transacted{provider_.factory(), SessionMode::Transacted};
        const jms::Timestamp before = now();
        transacted.send(queue_, "a");
        const jms::Timestamp after = now();
        awaitTime(after + 20ms);
        transacted.session.commit();
        const jms::Timestamp stamp = take(client_.session.createConsumer(queue_)).getJMSTimestamp();
        QVERIFY(before <= stamp && stamp <= after);
    }

    void j057_disablingIdsAndTimestampsIsAHint() {
        const jms::MessageProducer producer = client_.session.createProducer(queue_);
        QVERIFY(!producer.getDisableMessageID() && !producer.getDisableMessageTimestamp());
        producer.setDisableMessageID(true);
        producer.setDisableMessageTimestamp(true);
        QVERIFY(producer.getDisableMessageID() && producer.getDisableMessageTimestamp());
        const jms::Timestamp before = now();
        producer.send(jms::Message{});
        const jms::Message got = take(client_.session.createConsumer(queue_));
        QVERIFY(got.getJMSMessageID().empty() || got.getJMSMessageID().starts_with("ID:"));
        QVERIFY(got.getJMSTimestamp() == jms::Timestamp{} || got.getJMSTimestamp() >= before);
    }

    void j058_theApplicationsHeadersArriveAsSet() {
        const jms::Message bare = client_.echo(queue_, jms::Message{});
        QVERIFY(!bare.getJMSCorrelationID() && !bare.getJMSReplyTo() && !bare.getJMSType());

        jms::Message message;
        message.setJMSType("<price> & more");
        for (const std::string& id :
             {std::string("short"), std::string(100, 'x'), std::string("ID:4142"), std::string(),
              std::string("ID:not hex"), "ID:" + std::string(48, '0'), bare.getJMSMessageID()}) {
            message.setJMSCorrelationID(id);
            QCOMPARE(client_.echo(queue_, message).getJMSCorrelationID(), id);
        }
        const jms::Bytes raw(24, 0xA5);
        message.setJMSCorrelationIDAsBytes(raw);
        for (const jms::Destination& replyTo : std::vector<jms::Destination>{provider_.queue(), provider_.topic()}) {
            message.setJMSReplyTo(replyTo);
            const jms::Message got = client_.echo(queue_, message);
            QVERIFY(got.getJMSReplyTo() == replyTo);
            QVERIFY(got.getJMSType() == "<price> & more");
            QVERIFY(got.getJMSCorrelationIDAsBytes() == raw);
        }
    }

    void j059_propertiesKeepTheirTypes() {
        using Long = std::numeric_limits<std::int64_t>;
        jms::Message message;
        const std::vector<jms::Value> values{true,
                                             std::int8_t{-128},
                                             std::int16_t{32767},
                                             std::int32_t{-1},
                                             Long::min(),
                                             Long::max(),
                                             0.1F,
                                             0.1,
                                             1e-320,
                                             std::numeric_limits<double>::infinity(),
                                             std::string(),
                                             std::string(" <&\"'>\t\r\n\u00E9\U0001F34E ")};
        for (std::size_t at = 0; at < values.size(); ++at) {
            message.setObjectProperty("p" + std::to_string(at), values[at]);
        }
        const jms::Message got = client_.echo(queue_, message);
        for (std::size_t at = 0; at < values.size(); ++at) {
            QVERIFY2(got.getObjectProperty("p" + std::to_string(at)) == values[at], std::to_string(at).c_str());
        }
        VERIFY_THROWS(MessageFormatException, message.setObjectProperty("p", u'c'));
        VERIFY_THROWS(MessageFormatException, message.setObjectProperty("p", jms::Bytes{1}));
    }

    void j060_propertyNamesAreCaseSensitiveIdentifiers() {
        jms::Message message;
        const std::vector<std::string> names{"color", "Color", "_a$1", "gr\u00F6\u00DFe"};
        for (const std::string& name : names) {
            message.setStringProperty(name, name);
        }
        const jms::Message got = client_.echo(queue_, message);
        for (const std::string& name : names) {
            QCOMPARE(got.getStringProperty(name), name);
        }
        QVERIFY(!got.propertyExists("COLOR"));
        VERIFY_THROWS(IllegalArgumentException, message.setIntProperty("", 1));
        for (const char* name : {"1st", "two words", "a<b", "NULL", "between"}) {
            VERIFY_THROWS(JMSException, message.setIntProperty(name, 1));
        }
    }

    void j061_propertiesWidenAndConvertThroughStrings() {
        const jms::Message got = typedProperties();
        QVERIFY(got.getShortProperty("byte") == -8 && got.getIntProperty("byte") == -8 &&
                got.getLongProperty("byte") == -8);
        QVERIFY(got.getIntProperty("short") == 16 && got.getLongProperty("short") == 16);
        QCOMPARE(got.getLongProperty("int"), 32);
        QCOMPARE(got.getDoubleProperty("float"), 1.5);
        std::string texts;
        for (const char* name : {"boolean", "byte", "short", "int", "long", "float", "double"}) {
            texts += got.getStringProperty(name).value() + ' ';
        }
        QCOMPARE(texts.c_str(), "true -8 16 32 64 1.5 2.5 ");
        QVERIFY(got.getByteProperty("string") == 7 && got.getShortProperty("string") == 7);
        QVERIFY(got.getIntProperty("string") == 7 && got.getLongProperty("string") == 7);
        QVERIFY(got.getFloatProperty("string") == 7 && got.getDoubleProperty("string") == 7);
    }

    void j062_everyOtherConversionIsRefused() {
        const jms::Message got = typedProperties();
        const std::map<std::string, std::string> readsAs{{"boolean", "B"}, {"byte", "bsil"}, {"short", "sil"},
                                                         {"int", "il"},    {"long", "l"},    {"float", "fd"},
                                                         {"double", "d"}};
        for (const auto& [name, allowed] : readsAs) {
            std::string read;
            const auto note = [&, &name = name](char type, auto getter) {
                if (!unlessThrown<jms::MessageFormatException>([&] { (got.*getter)(name); }).empty()) {
                    read += type;
                }
            };
            note('B', &jms::Message::getBooleanProperty);
            note('b', &jms::Message::getByteProperty);
            note('s', &jms::Message::getShortProperty);
            note('i', &jms::Message::getIntProperty);
            note('l', &jms::Message::getLongProperty);
            note('f', &jms::Message::getFloatProperty);
            note('d', &jms::Message::getDoubleProperty);
            QCOMPARE(read.c_str(), allowed.c_str());
        }
    }

    void j063_aStringThatIsNoSuchNumberIsRefused() {
        jms::Message message;
        message.setStringProperty("word", "yes");
        message.setStringProperty("big", "128");
        message.setStringProperty("fraction", "1.5");
        message.setStringProperty("truth", "tRuE");
        VERIFY_THROWS(NumberFormatException, message.getIntProperty("word"));
        VERIFY_THROWS(NumberFormatException, message.getDoubleProperty("word"));
        VERIFY_THROWS(NumberFormatException, message.getByteProperty("big"));
        VERIFY_THROWS(NumberFormatException, message.getLongProperty("fraction"));
        QVERIFY(message.getBooleanProperty("truth"));
        QVERIFY(!message.getBooleanProperty("word"));
    }

    void j064_aMissingOrNullPropertyReadsAsJavasNull() {
        jms::Message message;
        message.setStringProperty("nothing", std::nullopt);
        const jms::Message got = client_.echo(queue_, message);
        for (const char* name : {"nothing", "missing"}) {
            QVERIFY(!got.getStringProperty(name));
            QVERIFY(got.getObjectProperty(name) == jms::Value{});
            QVERIFY(!got.getBooleanProperty(name));
            VERIFY_THROWS(NumberFormatException, got.getByteProperty(name));
            VERIFY_THROWS(NumberFormatException, got.getShortProperty(name));
            VERIFY_THROWS(NumberFormatException, got.getIntProperty(name));
            VERIFY_THROWS(NumberFormatException, got.getLongProperty(name));
            VERIFY_THROWS(NullPointerException, got.getFloatProperty(name));
            VERIFY_THROWS(NullPointerException, got.getDoubleProperty(name));
        }
    }

    void j065_propertyNamesHoldNoHeaders() {
        jms::Message message;
        message.setJMSType("t");
        message.setJMSCorrelationID("c");
        message.setIntProperty("a", 1);
        message.setIntProperty("b", 2);
        const jms::Message got = client_.echo(queue_, message);
        QString own;
        for (const std::string& name : got.getPropertyNames()) {
            QVERIFY(got.propertyExists(name));
            if (!name.starts_with("JMSX") && !name.starts_with("JMS_")) {
                own += QString::fromStdString(name + ' ');
            }
        }
        QCOMPARE(sorted(own), "a b");
        QVERIFY(!got.propertyExists("c") && !got.propertyExists("JMSType"));
    }

    void j066_groupPropertiesAreCarried() {
        const std::string group = "a group whose name is longer than twenty-four bytes";
        jms::Message message;
        message.setStringProperty("JMSXGroupID", group);
        message.setIntProperty("JMSXGroupSeq", 3);
        const jms::Message got = client_.echo(queue_, message);
        QVERIFY(got.getObjectProperty("JMSXGroupID") == jms::Value{group});
        QVERIFY(got.getObjectProperty("JMSXGroupSeq") == jms::Value{3});
    }
};

QTEST_GUILESS_MAIN(HeaderTest)
#include "header_test.moc"
