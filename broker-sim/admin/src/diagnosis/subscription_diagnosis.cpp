#include "diagnosis/subscription_diagnosis.hpp"

#include "core/topics/multicast.hpp"

#include <api/text.hpp>

namespace orchard::admin {
namespace {

using core::Attr, core::Millis, core::ReaderStatus, core::Removal;

/// A consumer that has not moved for so long is worth a word.
constexpr Millis patience = 2'000;
constexpr Millis longestWaitOfHealthyBacklog = 5'000;

std::string counted(std::uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string lengthOf(Millis time) {
    const auto seconds = static_cast<std::uint64_t>(std::max<Millis>(time, 0) / 1000);
    return seconds < 120    ? counted(seconds, "second")
           : seconds < 7200 ? counted(seconds / 60, "minute")
                            : counted(seconds / 3600, "hour");
}

bool isFailing(const core::Queue& queue) {
    const core::QueueStatus& status = queue.status();
    return queue.restingCount() > 0 || (status.depth > 0 && status.rare->getsAtLastFailure == status.gets.messages());
}

std::optional<Finding> examineRollout(const core::Subscription& subscription) {
    const std::size_t overruled = core::Attachments::overruledClones(subscription);
    if (overruled == 0) {
        return std::nullopt;
    }
    const std::string_view selector = subscription.definition().text(Attr::SELECTOR);
    return Finding{"ROLLOUT",
                   fmt::format("It has {}, but {} asked for another selector or other options.",
                               selector.empty() ? "no selector" : fmt::format("the selector {}", selector),
                               counted(overruled, "attached clone")),
                   subscription.reverting
                       ? "The clones that wanted what is in force have left, so it changes a minute after the last of "
                         "them did. To change it at once, start one more of the remaining kind."
                       : "That is usual during a rollout. If those clones should have their way, stop the others."};
}

/// An existing topic whose levels each equal or resemble those of the stem. Empty if there is none but the stem.
std::string resemblingTopic(const core::TopicNode& root, const std::vector<std::string>& stem) {
    constexpr std::size_t mostCompared = 200;
    std::vector<const core::TopicNode*> path{&root};
    for (const std::string& level : stem) {
        const auto child = path.back()->children.find(level);
        if (child == path.back()->children.end()) {
            return {};
        }
        path.push_back(child->second.get());
    }
    // One level may differ. The subscription itself has made the nodes of its own stem.
    for (std::size_t depth = 0; depth < stem.size(); ++depth) {
        std::vector<std::string> siblings;
        for (auto each = path[depth]->children.begin();
             each != path[depth]->children.end() && siblings.size() < mostCompared; ++each) {
            if (each->first != stem[depth] && each->first.size() < mostCompared) {
                siblings.push_back(each->first);
            }
        }
        const std::string similar = stem[depth].size() < mostCompared ? api::nearest(stem[depth], siblings) : "";
        if (!similar.empty()) {
            return path[depth]->children.at(similar)->topic();
        }
    }
    return {};
}

} // namespace

SubscriptionDiagnosis::SubscriptionDiagnosis(core::QueueManager& manager, const core::Principal& principal,
                                             core::Subscription& subscription)
    : manager_(manager), principal_(principal), subscription_(subscription.shared_from_this()),
      startedAt_(manager.env().now()) {
    if (queue() == nullptr) {
        return;
    }
    for (const ReaderStatus& reader : core::readersOf(*queue())) {
        const core::Peer* peer = reader.peer;
        if (peer != nullptr && peer->liveness != nullptr && !pinged_.contains(peer->socketNumber) &&
            peer->liveness->ping()) {
            pinged_.insert(peer->socketNumber);
        }
    }
}

bool SubscriptionDiagnosis::hasIgnoredPing(const ReaderStatus& reader) const {
    return reader.peer != nullptr && pinged_.contains(reader.peer->socketNumber) && reader.silentFor > watched();
}

bool SubscriptionDiagnosis::isReady() const {
    const auto isUndecided = [this](Millis time) { return time >= watched() && time < patience; };
    return watched() >= patience || subscription_->isRemoved() || queue() == nullptr ||
           std::ranges::none_of(core::readersOf(*queue()), [&](const ReaderStatus& reader) {
               return hasIgnoredPing(reader) ||
                      (reader.held > 0 ? isUndecided(reader.heldFor)
                                       : !reader.isAsking && isUndecided(reader.notAskingFor));
           });
}

std::string SubscriptionDiagnosis::nameOf(const ReaderStatus& reader) const {
    if (reader.peer == nullptr) {
        return "The queue manager's own reader";
    }
    const bool maySee =
        manager_.security().allows(principal_, core::Right::Display, core::ObjectKind::QueueManager, manager_.name());
    return maySee ? "The consumer " + reader.peer->describe() : "A consumer";
}

std::optional<Finding> SubscriptionDiagnosis::examine(const ReaderStatus& reader, const core::Queue& queue) const {
    if (watched() >= patience && hasIgnoredPing(reader)) {
        return Finding{
            "SILENT",
            fmt::format("{} does not answer, and holds {}: its process is stopped, or its machine or network "
                        "is down.",
                        nameOf(reader), counted(reader.held, "message")),
            "Look at that process. What it holds comes free when its heartbeats are missed, or at once with "
            "STOP CONN."};
    }
    if (!reader.hasEverAsked) {
        return Finding{"NOTSTARTED", nameOf(reader) + " is attached, but has never asked for a message.",
                       "Its program must call start() on the connection, and then receive or set a listener."};
    }
    if (reader.held > 0 && reader.heldFor >= patience) {
        return Finding{"STUCK",
                       fmt::format("{} holds {} unacknowledged, the oldest for {}: its handler is slow or hung, or it "
                                   "does not commit or acknowledge.",
                                   nameOf(reader), counted(reader.held, "message"), lengthOf(reader.heldFor)),
                       "Look at what its thread is doing. To give its messages back, end its connection for good with "
                       "STOP CONN; DISPLAY SBSTATUS TYPE(CONSUMER) has the id."};
    }
    if (reader.held == 0 && reader.notAskingFor >= patience && queue.settings().canGet) {
        return Finding{"NOTASKING",
                       fmt::format("{} has not asked for a message for {}: it is slow or hung after its last receive, "
                                   "or its connection is stopped.",
                                   nameOf(reader), lengthOf(reader.notAskingFor)),
                       "Look at what its thread is doing."};
    }
    if (reader.isAsking && reader.held == 0 && reader.hasFilter && queue.hasReady()) {
        return Finding{"FILTERED",
                       nameOf(reader) + " has a selector of its own, and the messages that wait do not match it.",
                       "Change that selector, or add a consumer that takes the rest."};
    }
    return std::nullopt;
}

void SubscriptionDiagnosis::examineConsumers(core::Queue& queue, Findings& findings) const {
    constexpr std::size_t mostNamed = 10;
    const std::vector<ReaderStatus> readers = core::readersOf(queue);
    const std::size_t depth = queue.status().depth;
    if (readers.empty()) {
        findings.push_back({"NOCONSUMER",
                            fmt::format("No consumer is attached{}, and its backlog is {}.",
                                        subscription_->settings().managed ? "" : " to its queue " + queue.name(),
                                        counted(depth, "message")),
                            "Start its program. If that runs, it has made another subscription: compare the queue "
                            "manager, CLIENTID, name and BROKERPUBQ. If nobody needs this one, delete it."});
        return;
    }
    const std::size_t before = findings.size();
    for (const ReaderStatus& reader : readers) {
        if (std::optional<Finding> finding = examine(reader, queue); finding && findings.size() - before < mostNamed) {
            findings.push_back(std::move(*finding));
        }
    }
    if (const Millis age = findings.empty() && !isFailing(queue) ? core::ageOfOldest(queue) : 0;
        age >= longestWaitOfHealthyBacklog) {
        findings.push_back({"BEHIND",
                            fmt::format("With {} at work it is behind: the backlog is {}, and the oldest is {} old.",
                                        counted(readers.size(), "consumer"), counted(depth, "message"), lengthOf(age)),
                            "Add clones, turn read ahead on, or receive in batches. Messages of one JMSXGroupID go to "
                            "one clone at a time."});
    }
}

void SubscriptionDiagnosis::examineQueue(const core::Queue& queue, Findings& findings) const {
    const core::QueueStatus& status = queue.status();
    if (!queue.settings().canPut) {
        findings.push_back({"PUTDISABLED",
                            fmt::format("Its queue {} has PUT(DISABLED), so it takes no publication.", queue.name()),
                            fmt::format("Run ALTER QLOCAL('{}') PUT(ENABLED).", queue.name())});
    } else if (const wire::Reason reason = queue.obstacle(0); reason != wire::Reason::None) {
        findings.push_back({"FULL",
                            fmt::format("It has no room for another publication: {}.", queue.explain(reason, 0)),
                            "Have its consumers catch up, or raise that limit."});
    }
    if (queue.restingCount() > 0) {
        findings.push_back({"FAILING",
                            fmt::format("Its consumers keep failing on {}, whose next delivery is delayed. Later "
                                        "messages of the same group, and all of a sole consumer, wait behind.",
                                        counted(queue.restingCount(), "message")),
                            "Mend the handler, or set BOTHRESH and BOQNAME so that such messages are set aside."});
    } else if (isFailing(queue)) {
        findings.push_back({"FAILING",
                            "Its latest delivery has failed or been rolled back, and nothing has been consumed since.",
                            "Look at the errors of its handler."});
    }
    if (queue.hasReady() || queue.framed() != nullptr) {
        return;
    }
    if (status.uncommittedPuts > 0) {
        findings.push_back({"UNCOMMITTED",
                            fmt::format("Publishers have not yet committed {} for it.",
                                        counted(status.uncommittedPuts, "publication")),
                            "A transacted session must call commit(). DISPLAY CONN(*) WHERE(UOWSTATE EQ ACTIVE) lists "
                            "those with work under way."});
    }
    if (const std::size_t known = status.held + status.uncommittedPuts + queue.restingCount(); status.depth > known) {
        findings.push_back(
            {"DELAYED", fmt::format("The delivery time of {} has not come.", counted(status.depth - known, "message")),
             "Wait, or change the publisher's delivery delay."});
    }
}

/// The backout and dead-letter queues, unless they are known to be empty.
std::string SubscriptionDiagnosis::placesSetAside(const core::Queue& queue) const {
    std::vector<std::string> places;
    for (const std::string_view name :
         {manager_.deadLetters().ruleFor(queue).queue, manager_.objects().queueManager().text(Attr::DEADQ)}) {
        if (const auto local = manager_.queues().find(name); !name.empty() && (!local || local->status().depth > 0)) {
            places.emplace_back(name);
        }
    }
    return api::joined(places, " or ");
}

void SubscriptionDiagnosis::examineLosses(const core::Queue& queue, Findings& findings) const {
    const core::Removals& removed = queue.status().rare->removed;
    const core::SubscriptionStatus& status = subscription_->status;
    if (const std::string places = removed[Removal::SetAside] > 0 ? placesSetAside(queue) : ""; !places.empty()) {
        findings.push_back({"SETASIDE",
                            fmt::format("After too many failures, the queue manager has set aside {}.",
                                        counted(removed[Removal::SetAside], "message")),
                            "Mend the handler, and then run orchard replay on " + places + "."});
    }
    if (removed[Removal::Expired] > 0) {
        findings.push_back({"EXPIRED",
                            fmt::format("It has lost {} whose time to live ended before a consumer got there.",
                                        counted(removed[Removal::Expired], "message")),
                            "Consume sooner, or raise the publisher's time to live."});
    }
    if (status.missed + status.dropped > 0) {
        findings.push_back({"MISSED",
                            fmt::format("It has missed {} for which its queue had no room.",
                                        counted(status.missed + status.dropped, "publication")),
                            "Raise the queue's MAXDEPTH or MAXMSGL. The log has the cause, and the dead-letter queue "
                            "may have the messages."});
    }
}

std::string SubscriptionDiagnosis::hintAtTopic() const {
    const core::SubscriptionSettings& settings = subscription_->settings();
    const core::Definition& definition = subscription_->definition();
    const auto mayName = [this](const std::string& topic) {
        return !topic.empty() && manager_.topics().find(topic) != nullptr &&
               manager_.authorizer().allowsTopic(principal_, core::Right::Display, topic);
    };
    const std::string_view topic = settings.topic;
    if (!definition.is(Attr::WSCHEMA, "CHAR") && topic.find('*') != std::string_view::npos) {
        return "Here * is no wildcard: use # or +.";
    }
    if (const std::string given(definition.text(Attr::TOPICSTR)); given != topic && mayName(given)) {
        return fmt::format("The topic {} is in use without the anchor {}: give both ends the same BROKERPUBQ.",
                           api::quote(given), definition.text(Attr::TOPICOBJ));
    }
    if (const std::string similar = resemblingTopic(manager_.topics().root(), settings.pattern.stem());
        mayName(similar)) {
        return fmt::format("There is a similar topic, {}: letter case and spelling count.", api::quote(similar));
    }
    return "Check that a publisher runs, and give its topic to orchard explain --topic.";
}

std::optional<Finding> SubscriptionDiagnosis::examinePublications() const {
    const core::SubscriptionSettings& settings = subscription_->settings();
    const core::SubscriptionStatus& status = subscription_->status;
    const auto pub = core::TopicTree::resolve(manager_.topics().nearest(settings.stem()), Attr::PUB);
    if (!manager_.objects().settings().publishSubscribe) {
        return Finding{"PUBDISABLED", "Nobody can publish, because the queue manager has PSMODE(DISABLED).",
                       "Run ALTER QMGR PSMODE(ENABLED)."};
    }
    if (pub.value == "DISABLED" && !core::isWithin(settings.topic, core::adminTopicRoot)) {
        return Finding{
            "PUBDISABLED",
            fmt::format("Publishers are refused, because the topic object {} has PUB(DISABLED).", pub.source),
            fmt::format("Run ALTER TOPIC('{}') PUB(ENABLED).", pub.source)};
    }
    if (status.multicast != nullptr && !status.multicast->zones.empty()) {
        return Finding{"MULTICAST", "It receives by multicast, which does not pass through the queue manager.",
                       "DISPLAY TPSTATUS with TYPE(SUB) shows what it has lost."};
    }
    if (settings.onRequestOnly) {
        return Finding{"ONREQUEST", "It gets only retained publications, and only when it requests them.",
                       "Call requestPublications(), or subscribe without publicationsOnRequest."};
    }
    if (const std::string_view selector = subscription_->definition().text(Attr::SELECTOR);
        subscription_->wasPassedOver() && !selector.empty()) {
        return Finding{"SELECTOR",
                       fmt::format("The latest publications on its topic do not match its selector, {}.", selector),
                       "If they should, compare the names, letter case and types of their properties."};
    }
    if (subscription_->wasPassedOver() && !settings.excludedOrigin.empty()) {
        return Finding{"NOLOCAL", "It has noLocal, and the latest publications on its topic were its own client's.",
                       "If it should get them, subscribe without noLocal."};
    }
    if (subscription_->wasPassedOver() && status.missed == 0) {
        return Finding{"PASSEDOVER",
                       "The latest publications on its topic were rolled back or refused, or went to a subscription "
                       "with another SUBLEVEL or of the same group.",
                       "Look at the publisher's errors, and give its topic to orchard explain --topic."};
    }
    if (status.messages == 0 && status.missed == 0) {
        return Finding{
            "NOPUBLICATION",
            fmt::format("Nothing has been published on {} since the subscription was made, or since the queue "
                        "manager started.",
                        api::quote(settings.topic)),
            hintAtTopic()};
    }
    return std::nullopt;
}

std::vector<Finding> SubscriptionDiagnosis::findings() const {
    const core::SubscriptionSettings& settings = subscription_->settings();
    core::Queue* own = queue();
    if (own == nullptr) {
        return {{"NOQUEUE", fmt::format("Its queue {} does not exist, or no route leads there.", settings.queue),
                 "Define that queue, or change the subscription's DEST."}};
    }
    Findings findings;
    if (!own->settings().canGet) {
        findings.push_back({"GETDISABLED",
                            fmt::format("Its queue {} has GET(DISABLED), so no consumer can read it.", own->name()),
                            fmt::format("Run ALTER QLOCAL('{}') GET(ENABLED).", own->name())});
    }
    if (subscription_->remote) {
        findings.push_back({"REMOTE",
                            fmt::format("Its publications go to another queue manager, through the transmission queue "
                                        "{}, which holds {}.",
                                        own->name(), counted(own->status().depth, "message")),
                            "DISPLAY CHSTATUS(*) shows whether the channel runs."});
    } else {
        examineConsumers(*own, findings);
    }
    if (std::optional<Finding> finding = examineRollout(*subscription_)) {
        findings.push_back(std::move(*finding));
    }
    examineQueue(*own, findings);
    examineLosses(*own, findings);
    if (std::optional<Finding> finding = own->status().depth == 0 ? examinePublications() : std::nullopt) {
        findings.push_back(std::move(*finding));
    }
    if (findings.empty()) {
        const core::SubscriptionStatus& status = subscription_->status;
        findings.push_back(
            {"OK",
             status.messages == 0
                 ? "Nothing is wrong: its consumers are at work."
                 : fmt::format("Nothing is wrong: its consumers keep up, and the latest of {} came {} ago.",
                               counted(status.messages, "publication"),
                               lengthOf(manager_.env().wallNow() - status.lastMessageAt)),
             {}});
    }
    return findings;
}

} // namespace orchard::admin
