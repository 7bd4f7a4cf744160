#include "publishing.hpp"

#include "wire/rfh2.hpp"

#include <charconv>

namespace orchard::queued {
namespace {

struct Publication {
    wire::Descriptor descriptor;
    std::string data;
};

/// The message without what was addressed to the queue manager.
Publication publicationIn(const Request& request, const Order& order) try {
    wire::MessageParts parts = request.parts();
    Publication publication{request.descriptor};
    wire::Descriptor& descriptor = publication.descriptor;
    descriptor.type = wire::messageType::datagram;
    descriptor.report = 0;
    descriptor.replyToQueue = {};
    descriptor.backoutCount = 0;

    std::string& data = publication.data;
    wire::Rfh2Writer header(data, wire::ByteOrder::Big,
                            {.encoding = parts.encoding, .ccsid = parts.ccsid, .format = parts.format});
    while (const std::optional<std::string_view> folder = parts.folders.next()) {
        if (wire::FolderReader(*folder).name() != commandFolder) {
            header.addFolder(*folder);
        }
    }
    if (!order.passedOn.empty()) {
        header.beginFolder(commandFolder);
        data += order.passedOn;
        header.endFolder(commandFolder);
    }
    if (data.size() == sizeof(wire::Rfh2Header)) {
        data.clear();
        std::tie(descriptor.format, descriptor.encoding, descriptor.ccsid) =
            std::tie(parts.format, parts.encoding, parts.ccsid);
    } else {
        descriptor.format = wire::format::rfh2;
        descriptor.encoding = wire::bigEndianEncoding;
        descriptor.ccsid = wire::utf8;
    }
    data += parts.body;
    return publication;
} catch (const wire::WireError& error) {
    throw Refusal(Reason::RfhError, error.what());
}

/// In an RFH1 the wildcards are * and ?.
SubscriptionSettings patternFor(const Request& request, const std::string& topic) {
    requireValidTopic(topic);
    return SubscriptionSettings::of(
        {ObjectKind::Subscription, {}, {{Attr::WSCHEMA, request.isRfh1() ? "CHAR" : "TOPIC"}}, {.topic = topic}});
}

/// Whether a topic object with WILDCARD(BLOCK) lies between a wildcard's stem and the node.
bool isHidden(const TopicNode& node, const std::string& stem) {
    for (const TopicNode* above = &node; above != nullptr; above = above->parent) {
        if (above->object != nullptr && above->object->is(Attr::WILDCARD, "BLOCK") &&
            above->object->text(Attr::TOPICSTR).size() > stem.size()) {
            return true;
        }
    }
    return false;
}

/// A command's publication is made when that is carried out, but has the command's place in the order.
BodyId placeOf(const Entry& retained) {
    BodyId place = retained.message->id;
    if (retained.envelope) {
        const std::string& command = retained.envelope->sender;
        std::from_chars(command.data(), command.data() + command.size(), place);
    }
    return place;
}

} // namespace

bool Publishing::publish(UnitOfWork& work, const Request& request, const Order& order, std::size_t& begun) {
    if (publisher_.isUnfinished()) {
        publisher_.fanout()->finish({});
    }
    if (begun == order.topics.size()) {
        return true;
    }
    const Anchor anchor = Anchor::of(manager_, order);
    const Publication publication = publicationIn(request, order);
    // Each topic has a copy of its own.
    manager_.objects().settings().requireFits(publication.data.size() * order.topics.size());
    const std::string command = std::to_string(request.entry.message->id); // for placeOf()
    const std::string excluded =
        order.has(publishOption::othersOnly) ? identityOf(request, order, manager_.name()).key() : std::string();
    while (begun < order.topics.size()) {
        if (publisher_.mustYield()) {
            work.keepStaged();
            return false;
        }
        const std::string& given = order.topics[begun++];
        const std::string topic = anchor.whole(given);
        if (given.find_first_of("#+*?") != std::string::npos && patternFor(request, given).pattern.hasWildcards()) {
            throw Refusal(Reason::TopicError, "the topic of a publication cannot have wildcards");
        }
        const bool retains = order.has(publishOption::retain) && !isOvertaken(request, topic);
        const Put put{.descriptor = publication.descriptor,
                      .data = publication.data,
                      .options = (retains ? wire::putOption::retain : 0) |
                                 (order.has(publishOption::local) ? wire::putOption::scopeQueueManager : 0),
                      .excludedIdentity = excluded,
                      .command = command};
        if (!publisher_.publish(work, true, manager_.authorizer().reachForPublishing(request.sender, topic), topic,
                                put)) {
            return false;
        }
    }
    return true;
}

void Publishing::noteCommitted() {
    if (const std::shared_ptr<Fanout> fanout = publisher_.fanout()) {
        fanout->noteCommitted();
    }
}

void Publishing::deletePublications(const Request& request, const Order& order) {
    const Anchor anchor = Anchor::of(manager_, order);
    std::set<TopicNode*> matched;
    std::vector<SubscriptionSettings> patterns;
    for (const std::string& given : order.topics) {
        const SubscriptionSettings& wanted = patterns.emplace_back(patternFor(request, anchor.whole(given)));
        const std::string stem = wanted.stem();
        if (isWithin(stem, adminTopicRoot)) {
            throw Refusal(Reason::AdminTopicStringError, "the publications below {} are the queue manager's own",
                          adminTopicRoot);
        }
        manager_.authorizer().requireSubscription(request.sender, Right::Publish, wanted);
        manager_.topics().forEachMatch(wanted.pattern, [&](TopicNode& node, const std::string& topic) {
            if (node.retained && !isHidden(node, stem) && !isOvertaken(request, topic)) {
                matched.insert(&node);
            }
        });
    }
    for (TopicNode* node : matched) {
        manager_.retained().clear(*node);
    }
    for (auto& [topic, command] : deletions_) {
        for (const SubscriptionSettings& each : patterns) {
            command = each.matchesTopic(topic) ? std::max(command, request.entry.message->id) : command;
        }
    }
}

bool Publishing::isOvertaken(const Request& request, const std::string& topic) const {
    if (request.entry.failures == 0) {
        return false;
    }
    const BodyId own = request.entry.message->id;
    const TopicNode* node = manager_.topics().find(topic);
    const Entry* retained = node != nullptr ? manager_.retained().find(*node) : nullptr;
    const auto deletion = deletions_.find(topic);
    return (retained != nullptr && placeOf(*retained) > own) ||
           (deletion != deletions_.end() && deletion->second > own);
}

void Publishing::noteResting(const Request& request) try {
    const Order order = readOrder(request);
    if (order.verb == Verb::Publish && order.has(publishOption::retain)) {
        const Anchor anchor = Anchor::of(manager_, order);
        for (const std::string& given : order.topics) {
            deletions_.try_emplace(anchor.whole(given), 0);
        }
    }
} catch (const Refusal&) {
    return; // It names no topic that could be deleted.
}

} // namespace orchard::queued
