#include "fixture.hpp"

#include <cli/mqsc_client.hpp>

#include <algorithm>

namespace orchard::test {

Node::Node(std::string queueManager, std::string program)
    : name(std::move(queueManager)), process({name}, std::move(program)),
      client_(std::make_unique<cli::MqscClient>(process.connectionFactory())) {}

Node::~Node() = default;

void Node::restart() {
    process.restart();
    client_ = std::make_unique<cli::MqscClient>(process.connectionFactory());
}

void Node::run(const Texts& commands) {
    for (const std::string& command : commands) {
        if (const admin::Reply reply = client_->run(command); !reply.succeeded()) {
            throw std::runtime_error(name + ": " + command + ": " + reply.text());
        }
    }
}

std::string Node::ask(const std::string& command) {
    return client_->run(command).text();
}

std::string Node::column(const std::string& command, std::string_view heading) {
    const admin::Reply reply = client_->run(command + " ALL");
    if (reply.hasSyntaxError()) {
        throw std::runtime_error(reply.text());
    }
    Texts values;
    for (const admin::Record& record : reply.records) {
        if (const auto field = std::ranges::find(record.fields, heading, &admin::Field::name);
            field != record.fields.end()) {
            values.push_back(field->value);
        }
    }
    std::ranges::sort(values);
    std::string text;
    for (const std::string& value : values) {
        text.append(text.empty() ? "" : " ").append(value);
    }
    return text;
}

void Node::awaitThat(const std::string& command, std::string_view heading, const std::string& text, bool isWhole) {
    std::string found;
    if (!waitUntil([&] {
            found = column(command, heading);
            return isWhole ? found == text : found.find(text) != std::string::npos;
        })) {
        throw std::runtime_error(name + ": " + command + " shows " + std::string(heading) + " '" + found + "', not '" +
                                 text + "'\n" + log());
    }
}

void Node::await(const std::string& command, std::string_view heading, const std::string& value) {
    awaitThat(command, heading, value, true);
}

void Node::awaitPart(const std::string& command, std::string_view heading, const std::string& part) {
    awaitThat(command, heading, part, false);
}

void Node::awaitProxies(const std::string& managers) {
    await("DISPLAY SUB(*) SUBTYPE(PROXY)", "DESTQMGR", managers);
}

jms::Session Node::session(jms::SessionMode mode) const {
    const jms::Connection connection = process.connectionFactory().createConnection();
    connection.start();
    return connection.createSession(mode);
}

jms::MessageConsumer Node::subscribe(const std::string& topic, const jms::SubscriptionOptions& options) const {
    return session().subscribe(jms::Topic{topic}, options);
}

void Node::send(const jms::Destination& destination, const Texts& bodies, const jms::PublishOptions& options) const {
    const jms::Session sending = session(jms::SessionMode::Transacted);
    const jms::MessageProducer producer = sending.createProducer(destination, options);
    for (const std::string& body : bodies) {
        producer.send(jms::TextMessage{body});
    }
    sending.commit();
}

std::string Node::take(const std::string& queue, std::size_t count) const {
    return next(session().createConsumer(jms::Queue{queue}), count);
}

std::string next(const jms::MessageConsumer& consumer, std::size_t count) {
    std::string bodies;
    for (; count > 0 && !bodies.ends_with("(none)"); --count) {
        const std::optional<jms::Message> message = consumer.receive(patience);
        bodies.append(bodies.empty() ? "" : " ").append(message ? message->getBody<std::string>() : "(none)");
    }
    return bodies;
}

std::string channelName(const Node& from, const Node& to) {
    return from.name + ".TO." + to.name;
}

void addChannel(Node& from, Node& to, const std::string& senderAttributes, std::uint16_t port) {
    const std::string channel = "CHANNEL(" + channelName(from, to) + ")";
    const std::string address = "127.0.0.1(" + std::to_string(port != 0 ? port : to.process.port()) + ")";
    to.run({"DEFINE " + channel + " CHLTYPE(RCVR) MRTMR(20)"});
    from.run({"DEFINE QLOCAL(" + to.name + ") USAGE(XMITQ) MAXDEPTH(999999)",
              "DEFINE " + channel + " CHLTYPE(SDR) CONNAME('" + address + "') XMITQ(" + to.name +
                  ") SHORTTMR(0) SHORTRTY(999999) " + senderAttributes,
              "START " + channel});
}

void adopt(Node& parent, Node& child) {
    addChannel(parent, child);
    addChannel(child, parent);
    child.run({"ALTER QMGR PARENT(" + parent.name + ")"});
    child.await("DISPLAY PUBSUB TYPE(PARENT)", "STATUS", "ACTIVE");
}

} // namespace orchard::test
