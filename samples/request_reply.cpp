// Asks for a quote and gets the reply on a temporary topic. Run it in this folder.
#include <orchard/jms.hpp>
#include <orchard/jndi.hpp>

#include <iostream>

namespace jms = orchard::jms;
using namespace std::chrono_literals;

// The service would usually be another program. It runs as long as the consumer that this returns is kept.
jms::MessageConsumer serveQuotes(const jms::Connection& connection, const jms::Topic& quotes) {
    jms::Session session = connection.createSession();
    jms::MessageConsumer requests = session.createConsumer(quotes);
    requests.setMessageListener([replier = session.createProducer()](const jms::Message& request) {
        // Throwing would bring the request back again and again, and no reply can ever be sent for this one.
        if (!request.getJMSReplyTo() || !request.is<jms::TextMessage>()) {
            std::cerr << "passing over a request that has no JMSReplyTo, or is not text\n";
            return;
        }
        jms::TextMessage reply{request.getBody<std::string>() + " cost 1.25"};
        reply.setJMSCorrelationID(request.getJMSMessageID());
        replier.send(*request.getJMSReplyTo(), reply);
    });
    return requests;
}

int main() try {
    orchard::jndi::InitialContext directory{"directory.json"};
    auto quotes = directory.lookup<jms::Topic>("jms/Quotes");
    jms::Connection connection = directory.lookup<jms::ConnectionFactory>("jms/Prices").createConnection();
    jms::MessageConsumer service = serveQuotes(connection, quotes);

    jms::Session session = connection.createSession();
    jms::TemporaryTopic inbox = session.createTemporaryTopic();
    jms::MessageConsumer replies = session.createConsumer(inbox);
    connection.start();

    jms::TextMessage request = session.createTextMessage("Apples");
    request.setJMSReplyTo(inbox);
    session.createProducer(quotes).send(request);

    std::optional<jms::Message> reply = replies.receive(30s);
    std::cout << (reply ? reply->getBody<std::string>() : "no reply") << " on " << inbox.getTopicName() << '\n';
    connection.close(); // The service's listener holds a producer, which would keep the connection open.
    return reply ? 0 : 1;
} catch (const jms::JMSException& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
