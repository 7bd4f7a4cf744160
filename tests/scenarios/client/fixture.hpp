#pragma once

#include <orchard/broker.hpp>
#include <support/wait.hpp>

#include <QTest>

#include <mutex>

namespace jms = orchard::jms;
using namespace std::chrono_literals;
using orchard::test::patience;
using orchard::test::waitUntil;
using Texts = std::vector<std::string>;

/// The next body, or "(none)".
inline std::string next(const jms::MessageConsumer& consumer, jms::Timeout timeout = patience) {
    const std::optional<jms::Message> message = consumer.receive(timeout);
    return message ? message->getBody<std::string>() : "(none)";
}

/// The bodies that are there now. A redelivered one has a `*` behind it.
inline Texts drain(const jms::MessageConsumer& consumer) {
    Texts bodies;
    while (const std::optional<jms::Message> message = consumer.receiveNoWait()) {
        bodies.push_back(message->getBody<std::string>() + (message->getJMSRedelivered() ? "*" : ""));
    }
    return bodies;
}

inline Texts numbers(int from, int to) {
    Texts texts;
    for (int number = from; number < to; ++number) {
        texts.push_back(std::to_string(number));
    }
    return texts;
}

inline void sendAll(const jms::ConnectionFactory& factory, const jms::Destination& destination, const Texts& bodies) {
    const jms::JMSContext context = factory.createContext(jms::SessionMode::Transacted);
    for (const std::string& body : bodies) {
        context.createProducer().send(destination, body);
    }
    context.commit();
}

inline jms::ConnectionFactory with(jms::ConnectionFactory factory,
                                   std::initializer_list<std::pair<const char*, jms::PropertyValue>> properties) {
    for (const auto& [name, value] : properties) {
        factory.setProperty(name, value);
    }
    return factory;
}

/// The reason code with which an action fails; -1 if it does not.
inline int reasonOf(auto action) {
    try {
        action();
        return -1;
    } catch (const jms::JMSException& error) {
        return error.reason();
    }
}

inline int occurrences(std::string_view text, std::string_view part) {
    int count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) {
        ++count;
    }
    return count;
}

/// What callbacks have reported.
template <class T>
class Collected {
public:
    void add(T item) {
        const std::lock_guard lock(mutex_);
        items_.push_back(std::move(item));
    }
    std::vector<T> all() const {
        const std::lock_guard lock(mutex_);
        return items_;
    }
    [[nodiscard]] bool reaches(std::size_t count) const {
        return waitUntil([&] {
            const std::lock_guard lock(mutex_);
            return items_.size() >= count;
        });
    }

private:
    mutable std::mutex mutex_;
    std::vector<T> items_;
};
