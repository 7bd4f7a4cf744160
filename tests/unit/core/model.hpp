#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

/// Queues and subscriptions, as simply as they can be written. It shares no code with the core.
namespace orchard::test::model {

struct Message {
    std::string body;
    int priority = 0;
    bool isPersistent = false;
    std::int64_t deliverAt = 0;
    std::int64_t expiresAt = INT64_MAX;
    /// A client has received it, and not committed that.
    bool isHeld = false;
    bool wasSeen = false;
};

struct Queue {
    /// In the order of their commits.
    std::vector<std::shared_ptr<Message>> messages;

    void add(const Message& message) { messages.push_back(std::make_shared<Message>(message)); }

    std::shared_ptr<Message> next(std::int64_t now) const {
        std::shared_ptr<Message> best;
        for (const auto& each : messages) {
            if (!each->isHeld && each->deliverAt <= now && now < each->expiresAt &&
                (!best || each->priority > best->priority)) {
                best = each;
            }
        }
        return best;
    }

    void crash() {
        std::erase_if(messages, [](const auto& each) { return !each->isPersistent; });
        for (const auto& each : messages) {
            each->isHeld = false;
        }
    }
};

struct Subscription {
    std::string pattern;
    bool isDurable = false;
    bool isOpen = false;
    std::shared_ptr<Queue> queue = std::make_shared<Queue>();

    /// The only wildcard is a `#` at the end.
    bool matches(const std::string& topic) const {
        return pattern == topic || pattern == "#" ||
               (pattern.ends_with("/#") && (topic + "/").starts_with(pattern.substr(0, pattern.size() - 1)));
    }
};

struct Put {
    Message message;
    std::vector<std::shared_ptr<Queue>> queues;
    /// Empty unless it is retained.
    std::string retainedTopic;
};

struct UnitOfWork {
    std::vector<Put> puts;
    std::vector<std::pair<std::shared_ptr<Queue>, std::shared_ptr<Message>>> gets;
};

struct QueueManager {
    std::map<std::string, std::shared_ptr<Queue>> queues;
    std::map<std::string, Subscription> subscriptions;
    std::map<std::string, Message> retained;

    Put publication(const std::string& topic, const Message& message, bool retains) const {
        Put put{message, {}, retains ? topic : ""};
        for (const auto& [name, subscription] : subscriptions) {
            if (subscription.matches(topic)) {
                put.queues.push_back(subscription.queue);
            }
        }
        return put;
    }

    Subscription& subscribe(const std::string& name, const std::string& pattern, bool isDurable, std::int64_t now) {
        const auto [place, isNew] = subscriptions.try_emplace(name, Subscription{pattern, isDurable});
        for (const auto& [topic, message] : retained) {
            if (isNew && place->second.matches(topic) && now < message.expiresAt) {
                place->second.queue->add(message);
            }
        }
        place->second.isOpen = true;
        return place->second;
    }

    void commit(UnitOfWork work) {
        for (const auto& [queue, message] : work.gets) {
            std::erase(queue->messages, message);
        }
        for (const Put& put : work.puts) {
            for (const auto& queue : put.queues) {
                queue->add(put.message);
            }
            if (!put.retainedTopic.empty()) {
                retained[put.retainedTopic] = put.message;
            }
        }
    }

    static void rollBack(const UnitOfWork& work) {
        for (const auto& [queue, message] : work.gets) {
            message->isHeld = false;
        }
    }

    void crash() {
        std::erase_if(subscriptions, [](const auto& item) { return !item.second.isDurable; });
        std::erase_if(retained, [](const auto& item) { return !item.second.isPersistent; });
        for (auto& [name, subscription] : subscriptions) {
            subscription.isOpen = false;
            subscription.queue->crash();
        }
        for (const auto& [name, queue] : queues) {
            queue->crash();
        }
    }
};

} // namespace orchard::test::model
