#pragma once

#include "core/routing/dead_letters.hpp"
#include "core/routing/retained_publications.hpp"
#include "core/routing/shortage.hpp"
#include "core/topics/multicast.hpp"

namespace orchard::core {

/// Finds the queues that a message belongs on, and stages it for them. A Refusal leaves the unit of work as it was.
class Router {
public:
    Router(Environment& env, MessagePool& messages, const Objects& objects, TopicTree& topics,
           const Subscriptions& subscriptions, const Copier& copier, RetainedPublications& retained,
           DeadLetters& deadLetters)
        : env_(env), messages_(messages), objects_(objects), topics_(topics), subscriptions_(subscriptions),
          copier_(copier), retained_(retained), deadLetters_(deadLetters) {}

    void setBridge(Bridge* bridge) { bridge_ = bridge; }
    const Shortage& shortage() const { return shortage_; }

    /// The reply to a command has room when memory is short, since commands are how a shortage is ended.
    enum class Purpose { Ordinary, Reply };
    static Reason obstacleToReply(const Queue& queue, std::size_t size);
    void put(UnitOfWork& work, Queue& queue, const Put& put, Purpose purpose = Purpose::Ordinary);
    /// Returns how many subscriptions matched.
    std::size_t publish(UnitOfWork& work, TopicNode& node, const std::string& topic, const Put& put);

private:
    void choose(const Subscribers& subscribers, const TopicSettings& topic, const Put& put, const Content& content);
    /// Returns why the subscription gets no copy, or nothing if it has one.
    std::string stageCopy(UnitOfWork& work, Subscription& subscription, const Entry& published,
                          const TopicSettings& topic, const Put& put, std::string_view provenance = {});

    Environment& env_;
    MessagePool& messages_;
    const Objects& objects_;
    TopicTree& topics_;
    const Subscriptions& subscriptions_;
    const Copier& copier_;
    RetainedPublications& retained_;
    DeadLetters& deadLetters_;
    Shortage shortage_{env_, objects_, subscriptions_};
    Bridge* bridge_ = nullptr;
    /// Reused by every publication.
    std::vector<Subscription*> chosen_;
};

} // namespace orchard::core
