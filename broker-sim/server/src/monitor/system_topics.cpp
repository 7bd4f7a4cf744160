#include "monitor/system_topics.hpp"

#include <bit>

namespace orchard::server {
namespace {

namespace pcf = wire::pcf;
using monitor::Figure;
using std::string;

/// MONINT is in seconds, so looking this often follows a change of it.
constexpr core::Millis tickTime = 1000;
constexpr std::int32_t queueObject = 1;
/// An hour, in tenths of a second, so that a queue that nobody reads stops growing.
constexpr std::int32_t lifeOfFigures = 36'000;

std::span<const monitor::Class> classes() {
    static const std::array all{monitor::processorClass, monitor::diskClass, monitor::callClass, monitor::queueClass};
    return all;
}

const monitor::Class& classAt(std::int32_t number) {
    return classes()[static_cast<std::size_t>(number)];
}

const monitor::Type& typeAt(std::int32_t classNumber, std::int32_t number) {
    return classAt(classNumber).types[static_cast<std::size_t>(number)];
}

/// The place of the item with that name.
template <class Item>
std::optional<std::int32_t> numberOf(std::span<const Item> items, std::string_view name) {
    const auto found = std::ranges::find(items, name, &Item::name);
    return found != items.end() ? std::optional(static_cast<std::int32_t>(found - items.begin())) : std::nullopt;
}

/// The topics at and below the node that have subscribers.
void collectSubscribed(const core::TopicNode& node, std::vector<std::string>& topics) {
    if (!node.exact.empty()) {
        topics.push_back(node.topic());
    }
    for (const auto& [level, child] : node.children) {
        collectSubscribed(*child, topics);
    }
}

/// What is published for the interval between two readings.
std::int64_t valueBetween(const Figure& earlier, const Figure& later) {
    const std::uint64_t rise = later.value - std::min(later.value, earlier.value);
    if (later.kind != Figure::Kind::Ratio) {
        return static_cast<std::int64_t>(later.kind == Figure::Kind::Level ? later.value : rise);
    }
    const std::uint64_t scale = later.unit == pcf::Unit::Percent ? 10'000 : 1;
    return later.per > earlier.per ? static_cast<std::int64_t>(rise * scale / (later.per - earlier.per)) : 0;
}

} // namespace

SystemTopics::SystemTopics(core::QueueManager& manager, EventLoop& loop, const string& dataFolder)
    : manager_(manager), loop_(loop), dataFolder_(dataFolder),
      root_(string(core::adminTopicRoot) + "/INFO/QMGR/" + manager.name() + "/Monitor/"),
      clock_(loop.alarms(), [this] { tick(); }) {
    std::vector<string> recovered;
    if (const core::TopicNode* root = manager_.topics().find(core::adminTopicRoot)) {
        collectSubscribed(*root, recovered);
    }
    for (const string& topic : recovered) {
        noteInterest(topic);
    }
    manager_.onAdminTopicInterest = [this](std::string_view topic) { noteInterest(topic); };
}

void SystemTopics::noteInterest(std::string_view topic) {
    std::optional<Feed> feed = feedFor(topic);
    if (!feed) {
        retainMetadata();
        return;
    }
    if (feeds_.empty()) {
        intervalStart_ = loop_.now();
        clock_.set(intervalStart_ + tickTime);
    }
    // A first subscriber gets nothing that happened before it came.
    const std::size_t subscribers = manager_.topics().reach(topic).exact.size();
    if (const auto known = feeds_.find(topic); known != feeds_.end() && subscribers > 0) {
        known->second.served = std::min(known->second.served, subscribers);
    } else {
        read(*feed);
        feed->served = subscribers;
        feeds_.insert_or_assign(string(topic), std::move(*feed));
    }
}

std::optional<SystemTopics::Feed> SystemTopics::feedFor(std::string_view topic) const {
    if (!topic.starts_with(root_)) {
        return std::nullopt;
    }
    topic.remove_prefix(root_.size());
    const std::size_t first = topic.find('/');
    const std::size_t last = topic.rfind('/');
    const std::optional<std::int32_t> classNumber = numberOf(classes(), topic.substr(0, first));
    if (!classNumber || first == std::string_view::npos || classAt(*classNumber).isOfQueues != (first != last)) {
        return std::nullopt;
    }
    const std::optional<std::int32_t> typeNumber = numberOf(classAt(*classNumber).types, topic.substr(last + 1));
    if (!typeNumber) {
        return std::nullopt;
    }
    Feed feed{*classNumber, *typeNumber};
    if (first != last) {
        // MQ's tools write a slash in a queue's name as an ampersand, which no name has.
        feed.queueName = topic.substr(first + 1, last - first - 1);
        std::ranges::replace(feed.queueName, '&', '/');
    }
    return feed;
}

monitor::Figures SystemTopics::read(Feed& feed) {
    const std::shared_ptr<core::Queue> queue = manager_.queues().find(feed.queueName);
    if (queue != feed.queue.lock()) {
        feed.figures.clear();
        feed.queue = queue;
    }
    feed.readAt = loop_.now();
    if (!queue && classAt(feed.classNumber).isOfQueues) {
        return std::exchange(feed.figures, {});
    }
    return std::exchange(feed.figures,
                         typeAt(feed.classNumber, feed.typeNumber).read({manager_, dataFolder_, queue.get()}));
}

void SystemTopics::tick() {
    const core::Millis interval = manager_.objects().queueManager().number(Attr::MONINT) * 1000;
    const auto subscribersOf = [this](const string& topic) {
        const core::TopicNode* node = manager_.topics().find(topic);
        return node != nullptr ? node->exact.size() : 0;
    };
    const bool intervalEnds = loop_.now() - intervalStart_ >= interval;
    if (intervalEnds) {
        intervalStart_ = loop_.now();
        std::erase_if(feeds_, [&](const auto& item) { return subscribersOf(item.first) == 0; });
    }
    for (auto& [topic, feed] : feeds_) {
        const std::size_t subscribers = subscribersOf(topic);
        if (intervalEnds || (subscribers > feed.served && loop_.now() - feed.readAt >= tickTime)) {
            feed.served = subscribers;
            publishFigures(topic, feed);
        }
    }
    if (!feeds_.empty()) {
        clock_.set(loop_.now() + tickTime - (loop_.now() - intervalStart_) % tickTime);
    }
}

void SystemTopics::publishFigures(const string& topic, Feed& feed) {
    const core::Millis elapsed = loop_.now() - feed.readAt;
    monitor::Figures earlier = read(feed);
    if (feed.figures.empty()) {
        return;
    }
    earlier.resize(feed.figures.size());
    pcf::Group parameters{{pcf::id::monitorClass, feed.classNumber},
                          {pcf::id::monitorType, feed.typeNumber},
                          {pcf::id::monitorInterval, std::int64_t{elapsed * 1000}}};
    if (!feed.queueName.empty()) {
        parameters.push_back({pcf::id::queueName, feed.queueName});
        parameters.push_back({pcf::id::objectType, queueObject});
    }
    for (std::size_t element = 0; element < earlier.size(); ++element) {
        parameters.emplace_back(static_cast<std::int32_t>(element),
                                valueBetween(earlier[element], feed.figures[element]));
    }
    publish(topic, std::move(parameters));
}

void SystemTopics::retainMetadata() {
    const string metadata = root_ + "METADATA/";
    pcf::Group classList;
    for (std::int32_t classNumber = 0; classNumber < std::ssize(classes()); ++classNumber) {
        const monitor::Class& each = classAt(classNumber);
        const string folder = metadata + string(each.name) + '/';
        const std::int32_t flags = each.isOfQueues ? pcf::monitorsObjects : 0;
        classList.push_back(
            {pcf::id::monitorClassGroup, pcf::Group{{pcf::id::monitorClass, classNumber},
                                                    {pcf::id::monitorFlags, flags},
                                                    {pcf::id::monitorClassName, string(each.name)},
                                                    {pcf::id::monitorDescription, string(each.description)},
                                                    {pcf::id::topicString, folder + "TYPES"}}});
        pcf::Group typeList{{pcf::id::monitorClass, classNumber}, {pcf::id::monitorFlags, flags}};
        for (std::int32_t typeNumber = 0; typeNumber < std::ssize(each.types); ++typeNumber) {
            const monitor::Type& type = typeAt(classNumber, typeNumber);
            typeList.push_back(
                {pcf::id::monitorTypeGroup, pcf::Group{{pcf::id::monitorType, typeNumber},
                                                       {pcf::id::monitorTypeName, string(type.name)},
                                                       {pcf::id::monitorDescription, string(type.description)},
                                                       {pcf::id::topicString, folder + string(type.name)}}});
            retainElements(folder + string(type.name), classNumber, typeNumber);
        }
        retainOnce(folder + "TYPES", std::move(typeList));
    }
    retainOnce(metadata + "CLASSES", classList);
    retainOnce(string(pcf::monitorClassesTopic), classList);
}

void SystemTopics::retainElements(const string& topic, std::int32_t classNumber, std::int32_t typeNumber) {
    const monitor::Class& owner = classAt(classNumber);
    const monitor::Type& type = typeAt(classNumber, typeNumber);
    // Any queue gives the same elements, and without this one nothing can be retained.
    const std::shared_ptr<core::Queue> queue = manager_.queues().find(core::retainedQueueName);
    if (isRetained(topic) || !queue) {
        return;
    }
    pcf::Group parameters{
        {pcf::id::monitorClass, classNumber},
        {pcf::id::monitorType, typeNumber},
        {pcf::id::monitorFlags, owner.isOfQueues ? pcf::monitorsObjects : 0},
        {pcf::id::topicString, root_ + string(owner.name) + (owner.isOfQueues ? "/%s/" : "/") + string(type.name)}};
    std::int32_t element = 0;
    for (const Figure& figure : type.read({manager_, dataFolder_, queue.get()})) {
        parameters.push_back(
            {pcf::id::monitorElementGroup, pcf::Group{{pcf::id::monitorElement, element++},
                                                      {pcf::id::monitorUnit, static_cast<std::int32_t>(figure.unit)},
                                                      {pcf::id::monitorDescription, string(figure.description)}}});
    }
    publish(topic, std::move(parameters), wire::putOption::retain);
}

void SystemTopics::retainOnce(const string& topic, pcf::Group parameters) {
    if (!isRetained(topic)) {
        publish(topic, std::move(parameters), wire::putOption::retain);
    }
}

bool SystemTopics::isRetained(const string& topic) {
    return manager_.retained().find(manager_.topics().reach(topic)) != nullptr;
}

void SystemTopics::publish(const string& topic, pcf::Group parameters, std::int32_t options) {
    wire::Descriptor descriptor = core::ownDescriptor(manager_.env(), wire::format::pcf);
    descriptor.expiry = wire::has(options, wire::putOption::retain) ? wire::unlimited : lifeOfFigures;
    parameters.insert(parameters.begin(), {pcf::id::queueManagerName, manager_.name()});
    const string data =
        pcf::encode({.type = pcf::type::statistics, .command = pcf::command::none, .parameters = std::move(parameters)},
                    wire::orderOfEncoding(descriptor.encoding));
    try {
        core::UnitOfWork work(manager_.env());
        manager_.router().publish(work, manager_.topics().reach(topic), topic,
                                  {descriptor, data, options | wire::putOption::scopeQueueManager});
        work.commit();
    } catch (const core::Refusal& refusal) {
        if (std::has_single_bit(++failures_)) {
            manager_.env().warn("nothing is published on '{}': {}; failures so far: {}", topic, refusal.what(),
                                failures_);
        }
    }
}

} // namespace orchard::server
