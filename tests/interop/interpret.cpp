// JavaInterpreter.java does the same with IBM's client, verb for verb.

#include "interpret.hpp"

#include <orchard/jms.hpp>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <deque>
#include <functional>
#include <iostream>
#include <mutex>
#include <sstream>

namespace jms = orchard::jms;
using std::chrono::milliseconds;

namespace {

/// A line is a verb and NAME=value fields, with tabs between them. The order of the fields counts.
struct Step {
    explicit Step(const std::string& line) {
        std::istringstream words{line};
        std::getline(words, verb, '\t');
        for (std::string word; std::getline(words, word, '\t');) {
            const std::size_t equals = word.find('=');
            fields.emplace_back(word.substr(0, equals), word.substr(equals + 1));
        }
    }

    bool has(const std::string& name) const { return std::ranges::count(fields, name, &Field::first) > 0; }

    std::string get(const std::string& name, const std::string& otherwise = {}) const {
        return has(name) ? std::ranges::find(fields, name, &Field::first)->second : otherwise;
    }

    int number(const std::string& name, int otherwise) const { return has(name) ? std::stoi(get(name)) : otherwise; }

    using Field = std::pair<std::string, std::string>;
    std::string verb;
    std::vector<Field> fields;
};

jms::Bytes fromHex(const std::string& hex) {
    jms::Bytes bytes;
    for (std::size_t at = 0; at < hex.size(); at += 2) {
        bytes.push_back(static_cast<std::uint8_t>(std::stoi(hex.substr(at, 2), nullptr, 16)));
    }
    return bytes;
}

jms::Value parseValue(const std::string& typed) {
    const std::string type = typed.substr(0, typed.find(':'));
    const std::string text = typed.substr(typed.find(':') + 1);
    using Value = jms::Value;
    return type == "boolean"  ? Value(text == "true")
           : type == "byte"   ? Value(static_cast<std::int8_t>(std::stoi(text)))
           : type == "short"  ? Value(static_cast<std::int16_t>(std::stoi(text)))
           : type == "int"    ? Value(std::stoi(text))
           : type == "long"   ? Value(static_cast<std::int64_t>(std::stoll(text)))
           : type == "float"  ? Value(std::stof(text))
           : type == "double" ? Value(std::stod(text))
           : type == "bytes"  ? Value(fromHex(text))
                              : Value(typed);
}

std::string typed(const jms::Value& value) {
    constexpr std::array types{
        "null", "boolean:", "byte:", "short:", "int:", "long:", "float:", "double:", "", "char:", "bytes:"};
    std::ostringstream out;
    out << types.at(value.index()) << std::boolalpha;
    std::visit(
        [&out]<class T>(const T& held) {
            if constexpr (std::same_as<T, jms::Bytes>) {
                constexpr std::string_view digits = "0123456789abcdef";
                for (const std::uint8_t byte : held) {
                    out << digits[byte / 16] << digits[byte % 16];
                }
            } else if constexpr (std::same_as<T, std::int8_t> || std::same_as<T, char16_t>) {
                out << +held;
            } else if constexpr (!std::same_as<T, std::monostate>) {
                out << held;
            }
        },
        value);
    return out.str();
}

std::string nameOf(const std::optional<jms::Destination>& destination) {
    if (!destination) {
        return "";
    }
    return destination->is<jms::Topic>() ? "topic " + destination->as<jms::Topic>().getTopicName()
                                         : "queue " + destination->as<jms::Queue>().getQueueName();
}

std::string bodyOf(jms::Message message) {
    if (message.is<jms::TextMessage>()) {
        return message.getBody<std::string>();
    }
    if (message.is<jms::BytesMessage>()) {
        return typed(message.getBody<jms::Bytes>());
    }
    std::ostringstream body;
    if (message.is<jms::MapMessage>()) {
        for (const auto& [name, value] : message.getBody<jms::ValueMap>()) {
            body << "\tentry." << name << '=' << typed(value);
        }
        return "map" + body.str();
    }
    if (message.is<jms::StreamMessage>()) {
        try {
            while (true) {
                body << " " + typed(message.as<jms::StreamMessage>().readObject());
            }
        } catch (const jms::MessageEOFException&) {
            return "stream" + body.str();
        }
    }
    return "no body";
}

std::string describe(const std::optional<jms::Message>& message) {
    if (!message) {
        return "nothing";
    }
    std::ostringstream out;
    out << std::boolalpha << bodyOf(*message) << "\tPriority=" << message->getJMSPriority()
        << "\tDeliveryMode=" << static_cast<int>(message->getJMSDeliveryMode())
        << "\tRedelivered=" << message->getJMSRedelivered()
        << "\tExpires=" << (message->getJMSExpiration() != jms::Timestamp{})
        << "\tCorrelationID=" << message->getJMSCorrelationID().value_or("null")
        << "\tType=" << message->getJMSType().value_or("null")
        << "\tDestination=" << nameOf(message->getJMSDestination()) << "\tReplyTo=" << nameOf(message->getJMSReplyTo());
    for (const std::string& name : message->getPropertyNames()) {
        if (!name.starts_with("JMS") || name.starts_with("JMSXGroup") || name == "JMSXDeliveryCount") {
            out << "\tproperty." << name << '=' << typed(message->getObjectProperty(name));
        }
    }
    return out.str();
}

std::string describe(const jms::JMSException& error) {
    std::string text = error.what();
    std::ranges::replace(text, '\n', ' ');
    return "error " + std::to_string(error.reason()) + "\t" + text;
}

/// The reports of listeners. Java sets the deadline for one.
class Heard {
public:
    void add(std::string report) {
        const std::scoped_lock lock{mutex_};
        reports_.push_back(std::move(report));
        added_.notify_one();
    }

    std::string next() {
        std::unique_lock lock{mutex_};
        added_.wait(lock, [this] { return !reports_.empty(); });
        std::string report = std::move(reports_.front());
        reports_.pop_front();
        return report;
    }

private:
    std::mutex mutex_;
    std::condition_variable added_;
    std::deque<std::string> reports_;
};

class Interpreter {
public:
    std::string run(const Step& step) {
        if (step.verb == "receive") {
            const int wait = step.number("wait", -1);
            const jms::MessageConsumer& consumer = consumers_.back();
            received_ = wait < 0    ? consumer.receive()
                        : wait == 0 ? consumer.receiveNoWait()
                                    : consumer.receive(milliseconds{wait});
            return describe(received_);
        }
        if (step.verb == "next") {
            return browsed_.hasMoreElements() ? describe(browsed_.nextElement()) : "nothing";
        }
        if (step.verb == "heard") {
            return heard_.next();
        }
        const std::map<std::string, std::function<void()>> verbs{
            {"connect", [&] { connect(step); }},
            {"start", [&] { connection_.start(); }},
            {"stop", [&] { connection_.stop(); }},
            {"disconnect", [&] { connection_.close(); }},
            {"session", [&] { addSession(step); }},
            {"producer", [&] { addProducer(step); }},
            {"send", [&] { send(step); }},
            {"consumer", [&] { consumers_.push_back(consumer(step)); }},
            {"listen", [&] { listen(); }},
            {"unlisten", [&] { consumers_.back().setMessageListener(nullptr); }},
            {"browser", [&] { browse(step); }},
            {"commit", [&] { session().commit(); }},
            {"rollback", [&] { session().rollback(); }},
            {"recover", [&] { session().recover(); }},
            {"acknowledge", [&] { received_.value().acknowledge(); }},
            {"unsubscribe", [&] { session().unsubscribe(step.get("name")); }},
            {"temporary", [&] { makeTemporary(step); }},
            {"delete", [&] { deleteTemporary(); }},
            {"close-producer", [&] { closeNewest(producers_); }},
            {"close-consumer", [&] { closeNewest(consumers_); }},
            {"close-browser", [&] { browser_.close(); }},
            {"close-session", [&] { closeNewest(sessions_); }}};
        verbs.at(step.verb)();
        return "ok";
    }

private:
    static void closeNewest(auto& handles) {
        handles.back().close();
        handles.pop_back();
    }

    const jms::Session& session() const { return sessions_.back(); }

    void connect(const Step& step) {
        jms::ConnectionFactory factory;
        for (const auto& [name, value] : step.fields) {
            if (name.front() >= 'A' && name.front() <= 'Z') {
                factory.setProperty(name, value);
            }
        }
        connection_ = step.has("user") ? factory.createConnection(step.get("user"), step.get("password"))
                                       : factory.createConnection();
    }

    void addSession(const Step& step) {
        using enum jms::SessionMode;
        const std::map<std::string, jms::SessionMode> modes{{"transacted", Transacted},
                                                            {"auto", AutoAcknowledge},
                                                            {"client", ClientAcknowledge},
                                                            {"dups-ok", DupsOkAcknowledge}};
        sessions_.push_back(connection_.createSession(modes.at(step.get("mode", "auto"))));
    }

    void addProducer(const Step& step) {
        producers_.push_back(step.has("to") ? session().createProducer(destination(step.get("to")))
                                            : session().createProducer());
        if (step.has("delay")) {
            producers_.back().setDeliveryDelay(milliseconds{step.number("delay", 0)});
        }
    }

    jms::Destination destination(const std::string& uri) const {
        if (uri == "temporary") {
            return temporary_;
        }
        return uri.starts_with("topic:") ? jms::Destination(session().createTopic(uri)) : session().createQueue(uri);
    }

    std::string selector(const Step& step) const {
        std::string text = step.get("selector");
        const std::size_t id = text.find("{id}");
        return id == std::string::npos ? text : text.replace(id, 4, sentId_);
    }

    jms::MessageConsumer consumer(const Step& step) const {
        const jms::Destination from = destination(step.get("from"));
        if (!step.has("name")) {
            return session().createConsumer(from, selector(step), step.has("noLocal"));
        }
        const auto topic = from.as<jms::Topic>();
        const std::string name = step.get("name");
        if (!step.has("shared")) {
            return session().createDurableSubscriber(topic, name, selector(step), step.has("noLocal"));
        }
        return step.has("durable") ? session().createSharedDurableConsumer(topic, name, selector(step))
                                   : session().createSharedConsumer(topic, name, selector(step));
    }

    void listen() {
        consumers_.back().setMessageListener([this](const jms::Message& message) { heard_.add(describe(message)); });
    }

    void browse(const Step& step) {
        browser_ = session().createBrowser(destination(step.get("from")).as<jms::Queue>(), selector(step));
        browsed_ = browser_.getEnumeration();
    }

    void makeTemporary(const Step& step) {
        temporary_ =
            step.has("queue") ? jms::Destination(session().createTemporaryQueue()) : session().createTemporaryTopic();
    }

    void deleteTemporary() const {
        if (temporary_.is<jms::Queue>()) {
            temporary_.as<jms::TemporaryQueue>().remove();
        } else {
            temporary_.as<jms::TemporaryTopic>().remove();
        }
    }

    void send(const Step& step) {
        jms::Message message = compose(step);
        const jms::MessageProducer& producer = producers_.back();
        const auto mode = step.has("nonpersistent") ? jms::DeliveryMode::NonPersistent : jms::DeliveryMode::Persistent;
        const int priority = step.number("priority", 4);
        const milliseconds timeToLive{step.number("ttl", 0)};
        if (step.has("completion")) {
            producer.send(message, mode, priority, timeToLive,
                          {[this](jms::Message&) { heard_.add("completed"); },
                           [this](jms::Message&, const jms::JMSException& error) { heard_.add(describe(error)); }});
        } else if (step.has("to")) {
            producer.send(destination(step.get("to")), message, mode, priority, timeToLive);
        } else {
            producer.send(message, mode, priority, timeToLive);
        }
        sentId_ = message.getJMSMessageID();
    }

    jms::Message compose(const Step& step) const {
        std::string text;
        for (int count = step.number("times", 1); count > 0; --count) {
            text += step.get("text");
        }
        jms::Message message = step.has("text")     ? jms::TextMessage(text)
                               : step.has("bytes")  ? jms::BytesMessage(fromHex(step.get("bytes")))
                               : step.has("map")    ? jms::MapMessage()
                               : step.has("stream") ? jms::StreamMessage()
                                                    : jms::Message();
        for (const auto& [field, value] : step.fields) {
            const std::string name = field.substr(field.find(':') + 1);
            if (field.starts_with("property:")) {
                message.setObjectProperty(name, parseValue(value));
            } else if (field.starts_with("entry:")) {
                message.as<jms::MapMessage>().setObject(name, parseValue(value));
            } else if (field.starts_with("item:")) {
                message.as<jms::StreamMessage>().writeObject(parseValue(value));
            } else if (field == "correlation") {
                message.setJMSCorrelationID(value);
            } else if (field == "type") {
                message.setJMSType(value);
            } else if (field == "replyTo") {
                message.setJMSReplyTo(destination(value));
            }
        }
        return message;
    }

    Heard heard_;
    jms::Connection connection_;
    std::vector<jms::Session> sessions_;
    std::vector<jms::MessageProducer> producers_;
    std::vector<jms::MessageConsumer> consumers_;
    jms::QueueBrowser browser_;
    jms::MessageEnumeration browsed_;
    jms::Destination temporary_;
    std::optional<jms::Message> received_;
    std::string sentId_;
};

} // namespace

void interpret() {
    Interpreter interpreter;
    for (std::string line; std::getline(std::cin, line);) {
        std::string report;
        try {
            report = interpreter.run(Step{line});
        } catch (const jms::JMSException& error) {
            report = describe(error);
        }
        std::cout << report << '\n' << std::flush;
    }
}
