// interop-peer PORT ROLE: the C++ end of CrossLanguageTest.java, which has the same samples.
// In the role "obey" it is the C++ end of PairwiseTest.java, and in "interpret" of DifferentialTest.java.

#include "interpret.hpp"
#include "obey.hpp"

#include <orchard/jms.hpp>

#include <iostream>
#include <limits>

namespace jms = orchard::jms;
using namespace std::chrono_literals;

namespace {

const std::string awkwardText = " <Äpfel> & \"Birnen\" '林檎' 🍎\t\n";
const jms::Bytes someBytes{0, 1, 127, 128, 255};
/// The Java string "hi", serialised.
const jms::Bytes serialized{0xAC, 0xED, 0, 5, 0x74, 0, 2, 'h', 'i'};

void require(bool holds, const std::string& what) {
    if (!holds) {
        throw std::runtime_error(what + " is not as it was sent");
    }
}

jms::ValueMap properties() {
    return {{"aBoolean", true},
            {"aByte", std::int8_t{-128}},
            {"aShort", std::int16_t{-32768}},
            {"anInt", std::numeric_limits<std::int32_t>::min()},
            {"aLong", std::numeric_limits<std::int64_t>::max()},
            {"aFloat", 1.1F},
            {"aDouble", -1.0e-300},
            {"infinite", std::numeric_limits<double>::infinity()},
            {"aString", awkwardText},
            {"empty", std::string()},
            {"nothing", std::monostate()}};
}

jms::ValueMap items() {
    jms::ValueMap all = properties();
    all.insert({{"aChar", u'林'}, {"bytes", someBytes}, {"a <name> 🍎", std::string("odd")}});
    return all;
}

std::vector<jms::Message> samples() {
    jms::BytesMessage bytes;
    bytes.writeInt(-2);
    bytes.writeDouble(0.1);
    bytes.writeUTF(awkwardText);
    bytes.writeBytes(someBytes);
    bytes.reset();
    jms::StreamMessage stream;
    for (const auto& [name, value] : items()) {
        stream.writeObject(value);
    }
    std::vector<jms::Message> messages{jms::Message(), jms::TextMessage(awkwardText), bytes, jms::MapMessage(items()),
                                       stream,         jms::ObjectMessage(serialized)};
    for (std::size_t index = 0; index < messages.size(); ++index) {
        jms::Message& message = messages[index];
        for (const auto& [name, value] : properties()) {
            message.setObjectProperty(name, value);
        }
        message.setStringProperty("JMSXGroupID", "crate");
        message.setJMSType("sample");
        const bool isEven = index % 2 == 0;
        message.setJMSCorrelationID(isEven ? "Bestellung für mehr als 24 Bytes" : "ID:" + std::string(48, 'a'));
        message.setJMSReplyTo(isEven ? jms::Destination(jms::Queue("Q2")) : jms::Topic("Replies/Äpfel"));
    }
    return messages;
}

void checkBody(jms::Message& received, jms::Message& sample) {
    require(received.getBodyType() == sample.getBodyType(), "the kind of body");
    if (sample.is<jms::TextMessage>()) {
        require(received.getBody<std::string>() == awkwardText, "the text");
    } else if (sample.is<jms::BytesMessage>()) {
        require(received.getBody<jms::Bytes>() == sample.getBody<jms::Bytes>(), "the body of bytes");
    } else if (sample.is<jms::MapMessage>()) {
        require(received.getBody<jms::ValueMap>() == items(), "the map");
    } else if (sample.is<jms::StreamMessage>()) {
        for (const auto& [name, value] : items()) {
            require(received.as<jms::StreamMessage>().readObject() == value, "stream item " + name);
        }
    } else if (sample.is<jms::ObjectMessage>()) {
        require(received.as<jms::ObjectMessage>().getObject() == serialized, "the object");
    }
}

std::string nameOf(const jms::Destination& destination) {
    return destination.is<jms::Topic>() ? "topic " + destination.as<jms::Topic>().getTopicName()
                                        : "queue " + destination.as<jms::Queue>().getQueueName();
}

jms::Message next(const jms::MessageConsumer& consumer) {
    return consumer.receive(30s).value();
}

void say(const std::string& line) {
    std::cout << line << '\n' << std::flush;
}

void sendSamples(const jms::Session& session, const jms::Destination& destination) {
    for (jms::Message& message : samples()) {
        session.createProducer(destination).send(message, jms::DeliveryMode::NonPersistent, 7, 1h);
        say(message.getJMSMessageID());
    }
}

void checkSamples(const jms::Session& session, const jms::Destination& destination) {
    const jms::MessageConsumer consumer = session.createConsumer(destination, "aByte = -128 AND JMSType = 'sample'");
    say("ready");
    for (jms::Message& sample : samples()) {
        jms::Message received = next(consumer);
        checkBody(received, sample);
        for (const std::string& name : sample.getPropertyNames()) {
            require(received.propertyExists(name) && received.getObjectProperty(name) == sample.getObjectProperty(name),
                    "property " + name);
        }
        require(received.getJMSCorrelationID() == sample.getJMSCorrelationID(), "JMSCorrelationID");
        require(nameOf(received.getJMSReplyTo().value()) == nameOf(*sample.getJMSReplyTo()), "JMSReplyTo");
        require(nameOf(received.getJMSDestination().value()) == nameOf(destination), "JMSDestination");
        require(received.getJMSPriority() == 7, "JMSPriority");
        require(received.getJMSDeliveryMode() == jms::DeliveryMode::NonPersistent, "JMSDeliveryMode");
        require(received.getJMSExpiration() > received.getJMSTimestamp() + 59min, "JMSExpiration");
        say(received.getJMSMessageID());
    }
}

/// Asks over a temporary queue and a temporary topic, then answers two requests.
void converse(const jms::Session& session) {
    for (const jms::Destination& replyTo :
         {jms::Destination(session.createTemporaryQueue()), jms::Destination(session.createTemporaryTopic())}) {
        const jms::MessageConsumer replies = session.createConsumer(replyTo);
        jms::TextMessage request("ping");
        request.setJMSReplyTo(replyTo);
        session.createProducer(jms::Queue("Q1")).send(request);
        require(next(replies).getJMSCorrelationID() == request.getJMSMessageID(), "the reply's JMSCorrelationID");
    }
    const jms::MessageConsumer requests = session.createConsumer(jms::Queue("Q2"));
    for (int count = 0; count < 2; ++count) {
        const jms::Message request = next(requests);
        jms::TextMessage reply("pong");
        reply.setJMSCorrelationID(request.getJMSMessageID());
        session.createProducer(request.getJMSReplyTo().value()).send(reply);
    }
}

void takeTen(const jms::MessageConsumer& consumer) {
    say("ready");
    for (int count = 0; count < 10; ++count) {
        say(next(consumer).getBody<std::string>());
    }
}

void play(const std::string& port, const std::string& role) {
    if (role == "interpret") {
        interpret();
        return;
    }
    jms::ConnectionFactory factory;
    factory.setProperty("HOSTNAME", "127.0.0.1");
    factory.setProperty("PORT", port);
    if (role == "obey") {
        obey(factory);
        return;
    }
    factory.setProperty("CLIENTID", "pricing:eu");
    factory.setProperty("CLONESUP", true);
    jms::Connection connection = factory.createConnection();
    const jms::Session session = connection.createSession(jms::SessionMode::AutoAcknowledge);
    connection.start();

    const jms::Topic topic("Price/Fruit/Apples");
    const jms::Destination destination = role.ends_with("topic") ? jms::Destination(topic) : jms::Queue("Q1");
    const std::string subscription = "Prüfung; \"a\\b\" 🍎";
    if (role.starts_with("send")) {
        sendSamples(session, destination);
    } else if (role.starts_with("check")) {
        checkSamples(session, destination);
    } else if (role == "converse") {
        converse(session);
    } else if (role == "clone") {
        takeTen(session.createDurableSubscriber(topic, subscription, "JMSPriority = 4", true));
    } else if (role == "share") {
        takeTen(session.createSharedConsumer(topic, subscription));
    } else {
        throw std::runtime_error("there is no role " + role);
    }
}

} // namespace

int main(int argc, char** argv) {
    if (argc != 3) {
        std::cerr << "usage: interop-peer PORT ROLE\n";
        return 2;
    }
    try {
        play(argv[1], argv[2]);
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
