#include "messages/sender.hpp"

#include "exit.hpp"
#include "streams.hpp"
#include "json/json.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

namespace orchard::cli {
namespace {

using namespace std::chrono_literals;

/// Takes NAME[:TYPE]=VALUE.
jms::ValueMap parseProperties(const std::vector<std::string>& arguments) {
    jms::ValueMap properties;
    for (const std::string& argument : arguments) {
        const std::size_t equals = argument.find('=');
        if (equals == std::string::npos) {
            throw UsageError{"--property " + api::quote(argument) + ": write NAME=VALUE or NAME:TYPE=VALUE"};
        }
        const std::size_t colon = std::min(argument.find(':'), equals);
        const std::string name{api::trimmed(argument.substr(0, colon))};
        const std::string type = colon < equals ? argument.substr(colon + 1, equals - colon - 1) : "string";
        try {
            const jms::Value value = parseValue(name, type, argument.substr(equals + 1));
            jms::Message{}.setObjectProperty(name, value); // Finds a bad name before anything is sent.
            if (!properties.emplace(name, value).second) {
                throw std::runtime_error{api::quote(name) + " is given twice"};
            }
        } catch (const std::runtime_error& error) {
            throw UsageError{std::string{"--property: "} + error.what()};
        }
    }
    return properties;
}

std::chrono::milliseconds timeToLive(const jms::Message& message) {
    if (message.getJMSExpiration() == jms::Timestamp{}) {
        return 0ms;
    }
    const auto now = std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
    return std::max(1ms, message.getJMSExpiration() - now);
}

bool isPersistent(const jms::Message& message) {
    return message.getJMSDeliveryMode() == jms::DeliveryMode::Persistent;
}

void sendAsItSays(const jms::MessageProducer& producer, jms::Message& message) {
    producer.send(message, message.getJMSDeliveryMode(), message.getJMSPriority(), timeToLive(message));
}

} // namespace

Sender::Sender(const SendOptions& options)
    : options_{options}, properties_{parseProperties(options.properties)},
      destination_{options.connection.destination(options.destination)} {
    if (options.retain && !destination_.is<jms::Topic>()) {
        throw UsageError{"--retain needs a topic, and " + destination_.toString() + " is a queue"};
    }
    if (options.printIds) {
        destination_.setProperty("PUTASYNCALLOWED", false);
    }
    const jms::ConnectionFactory factory = options.connection.factory();
    connection_ = factory.createConnection();
    session_ = connection_.createSession();
    producer_ = session_.createProducer(destination_, {.retain = options.retain});
    // Ids account for all that was sent but one. A transaction would keep non-persistent publications from multicast,
    // and SENDTIMEOUT does not bound a commit.
    const std::string persistence = destination_.getProperty("PERSISTENCE");
    if (!options.texts.empty() || options.printIds || (persistence != "APP" && persistence != "PERS") ||
        factory.getProperty("SENDTIMEOUT") != "0") {
        largestGroup_ = 1;
    }
}

void Sender::send(std::string content) {
    jms::Message message = makeMessage(std::move(content));
    sendAlone(message);
}

void Sender::sendAll(const std::string& place, Items& unsent, const std::function<void()>& refill) {
    std::size_t number = 1;
    try {
        for (refill(); !unsent.empty();) {
            const std::size_t count = sendFirst(unsent);
            unsent.erase(unsent.begin(), unsent.begin() + static_cast<std::ptrdiff_t>(count));
            number += count;
            if (unsent.empty()) {
                refill();
            }
        }
    } catch (const std::runtime_error& error) {
        throw std::runtime_error{fmt::format("{}{}: {} ({} sent)", place, number, error.what(), sent_)};
    }
}

void Sender::confirm() {
    if (producer_) {
        producer_->close();
    }
    connection_.close();
}

bool Sender::isSkipped(std::string_view content) const {
    const std::string_view text = api::trimmed(content);
    const bool isComment = (text.starts_with('#') || text.starts_with("//")) && text.find('\n') == std::string::npos;
    return options_.json && (text.empty() || isComment);
}

jms::Message Sender::makeMessage(std::string content) const {
    jms::Message message;
    if (options_.json) {
        message = messageFromJson(content);
    } else if (options_.bytes) {
        message = jms::BytesMessage{content};
    } else if (const std::size_t offset = api::findInvalidUtf8(content); offset != std::string::npos) {
        throw std::runtime_error{
            fmt::format("byte {} is not valid UTF-8; convert the text, or send it with --bytes", offset + 1)};
    } else {
        message = jms::TextMessage{std::move(content)};
    }
    for (const auto& [name, value] : properties_) {
        message.setObjectProperty(name, value);
    }
    if (options_.nonPersistent) {
        message.setJMSDeliveryMode(jms::DeliveryMode::NonPersistent);
    }
    return message;
}

std::size_t Sender::sendFirst(const Items& items) {
    if (isSkipped(items.front())) {
        return 1;
    }
    for (;;) {
        std::vector<jms::Message> group{makeMessage(items.front())};
        const bool mayGroup = largestGroup_ > 1 && isPersistent(group.front());
        std::size_t count = 1;
        try {
            for (; mayGroup && count < items.size() && group.size() < std::min(largestGroup_, timelyGroup_); ++count) {
                if (isSkipped(items[count])) {
                    continue;
                }
                jms::Message next = makeMessage(items[count]);
                if (!isPersistent(next)) {
                    break;
                }
                group.push_back(std::move(next));
            }
        } catch (const std::runtime_error&) { // A bad item ends the group, and is reported when it comes first.
        }
        if (!mayGroup || (group.size() == 1 && producer_)) {
            sendAlone(group.front());
            return count;
        }
        if (sendTogether(group)) {
            return count;
        }
    }
}

void Sender::sendAlone(jms::Message& message) {
    if (!producer_) {
        producer_ = session_.createProducer(destination_, {.retain = options_.retain});
    }
    sendAsItSays(*producer_, message);
    ++sent_;
    if (options_.printIds) {
        writeOut(message.getJMSMessageID() + "\n");
    }
}

bool Sender::sendTogether(std::vector<jms::Message>& messages) {
    if (producer_) {
        producer_->close(); // It waits for its asynchronous puts, which the group must not pass.
        producer_.reset();
    }
    bool isCommitting = false;
    try {
        if (!transacted_) {
            transacted_ = connection_.createSession(jms::SessionMode::Transacted);
            jms::Destination streamed = destination_;
            streamed.setProperty("PUTASYNCALLOWED", true); // The commit tells of a failure.
            groupProducer_ = transacted_->createProducer(streamed, {.retain = options_.retain});
        }
        const auto began = std::chrono::steady_clock::now();
        for (jms::Message& message : messages) {
            sendAsItSays(groupProducer_, message);
        }
        isCommitting = true;
        transacted_->commit();
        const auto took = std::max<std::chrono::nanoseconds>(std::chrono::steady_clock::now() - began, 1ms);
        timelyGroup_ = std::max<std::size_t>(2, static_cast<std::size_t>(std::ssize(messages) * 1s / took));
        sent_ += messages.size();
        return true;
    } catch (const jms::TransactionRolledBackException&) {
        largestGroup_ = messages.size() / 2;
    } catch (const jms::JMSException& error) {
        if (isCommitting && messages.size() == 1) {
            throw;
        }
        if (isCommitting) {
            throw std::runtime_error{fmt::format("{}; this message and the next {} may have arrived, all or none",
                                                 error.what(), messages.size() - 1)};
        }
        largestGroup_ = 1;
    }
    try {
        if (transacted_) {
            transacted_->rollback();
        }
    } catch (const jms::JMSException&) {
        largestGroup_ = 1; // What the session may still hold is then never committed.
    }
    return false;
}

} // namespace orchard::cli
