#include "pubsub/interests.hpp"

#include "packing.hpp"
#include "pubsub/proxies.hpp"

namespace orchard::network {
namespace {

std::string subtreeOf(std::string_view topic) {
    return topic.empty() ? "#" : std::string(topic) + "/#";
}

/// A character wildcard is widened to all below its last whole level. The subscription filters again here.
std::string patternOf(const core::Subscription& subscription) {
    const match::TopicPattern& pattern = subscription.settings().pattern;
    if (!subscription.definition().is(Attr::WSCHEMA, "CHAR")) {
        return subscription.settings().topic;
    }
    if (!pattern.hasWildcards()) {
        return api::joined(pattern.stem(), "/");
    }
    return pattern.stem().empty() ? "#" : api::joined(pattern.stem(), "/") + "/#";
}

} // namespace

void Interests::note(const core::Subscription& subscription, bool exists) {
    if (asked_.empty() || subscription.settings().staysLocal) {
        return;
    }
    const std::string pattern = patternOf(subscription);
    if (exists) {
        sources_[pattern].insert(&subscription);
    } else if (const auto found = sources_.find(pattern);
               found != sources_.end() && found->second.erase(&subscription) > 0 && found->second.empty()) {
        sources_.erase(found);
    }
    changed_.insert(pattern);
}

void Interests::reconsider(const Neighbours& neighbours) {
    const bool hadNone = asked_.empty();
    std::erase_if(asked_, [&](const auto& item) { return !neighbours.contains(item.first); });
    for (const auto& [neighbour, generation] : neighbours) {
        // In a cluster, a member that has nothing to ask for opens no channel to say so.
        Asked& asked =
            asked_.try_emplace(neighbour, Asked{generation, {}, {}, 0, neighbour.cluster.empty()}).first->second;
        if (std::exchange(asked.generation, generation) != generation) {
            repeatTo(neighbour);
        }
    }
    checksAllRetained_ = checksAllRetained_ || !hadNone || !asked_.empty();
    changed_.merge(forced_);
    forced_.clear();
    if (asked_.empty()) {
        sources_.clear();
        changed_.clear();
        notedTo_ = evaluatedTo_ = std::nullopt;
        return;
    }
    if (hadNone) {
        notedTo_.emplace();
    }
    for (const core::Definition* topic : manager_.topicObjects().inForce()) {
        if (topic->is(Attr::PROXYSUB, "FORCE")) {
            forced_.insert(subtreeOf(topic->text(Attr::TOPICSTR)));
        }
    }
    changed_.insert(forced_.begin(), forced_.end());
    evaluatedTo_.emplace();
    isSliceDue_ = true;
}

bool Interests::walkOn() {
    constexpr std::size_t stepsEach = 2;
    core::Slice slice(steps_, manager_.env().now());
    const core::Subscriptions::ById& all = manager_.subscriptions().all();
    while (evaluatedTo_ && slice.takeSteps(stepsEach)) {
        if (const auto next = sources_.upper_bound(*evaluatedTo_); next != sources_.end()) {
            evaluate(*(evaluatedTo_ = next->first));
        } else {
            evaluatedTo_.reset();
        }
    }
    while (notedTo_ && slice.takeSteps(stepsEach)) {
        if (const auto next = all.upper_bound(*notedTo_); next != all.end()) {
            notedTo_ = next->first;
            note(*next->second, true);
        } else {
            notedTo_.reset();
        }
    }
    return !evaluatedTo_ && !notedTo_;
}

void Interests::repeatTo(const Neighbour& neighbour) {
    Asked& asked = asked_.at(neighbour);
    asked.connection = 0;
    asked.isBehind = asked.isBehind || !asked.patterns.empty();
}

bool Interests::isHeldBack(const std::string& pattern) {
    const auto isShared = [](const core::TopicNode& node) {
        return core::TopicTree::resolve(node, Attr::SUBSCOPE).value == "ALL";
    };
    const match::TopicPattern parsed(pattern, match::WildcardScheme::Topic);
    const core::TopicNode& nearest = manager_.topics().nearest(api::joined(parsed.stem(), "/"));
    if (!isShared(nearest)) {
        return true;
    }
    for (const core::TopicNode* node = &nearest; node != nullptr; node = node->parent) {
        if (node->object == nullptr) {
            continue;
        }
        if (node->object->is(Attr::PROXYSUB, "FORCE") && isShared(*node) && pattern != subtreeOf(node->topic())) {
            return true;
        }
        if (node->object->is(Attr::WILDCARD, "BLOCK")) { // a proxy from further up does not see in here
            break;
        }
    }
    return false;
}

Want Interests::wantFrom(const Neighbour& neighbour, const std::string& pattern) const {
    bool isOwn = forced_.contains(pattern);
    bool isOfMember = false;
    if (const auto found = sources_.find(pattern); found != sources_.end()) {
        for (auto each = found->second.begin(); each != found->second.end() && !isOwn; ++each) {
            const core::Subscription& source = **each;
            if (!source.settings().isProxy) {
                isOwn = true;
            } else if (const Neighbour owner = ownerOf(source); owner.manager != neighbour.manager) {
                isOwn = owner.cluster.empty() || neighbour.cluster.empty();
                isOfMember = isOfMember || (owner.cluster == neighbour.cluster && !isRelayed(source));
            }
        }
    }
    if (neighbour.cluster.empty() || (!isOwn && !isOfMember)) {
        return isOwn ? Want::Own : Want::No;
    }
    const ClusterTopics::Reach reach = clusters_.topics().reach(neighbour, pattern);
    return isOwn && reach.delivers ? Want::Own : reach.needsRelay ? Want::Relayed : Want::No;
}

void Interests::evaluate(const std::string& pattern) {
    const bool isHeld = isHeldBack(pattern);
    bool isWithdrawn = false;
    for (auto& [neighbour, asked] : asked_) {
        const Want want = isHeld ? Want::No : wantFrom(neighbour, pattern);
        const auto found = asked.patterns.find(pattern);
        if (want == (found != asked.patterns.end() ? found->second : Want::No)) {
            continue;
        }
        asked.changes.push_back({pattern, want});
        if (want == Want::No) {
            asked.patterns.erase(found);
            isWithdrawn = true;
        } else {
            asked.patterns[pattern] = want;
        }
    }
    if (isWithdrawn) {
        withdrawn_.push_back(pattern);
    }
}

void Interests::sendUpdates() {
    isSliceDue_ = false;
    const bool isWhole = walkOn();
    for (const std::string& pattern : std::exchange(changed_, {})) {
        evaluate(pattern);
    }
    // Half a list would have a neighbour end proxy subscriptions that are still needed.
    if (!isWhole) {
        nextSlice_.setNoLaterThan(manager_.env().now() + 1);
        return;
    }
    if (std::exchange(checksAllRetained_, false)) {
        withdrawn_ = {"#"};
    }
    for (const std::string& pattern : std::exchange(withdrawn_, {})) {
        dropStaleRetained(pattern);
    }
    for (auto& [neighbour, asked] : asked_) {
        sendUpdates(neighbour, asked);
    }
}

void Interests::sendUpdates(const Neighbour& neighbour, Asked& asked) {
    ProxyRequest request{.cluster = neighbour.cluster, .topics = std::exchange(asked.changes, {})};
    asked.isBehind = asked.isBehind || !request.topics.empty();
    Sender* sender = neighbour.cluster.empty() ? hierarchy_.senderTo(neighbour.manager)
                                               : clusters_.senderTo(neighbour, asked.isBehind);
    if (sender == nullptr || sender->connection() == 0) {
        asked.connection = 0;
        if (sender != nullptr && asked.isBehind) {
            sender->connectIfIdle();
        }
        return;
    }
    if (std::exchange(asked.connection, sender->connection()) != sender->connection()) {
        request = {neighbour.cluster, true, std::exchange(asked.isNew, false)};
        for (const auto& [pattern, want] : asked.patterns) {
            request.topics.push_back({pattern, want});
        }
    }
    if (request.isComplete || !request.topics.empty()) {
        sender->sendControl(core::networkQueue::subscriptions, pack(request));
    }
    asked.isBehind = false;
}

bool Interests::isKeptFresh(const std::string& topic, const RoutingHeader& routing) const {
    const auto covers = [&topic](const auto& item) {
        return item.first.find_first_of("#+") != std::string::npos &&
               match::TopicPattern(item.first, match::WildcardScheme::Topic).matches(topic);
    };
    return std::ranges::any_of(asked_, [&](const auto& item) {
        const auto& [neighbour, asked] = item;
        return neighbour.cluster == routing.cluster &&
               (!routing.cluster.empty() || neighbour.manager == routing.path.back()) &&
               (asked.patterns.contains(topic) || std::ranges::any_of(asked.patterns, covers));
    });
}

/// A copy of another queue manager's retained publication is replaced only while its topic is asked for.
void Interests::dropStaleRetained(const std::string& pattern) {
    if (const auto queue = manager_.queues().find(core::retainedQueueName); !queue || queue->status().depth == 0) {
        return;
    }
    manager_.topics().forEachMatch(
        {pattern, match::WildcardScheme::Topic}, [&](core::TopicNode& node, const std::string& topic) {
            const core::Entry* entry = manager_.retained().find(node);
            if (entry != nullptr && entry->envelope && !entry->envelope->provenance.empty() &&
                !isKeptFresh(topic, unpack<RoutingHeader>(entry->envelope->provenance))) {
                manager_.retained().clear(node);
            }
        });
}

} // namespace orchard::network
