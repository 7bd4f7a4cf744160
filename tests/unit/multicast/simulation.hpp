#pragma once

#include <multicast/sink.hpp>
#include <multicast/source.hpp>

#include <list>

namespace orchard::multicast {

/// One source and its sinks, on a network that loses and reorders by a seed, under a clock of its own.
class Simulation {
public:
    static constexpr std::uint64_t origin = 100;

    struct Node final : Sink::Owner {
        Node(Simulation& itsWorld, const SinkSettings& settings) : world(itsWorld), sink(settings, *this) {}

        void send(ReturnAddress, const Datagram& datagram) override {
            const auto* status = std::get_if<Status>(&datagram);
            requests += status != nullptr && status->missing != Status().missing ? 1 : 0;
            if (!isCutOff && !isMute) {
                world.post(nullptr, datagram);
            }
        }
        bool deliver(std::string batch, Time) override {
            Unpacker unpacker;
            for (unpacker.open(batch); unpacker.next();) {
                bodies.emplace_back(unpacker.data());
            }
            return true;
        }
        void lose(std::uint64_t messages) override { lost += messages; }

        Simulation& world;
        Sink sink;
        bool isCutOff = false;
        /// It hears, and is not heard.
        bool isMute = false;
        std::vector<std::string> bodies;
        std::uint64_t lost = 0;
        int requests = 0;
    };

    explicit Simulation(SourceSettings settings, unsigned seed = 1) : random_(seed) {
        settings.origin = origin;
        source.emplace(settings, [this](const Datagram& datagram) { return broadcast(datagram); }, now);
    }

    /// An `early` one has subscribed before the stream began.
    Node& subscribe(bool early, SinkSettings settings = {}) {
        settings.listener = nodes.size() + 1;
        settings.grant = early ? origin - 1 : origin + 1;
        settings.subscribedAt = now;
        settings.seed = std::uniform_int_distribution<std::uint64_t>()(random_);
        if (source) {
            source->expect(settings.listener);
        }
        return nodes.emplace_back(*this, settings);
    }

    /// Waits for room as a sender would. False if none comes.
    bool publish(const std::vector<std::string>& bodies) {
        for (const std::string& body : bodies) {
            if (!runUntil([this] { return source->hasRoom(); })) {
                return false;
            }
            source->add({descriptor_, "t", {}, {}, body}, now);
            source->advance(now);
        }
        return true;
    }

    bool finish() {
        source->close();
        return runUntil([this] { return source->isFinished(now); });
    }

    void run(Duration time) {
        end_ = now + time;
        runUntil([this] { return now >= end_; });
        end_ = never;
    }

    /// Time moves only to where an engine or the network has asked for it, so a forgotten deadline shows as a stall.
    bool runUntil(const std::function<bool()>& done) {
        const Time limit = now + std::chrono::minutes(2);
        while (!done()) {
            for (; !travelling_.empty() && travelling_.begin()->first <= now; travelling_.erase(travelling_.begin())) {
                const auto& [to, bytes] = travelling_.begin()->second;
                if (to != nullptr) {
                    to->sink.receive({}, 0, parse(bytes).value(), now);
                } else if (source) {
                    source->receive(parse(bytes).value(), now);
                }
            }
            Time due = std::min(end_, source ? source->advance(now) : never);
            for (Node& node : nodes) {
                due = std::min(due, node.sink.advance(now));
            }
            due = std::min(due, travelling_.empty() ? never : travelling_.begin()->first);
            if (due > limit) {
                return done();
            }
            now = done() ? now : std::max(due, now + Duration(1));
        }
        return true;
    }

    void post(Node* to, const Datagram& datagram) {
        if (std::uniform_real_distribution<>()(random_) >= loss) {
            std::string bytes;
            encode(datagram, bytes);
            const auto delay = std::chrono::microseconds(50 + (reorders ? random_() % 300 : 0));
            travelling_.emplace(now + delay, std::pair(to, std::move(bytes)));
        }
    }

    Time now{std::chrono::hours(1)};
    std::optional<Source> source;
    std::list<Node> nodes;
    /// For each datagram and receiver.
    double loss = 0;
    bool reorders = false;
    /// Sees all that the source sends, and may drop it for everybody.
    std::function<bool(const Datagram&)> passes = [](const Datagram&) { return true; };

private:
    bool broadcast(const Datagram& datagram) {
        if (passes(datagram)) {
            for (Node& node : nodes) {
                if (!node.isCutOff) {
                    post(&node, datagram);
                }
            }
        }
        return true;
    }

    std::minstd_rand random_;
    wire::Descriptor descriptor_;
    Time end_ = never;
    std::multimap<Time, std::pair<Node*, std::string>> travelling_;
};

} // namespace orchard::multicast
