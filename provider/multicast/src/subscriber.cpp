#include "multicast/subscriber.hpp"

namespace orchard::multicast {

/// Reads the streams of one zone.
class Subscriber::Reader final : Sink::Owner {
public:
    Reader(Subscriber& subscriber, const Zone& zone, const SinkSettings& settings)
        : subscriber_(subscriber), top_(std::make_shared<std::string>(zone.top)), sealer_(zone.key),
          opener_(zone.key, zone.verifyingKey), sink_(settings, *this) {}

    Sink& sink() { return sink_; }

    bool receive(const Socket::Received& received, Time now) {
        const std::optional<Opener::Opened> opened = opener_.open(received.bytes, received.size);
        if (opened) {
            sink_.receive(opened->sender, received.from, opened->datagram, now);
        }
        return opened.has_value();
    }

    void addTo(Report& report) const {
        const Sink::Totals& totals = sink_.totals();
        report.arrived += totals.arrived;
        report.lost += totals.lost;
        report.repaired += totals.repaired;
        report.rejected += totals.rejected + malformed_;
    }

private:
    void send(ReturnAddress to, const Datagram& datagram) override {
        subscriber_.socket_.answer(to, sealer_.seal(datagram));
    }

    bool deliver(std::string batch, Time begunAt) override {
        Terms& terms = subscriber_.terms_;
        try {
            subscriber_.unpacker_.open(batch);
            return !terms.interest.seek(subscriber_.unpacker_, *top_) ||
                   terms.mailbox->put({std::move(batch), top_, begunAt, Clock::now()});
        } catch (const wire::WireError&) {
            ++malformed_;
            return false;
        }
    }

    void lose(std::uint64_t messages) override { subscriber_.terms_.mailbox->lose(messages); }

    Subscriber& subscriber_;
    std::shared_ptr<const std::string> top_;
    Sealer sealer_;
    Opener opener_;
    Sink sink_;
    std::uint64_t malformed_ = 0;
};

Subscriber::Subscriber(const Group& group, const Interface& interface, Terms terms)
    : terms_(std::move(terms)), socket_(Socket::forListening(group, interface)) {}

void Subscriber::setZones(const std::vector<Zone>& zones, std::uint64_t grant, Time grantedAt) {
    const auto state = state_.lock();
    auto former = std::exchange(state->readers, {});
    for (const Zone& zone : zones) {
        const std::uint64_t id = idOfKey(zone.key);
        if (auto kept = former.extract(id)) {
            state->readers.insert(std::move(kept));
        } else {
            state->readers[id] = std::make_shared<Reader>(*this, zone,
                                                          SinkSettings{.listener = terms_.listener,
                                                                       .grant = grant,
                                                                       .subscribedAt = grantedAt,
                                                                       .wantsHistory = zone.givesHistory,
                                                                       .wantsRepairs = terms_.wantsRepairs,
                                                                       .seed = randomNumber()});
        }
        state->readers[id]->sink().setHeartbeat(std::chrono::milliseconds(zone.heartbeatMillis));
    }
    for (const auto& [id, reader] : former) {
        reader->sink().leave();
        reader->addTo(state->counted);
    }
}

void Subscriber::addTo(Report& report) const {
    const auto state = state_.lock();
    for (const auto field : {&Report::arrived, &Report::lost, &Report::repaired, &Report::rejected, &Report::foreign}) {
        report.*field += state->counted.*field;
    }
    for (const auto& [id, reader] : state->readers) {
        reader->addTo(report);
    }
}

void Subscriber::close() {
    setZones({}, 0, {});
    state_.lock()->closed = true;
}

std::optional<Time> Subscriber::serve(bool readable) {
    auto state = state_.lock();
    if (state->closed) {
        return std::nullopt;
    }
    if (readable) {
        socket_.receive([&, now = Clock::now()](const Socket::Received& received) {
            const std::optional<std::uint64_t> key = claimedKey({received.bytes, received.size});
            const auto found = key ? state->readers.find(*key) : state->readers.end();
            if (key && found == state->readers.end()) {
                ++state->counted.foreign;
            } else if (!key || !found->second->receive(received, now)) {
                ++state->counted.rejected;
            }
        });
    }
    const Time now = Clock::now();
    const bool holds = terms_.mailbox->wantsBackPressure(now);
    Time due = holds ? now + std::chrono::milliseconds(2) : never;
    for (const auto& [id, reader] : state->readers) {
        reader->sink().setHolding(holds);
        due = std::min(due, reader->sink().advance(now));
    }
    state.unlock();
    if (terms_.mailbox->takeNews()) {
        terms_.onNews();
    }
    return due;
}

} // namespace orchard::multicast
