#pragma once

#include "core/routing/dead_letters.hpp"
#include "core/routing/retained_publications.hpp"
#include "core/routing/shortage.hpp"
#include "core/topics/multicast.hpp"

namespace orchard::core {

class Fanout;

/// Finds the queues that a message belongs on, and stages it for them. A Refusal leaves the unit of work as it was.
class Router {
public:
    Router(Environment& env, QueueServices& services, TopicTree& topics, Subscriptions& subscriptions,
           const Copier& copier, RetainedPublications& retained, DeadLetters& deadLetters)
        : env_(env), messages_(services.messages), objects_(services.objects), topics_(topics),
          subscriptions_(subscriptions), copier_(copier), retained_(retained), deadLetters_(deadLetters),
          jobs_(services) {}

    void setBridge(Bridge* bridge) { bridge_ = bridge; }
    const Shortage& shortage() const { return shortage_; }

    /// Told of an entry before it is staged, if it asks for reports or its queue has a STREAMQ. A Refusal stops it.
    Signal<UnitOfWork&, const Queue&, Entry&, const Put&> arriving;

    /// The reply to a command has room when memory is short, since commands are how a shortage is ended.
    enum class Purpose { Ordinary, Reply };
    static Reason obstacleToReply(const Queue& queue, std::size_t size);
    void put(UnitOfWork& work, Queue& queue, const Put& put, Purpose purpose = Purpose::Ordinary);

    /// The most copies that one Publisher has made in one turn.
    static constexpr std::size_t mostCopies = 8192;
    static constexpr std::size_t tooWide = SIZE_MAX;
    enum class Width { Any, OneTurn };
    /// Returns how many subscriptions matched. If `width` forbids so many, it does nothing and returns `tooWide`.
    std::size_t publish(UnitOfWork& work, TopicNode& node, const std::string& topic, const Put& put,
                        Width width = Width::Any) {
        const std::size_t matched = route(work, node, topic, put, width, nullptr);
        if (matched != tooWide) {
            env_.counters.publications.add(put.descriptor.persistence == wire::persistence::yes, put.data.size());
        }
        return matched;
    }
    /// For a publication that is too wide. They go one at a time, which bounds their memory and gives all
    /// subscribers the same order. It lasts until it has been finished or abandoned, and carried out.
    std::weak_ptr<Fanout> publishInSlices(UnitOfWork* transaction, const std::string& topic, const Put& put);

private:
    friend class Fanout;
    class Line;
    /// Subscriptions that get no copy, and why.
    using Misses = std::vector<std::pair<std::shared_ptr<Subscription>, std::string>>;

    /// Leaves the copies for this queue manager's subscribers to `fanout`, if there is one.
    std::size_t route(UnitOfWork& work, TopicNode& node, const std::string& topic, const Put& put, Width width,
                      Fanout* fanout);
    void announce(UnitOfWork& work, const Queue& queue, Entry& entry, const Put& put);
    void noteMisses(const Misses& misses);
    void choose(const Subscribers& subscribers, const TopicSettings& topic, const Put& put, const Content& content);
    /// Returns why the subscription gets no copy, or nothing if it has one.
    std::string stageCopy(UnitOfWork& work, Subscription& subscription, const Entry& published,
                          const TopicSettings& topic, const Put& put, std::string_view provenance = {});

    Environment& env_;
    MessagePool& messages_;
    const Objects& objects_;
    TopicTree& topics_;
    Subscriptions& subscriptions_;
    const Copier& copier_;
    RetainedPublications& retained_;
    DeadLetters& deadLetters_;
    Shortage shortage_{env_, objects_, subscriptions_};
    Bridge* bridge_ = nullptr;
    /// Reused by every publication.
    std::vector<Subscription*> chosen_;
    std::deque<std::shared_ptr<Fanout>> fanouts_;
    LongJobs jobs_;
};

} // namespace orchard::core
