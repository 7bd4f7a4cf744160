#include "multicast/bridges.hpp"

#include "core/base/limits.hpp"
#include "engine.hpp"

#include <api/quiet_thread.hpp>
#include <multicast/publisher.hpp>
#include <multicast/shaper.hpp>

namespace orchard::server {
namespace {

constexpr core::Millis retryPause = 1000;
constexpr std::chrono::seconds longestClose{2};

std::shared_ptr<core::Queue> makeQueue(core::QueueManager& manager) {
    const core::Definition model{core::ObjectKind::ModelQueue,
                                 {},
                                 {{Attr::DESCR, "Holds publications for the multicast bridge"},
                                  {Attr::MAXDEPTH, "100000"},
                                  {Attr::MAXMSGL, std::to_string(core::limits::messageLength)},
                                  {Attr::MSGDLVSQ, "FIFO"}},
                                 {.isManaged = true}};
    return manager.queues().createDynamic(model, "SYSTEM.MULTICAST.BRIDGE.*", true);
}

} // namespace

/// The bridge of one zone.
class Bridges::ZoneBridge {
public:
    ZoneBridge(Bridges& bridges, const Zone& zone)
        : bridges_(bridges), engine_(bridges.engine_), zone_(zone), shaper_(zone), queue_(makeQueue(engine_.manager())),
          work_(engine_.env()), consumer_(*queue_, work_) {
        consumer_.setFeed(std::make_unique<Feed>(*this));
    }

    const std::shared_ptr<core::Queue>& queue() const { return queue_; }
    multicast::Publisher* publisher() const { return publisher_.get(); }

    void follow(const Zone& zone) {
        if (zone != zone_ && !awaitsLookUp(zone)) {
            endStream(0);
            zone_ = zone;
            shaper_ = multicast::Shaper(zone);
            awaitsRetry_ = false;
            queue_->wakeConsumers();
        }
    }

    /// `dropped` publications will never be sent. The result is null if there was no stream.
    std::shared_ptr<multicast::Publisher> endStream(std::size_t dropped) {
        if (publisher_) {
            publisher_->skip(dropped);
            publisher_->close();
        }
        return std::exchange(publisher_, nullptr);
    }

    void noteMissed(const std::string& why) {
        if (publisher_) {
            publisher_->skip(1);
        } else {
            ++missedWithoutStream_;
        }
        if (std::has_single_bit(++missed_)) {
            log(core::Severity::Warning, fmt::format("{}; missed so far: {}", why, missed_));
        }
    }

private:
    struct Feed final : core::Consumer::Feed {
        explicit Feed(ZoneBridge& itsBridge) : bridge(itsBridge) {}
        bool serveOne() override { return bridge.serveOne(); }
        ZoneBridge& bridge;
    };

    void log(core::Severity severity, const std::string& text) const {
        engine_.log(severity, fmt::format("the multicast bridge of topic '{}': {}", zone_.top, text));
    }

    std::function<void()> waker() const {
        return [queue = std::weak_ptr(queue_)] {
            if (const auto alive = queue.lock()) {
                alive->wakeConsumers();
            }
        };
    }

    void beginStream() {
        const auto interface = zone_.interface.empty() ? multicast::Interface::toward(multicast::Group::of(zone_))
                                                       : multicast::Interface::named(zone_.interface);
        publisher_ =
            std::make_shared<multicast::Publisher>(zone_, interface, bridges_.zones_.nextGrantNumber(), bridges_.pump(),
                                                   [&loop = engine_.loop(), wake = waker()] { loop.post(wake); });
        for (const std::uint64_t listener : bridges_.listeners_(zone_.top)) {
            publisher_->noteListener(listener, true);
        }
        publisher_->skip(std::exchange(missedWithoutStream_, 0));
        bridges_.pump().add(publisher_);
    }

    bool serveOne() {
        if (awaitsRetry_ || awaitsLookUp(zone_) || (publisher_ && !publisher_->hasRoom())) {
            return false;
        }
        try {
            const std::optional<core::Consumer::Position> position = consumer_.next(core::Consumer::Reads::Background);
            if (!position || awaitsSync(*(*position)->second.message) || !consumer_.seeker().pageIn(*position)) {
                return false;
            }
            if (!publisher_) {
                beginStream();
            }
            publish(*position);
            consumer_.takeForGood(*position);
            fault_.clear();
            return true;
        } catch (const net::NetworkError& error) {
            retryLater(error.what());
        } catch (const core::Refusal& refusal) {
            retryLater(refusal.what());
        }
        return false;
    }

    bool awaitsSync(const core::Message& message) {
        if (engine_.journal().isSynced(message.batch)) {
            return false;
        }
        if (std::exchange(awaitedBatch_, message.batch) != message.batch) {
            engine_.whenSynced(waker());
        }
        return true;
    }

    void publish(core::Consumer::Position position) {
        const core::Entry& entry = position->second;
        const core::Content content = queue_->content(position);
        const wire::Descriptor descriptor = core::descriptorOf(entry, content, engine_.env().now());
        const std::string_view data = content.data();
        std::size_t headerSize = 0;
        try {
            headerSize = data.size() - wire::takeApart(descriptor, data).body.size();
        } catch (const wire::WireError&) {
            // Subscribers get a malformed header as it was put.
        }
        const multicast::Publication asPut{descriptor, content.topic(),
                                           entry.envelope ? std::string_view(entry.envelope->userData) : "",
                                           data.substr(0, headerSize), data.substr(headerSize)};
        try {
            publisher_->publish(shaper_.shape(asPut));
        } catch (const wire::WireError& error) {
            noteMissed(std::string("a publication cannot take the form that the COMMINFO object asks for: ") +
                       error.what());
        }
    }

    void retryLater(const std::string& why) {
        if (std::exchange(fault_, why) != why) {
            log(core::Severity::Error, fmt::format("{}; publications wait on {}", why, queue_->name()));
        }
        awaitsRetry_ = true;
        retry_.set(engine_.loop().now() + retryPause);
    }

    Bridges& bridges_;
    Engine& engine_;
    Zone zone_;
    multicast::Shaper shaper_;
    std::shared_ptr<core::Queue> queue_;
    core::UnitOfWork work_;
    core::Consumer consumer_;
    std::shared_ptr<multicast::Publisher> publisher_;
    core::BatchNumber awaitedBatch_ = 0;
    std::uint64_t missed_ = 0;
    /// The next stream tells the subscribers of these.
    std::uint64_t missedWithoutStream_ = 0;
    std::string fault_;
    bool awaitsRetry_ = false;
    core::Alarm retry_{engine_.loop().alarms(), [this] {
                           awaitsRetry_ = false;
                           queue_->wakeConsumers();
                       }};
};

Bridges::Bridges(Engine& engine, Zones& zones, Listeners listeners)
    : engine_(engine), zones_(zones), listeners_(std::move(listeners)) {
    engine_.manager().router().setBridge(this);
}

Bridges::~Bridges() {
    engine_.manager().router().setBridge(nullptr);
    std::vector<std::shared_ptr<multicast::Publisher>> closing;
    for (const auto& [top, bridge] : byZone_) {
        const core::QueueStatus& status = bridge->queue()->status();
        closing.push_back(bridge->endStream(status.depth - status.uncommittedPuts));
    }
    std::erase(closing, nullptr);
    const multicast::Time deadline = multicast::Clock::now() + longestClose;
    for (const auto& publisher : closing) {
        publisher->awaitEnd(deadline);
    }
}

multicast::Pump& Bridges::pump() {
    if (!pump_) {
        pump_ = std::make_unique<multicast::Pump>(api::startQuietThread);
    }
    return *pump_;
}

std::shared_ptr<core::Queue> Bridges::queueFor(std::string_view zone) {
    const Zones::Known* known = zones_.findUsable(zone);
    if (known == nullptr || !known->isBridged) {
        return nullptr;
    }
    auto found = byZone_.find(zone);
    if (found == byZone_.end()) {
        found = byZone_.emplace(zone, std::make_unique<ZoneBridge>(*this, known->forPublishers)).first;
    }
    return found->second->queue();
}

void Bridges::noteMissed(std::string_view zone, const std::string& why) {
    byZone_.find(zone)->second->noteMissed(why);
}

void Bridges::notePresence(const wire::extension::SubscriberPresence& presence) {
    if (const auto found = byZone_.find(presence.top);
        found != byZone_.end() && found->second->publisher() != nullptr) {
        found->second->publisher()->noteListener(presence.listener, presence.isPresent);
    }
}

void Bridges::follow() {
    for (auto each = byZone_.begin(); each != byZone_.end();) {
        const auto& [top, bridge] = *each;
        const bool isZone = core::zoneOf(engine_.manager().topics().nearest(top)) == top;
        if (const Zones::Known* known = isZone ? zones_.findUsable(top) : nullptr;
            known != nullptr && known->isBridged) {
            bridge->follow(known->forPublishers);
            ++each;
        } else {
            const std::shared_ptr<core::Queue> queue = bridge->queue();
            bridge->endStream(queue->status().depth);
            each = byZone_.erase(each);
            engine_.manager().queues().discard(*queue);
        }
    }
}

} // namespace orchard::server
