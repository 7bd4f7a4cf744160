#include "obey.hpp"

#include <iostream>
#include <map>
#include <sstream>

namespace jms = orchard::jms;
using namespace std::chrono_literals;

namespace {

/// A line is a verb and NAME=value fields, with tabs between them. Names in capitals are properties.
struct Command {
    explicit Command(const std::string& line) {
        std::istringstream words{line};
        std::getline(words, verb, '\t');
        for (std::string word; std::getline(words, word, '\t');) {
            const std::size_t equals = word.find('=');
            fields[word.substr(0, equals)] = word.substr(equals + 1);
        }
    }

    bool flag(const std::string& name) const { return fields.at(name) == "true"; }

    template <class Object>
    Object configured(Object object) const {
        for (const auto& [name, value] : fields) {
            if (name.front() >= 'A' && name.front() <= 'Z') {
                object.setProperty(name, value);
            }
        }
        return object;
    }

    jms::Topic topic() const { return configured(jms::Topic{fields.at("topic")}); }

    std::string verb;
    std::map<std::string, std::string> fields;
};

class Client {
public:
    explicit Client(const jms::ConnectionFactory& factory)
        : connection_{factory.createConnection()},
          session_{connection_.createSession(jms::SessionMode::AutoAcknowledge)} {
        connection_.start();
    }

    std::string run(const Command& command) {
        if (command.verb == "receive") {
            const auto message = consumer_->receive(std::chrono::milliseconds{std::stoi(command.fields.at("wait"))});
            return message ? message->getBody<std::string>() : "";
        }
        if (command.verb == "subscribe") {
            consumer_ = subscribe(command);
        } else if (command.verb == "publish") {
            jms::TextMessage message{command.fields.at("text")};
            message.setBooleanProperty("ripe", command.flag("ripe"));
            const auto mode =
                command.flag("persistent") ? jms::DeliveryMode::Persistent : jms::DeliveryMode::NonPersistent;
            session_.createProducer(command.topic()).send(message, mode, 4, 0ms);
        } else if (command.verb == "leave") {
            consumer_->close();
        } else if (command.verb == "unsubscribe") {
            session_.unsubscribe(command.fields.at("name"));
        } else if (command.verb == "ask") {
            ask(command.fields.contains("topic") ? command.topic() : jms::Topic{session_.createTemporaryTopic()});
        } else if (command.verb == "answer") {
            const jms::Message request = session_.createConsumer(requests_).receive(30s).value();
            session_.createProducer(request.getJMSReplyTo().value()).send(jms::TextMessage{"pong"});
        } else {
            throw std::runtime_error("there is no command " + command.verb);
        }
        return "";
    }

private:
    jms::MessageConsumer subscribe(const Command& command) const {
        const std::string &name = command.fields.at("name"), &selector = command.fields.at("selector"),
                          &sharing = command.fields.at("sharing");
        if (sharing == "NONE") {
            return session_.createDurableSubscriber(command.topic(), name, selector, command.flag("noLocal"));
        }
        return sharing == "DURABLE" ? session_.createSharedDurableConsumer(command.topic(), name, selector)
                                    : session_.createSharedConsumer(command.topic(), name, selector);
    }

    void ask(const jms::Topic& replyTo) {
        consumer_ = session_.createConsumer(replyTo);
        jms::TextMessage request{"ping"};
        request.setJMSReplyTo(replyTo);
        session_.createProducer(requests_).send(request);
    }

    const jms::Queue requests_{"Q1"};
    jms::Connection connection_;
    jms::Session session_;
    std::optional<jms::MessageConsumer> consumer_;
};

} // namespace

void obey(const jms::ConnectionFactory& factory) {
    std::optional<Client> client;
    for (std::string line; std::getline(std::cin, line);) {
        const Command command{line};
        std::string answer = "ok\t";
        try {
            if (command.verb == "connect") {
                client.emplace(command.configured(factory));
            } else {
                answer += client.value().run(command);
            }
        } catch (const jms::JMSException& error) {
            answer = std::to_string(error.reason()) + "\t" + error.what();
        }
        std::cout << answer << '\n' << std::flush;
    }
}
