#pragma once

#include "monitor/catalogue.hpp"
#include "runtime/event_loop.hpp"

namespace orchard::server {

/// Publishes below `$SYS/MQ/INFO/QMGR/<name>/Monitor`. Only a topic that has subscribers is measured, and without one
/// no alarm is set.
class SystemTopics {
public:
    SystemTopics(core::QueueManager& manager, EventLoop& loop, const std::string& dataFolder);
    ~SystemTopics() { manager_.onAdminTopicInterest = nullptr; }

private:
    /// A topic with figures.
    struct Feed {
        std::int32_t classNumber = 0;
        std::int32_t typeNumber = 0;
        std::string queueName;
        /// Shows when the queue has been defined again, so that its totals start at 0.
        std::weak_ptr<core::Queue> queue;
        /// As of `readAt`. Empty while there is no such queue.
        monitor::Figures figures;
        core::Millis readAt = 0;
        /// The subscribers that have had a publication. Any others are new, and do not wait out the interval.
        std::size_t served = 0;
    };

    /// Somebody is about to subscribe to this topic, or to look at the tree.
    void noteInterest(std::string_view topic);
    std::optional<Feed> feedFor(std::string_view topic) const;
    /// Returns the figures that the new ones replace.
    monitor::Figures read(Feed& feed);
    void tick();
    void publishFigures(const std::string& topic, Feed& feed);
    void retainMetadata();
    void retainElements(const std::string& topic, std::int32_t classNumber, std::int32_t typeNumber);
    void retainOnce(const std::string& topic, wire::pcf::Group parameters);
    bool isRetained(const std::string& topic);
    void publish(const std::string& topic, wire::pcf::Group parameters, std::int32_t options = 0);

    core::QueueManager& manager_;
    EventLoop& loop_;
    const std::string& dataFolder_;
    /// Ends with a slash.
    std::string root_;
    std::map<std::string, Feed, std::less<>> feeds_;
    core::Millis intervalStart_ = 0;
    std::uint64_t failures_ = 0;
    core::Alarm clock_;
};

} // namespace orchard::server
