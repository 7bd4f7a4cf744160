#pragma once

#include <orchard/jms/exceptions.hpp>
#include <orchard/jms/types.hpp>

#include <iosfwd>
#include <memory>

namespace orchard::api {
struct DestinationData;
struct DestinationAccess;
} // namespace orchard::api

namespace orchard::jms {

class Queue;
class TemporaryQueue;
class TemporaryTopic;
class Topic;

/// A topic or queue, with its properties. A value: copies are cheap and independent.
class ORCHARD_API Destination {
public:
    /// Names nothing. Using it gives InvalidDestinationException.
    Destination() = default;
    /// From a `topic://` or `queue://` URI.
    explicit Destination(std::string_view uri);

    /// A temporary topic is a Topic too, and a temporary queue a Queue.
    template <std::derived_from<Destination> T>
    bool is() const noexcept {
        return (!std::derived_from<T, Topic> || isTopic()) && (!std::derived_from<T, Queue> || isQueue()) &&
               (!(std::same_as<T, TemporaryTopic> || std::same_as<T, TemporaryQueue>) || isTemporary());
    }

    /// A copy of the narrower type. Throws InvalidDestinationException unless is<T>().
    template <std::derived_from<Destination> T>
    T as() const {
        if (!is<T>()) {
            throwWrongKind();
        }
        T narrowed;
        static_cast<Destination&>(narrowed) = *this;
        return narrowed;
    }

    /// Takes a property's long, short or URI name in any letter case. Throws IllegalArgumentException.
    void setProperty(std::string_view name, const PropertyValue& value);
    /// The value that is set, else the default.
    std::string getProperty(std::string_view name) const;
    bool isPropertySet(std::string_view name) const;
    /// Returns the property to its default. TOPIC and QUEUE have none.
    void clearProperty(std::string_view name);

    /// The URI, with the properties that are set. The constructors read it back.
    std::string toString() const;

    /// Whether both name the same topic or queue. Properties such as PRIORITY do not count.
    bool operator==(const Destination& other) const noexcept;

private:
    friend struct api::DestinationAccess;

    bool isTopic() const noexcept;
    bool isQueue() const noexcept;
    bool isTemporary() const noexcept;
    [[noreturn]] void throwWrongKind() const;

    std::shared_ptr<const api::DestinationData> data_;
};

/// Each of its subscriptions gets a copy of what is published on it.
class ORCHARD_API Topic : public Destination {
public:
    Topic() = default;
    /// From a topic string, or a URI such as `topic://a/b?priority=7`.
    explicit Topic(std::string_view nameOrUri);

    /// The topic string, without the `topic://`.
    std::string getTopicName() const;
};

/// Keeps each message until one consumer takes it. Naming a queue does not define it on the broker.
class ORCHARD_API Queue : public Destination {
public:
    Queue() = default;
    /// From a queue name, or a URI such as `queue:///Q1` or `queue://QM2/Q2?persistence=2`.
    explicit Queue(std::string_view nameOrUri);

    /// The bare name, without the queue manager.
    std::string getQueueName() const;
};

/// Made by a session. It lasts until it is removed or its connection closes.
class ORCHARD_API TemporaryTopic : public Topic {
public:
    TemporaryTopic() = default;
    /// JMS's delete().
    void remove() const;
};

/// Made by a session. It lasts until it is removed or its connection closes.
class ORCHARD_API TemporaryQueue : public Queue {
public:
    TemporaryQueue() = default;
    /// JMS's delete().
    void remove() const;
};

ORCHARD_API std::ostream& operator<<(std::ostream& out, const Destination& destination);

} // namespace orchard::jms
