#pragma once

#include "../delivery/site.hpp"

namespace kit {

/// A queue manager in standard mode, with the queues Q, BACKOUT and DEAD.
struct StandardSite : Site {
    StandardSite() : Site{orchard::EmbeddedBroker::standard()} {
        broker.runMqsc("DEFINE QLOCAL(Q)\nDEFINE QLOCAL(BACKOUT)\nDEFINE QLOCAL(DEAD)");
    }

    QString depth(const std::string& queue) { return shown("DISPLAY QLOCAL(" + queue + ") CURDEPTH", "CURDEPTH"); }
};

/// The reason code and text of what the action throws, or "nothing".
inline std::string failureOf(const std::function<void()>& action) try {
    action();
    return "nothing";
} catch (const jms::JMSException& error) {
    return std::to_string(error.reason()) + " " + error.what();
}

inline void sendNonPersistent(const Client& client, const jms::Destination& destination, const QString& words) {
    const jms::MessageProducer producer = client.session.createProducer(destination);
    producer.setDeliveryMode(DeliveryMode::NonPersistent);
    for (const QString& word : words.split(' ')) {
        producer.send(jms::TextMessage{word.toStdString()});
    }
    producer.close();
}

} // namespace kit
