#pragma once

#include "kit/kit.hpp"

#include <orchard/broker.hpp>
#include <support/checks.hpp>
#include <support/wait.hpp>

#include <QRegularExpression>

namespace kit {

using Properties = std::initializer_list<std::pair<const char*, jms::PropertyValue>>;

/// A queue manager, the clones of one service, and its operator's commands.
struct Site {
    orchard::EmbeddedBroker broker;

    jms::ConnectionFactory factory(Properties properties = {}) const {
        jms::ConnectionFactory made = broker.connectionFactory();
        for (const auto& [name, value] : properties) {
            made.setProperty(name, value);
        }
        return made;
    }

    /// A listener's exceptions are expected, and go nowhere.
    Client clone(Properties properties = {}, SessionMode mode = SessionMode::AutoAcknowledge) const {
        jms::ConnectionFactory made = factory(properties);
        made.setProperty("CLIENTID", "pricing");
        made.setProperty("CLONESUP", "ENABLED");
        Client client{made, mode};
        client.connection.setExceptionListener([](const jms::JMSException&) {});
        return client;
    }

    /// One persistent message for each word, with that word as its property `word`. What is before a colon is its
    /// group.
    void send(const jms::Destination& destination, const QString& words) const {
        const Client client{factory(), SessionMode::Transacted};
        const jms::MessageProducer producer = client.session.createProducer(destination);
        for (const QString& word : words.split(' ')) {
            jms::TextMessage message{word.toStdString()};
            message.setStringProperty("word", word.toStdString());
            if (word.contains(':')) {
                message.setStringProperty("JMSXGroupID", word.section(':', 0, 0).toStdString());
            }
            producer.send(message);
        }
        client.session.commit();
    }

    /// That heading of each object that the command displays.
    QString shown(const std::string& command, const QString& heading) {
        QStringList values;
        const QString report = QString::fromStdString(broker.runMqsc(command)).section("AMQ8", 1);
        for (const auto& match : QRegularExpression{"\\b" + heading + "\\(([^)]*)\\)"}.globalMatch(report)) {
            values << match.captured(1);
        }
        return values.join(' ');
    }
    QString status(const QString& heading) { return shown("DISPLAY SBSTATUS('JMS:*') ALL", heading); }
    [[nodiscard]] bool statusBecomes(const QString& heading, const QString& value) {
        return orchard::test::waitUntil([&] { return status(heading) == value; });
    }

    orchard::test::Outcome command(orchard::test::Arguments arguments) const {
        arguments.insert(arguments.end(), {"--server", "127.0.0.1:" + std::to_string(broker.port())});
        return orchard::test::runOrchard(arguments);
    }

    QString browse(const QString& queue, const std::string& selector = {}) const {
        QStringList labels;
        for (const jms::Message& message :
             Client{factory()}.session.createBrowser(jms::Queue{queue.toStdString()}, selector)) {
            labels << label(message);
        }
        return labels.join(' ');
    }
};

} // namespace kit
