#pragma once

#include "multicast/batch.hpp"
#include "multicast/datagram.hpp"
#include "multicast/roster.hpp"

#include <deque>
#include <functional>

namespace orchard::multicast {

struct SourceSettings {
    SenderId id;
    /// The number of its grant.
    std::uint64_t origin = 0;
    /// The most that one datagram can carry.
    std::size_t payloadBytes = 1375;
    std::size_t historyBytes = 0;
    /// 0 for no limit.
    std::uint64_t bytesPerSecond = 0;
    Duration heartbeat = std::chrono::seconds{2};
};

/// The publishing end of a stream: packs, numbers, paces and repairs. It has no socket and no clock.
class Source {
public:
    /// Sends to the group. False if there is no room just now.
    using Send = std::function<bool(const Datagram&)>;

    Source(const SourceSettings& settings, Send send, Time now);

    bool hasRoom() const;
    void add(const Publication& publication, Time now);
    /// Has the subscribers count so many messages as lost.
    void skip(std::uint64_t messages, Time now);
    /// The queue manager reports that a subscriber has come, or gone.
    void expect(std::uint64_t listener);
    void dismiss(std::uint64_t listener) { roster_.dismiss(listener); }
    /// False for what is not meant for this stream.
    bool receive(const Datagram& datagram, Time arrivedAt);

    /// Sends what is due. Call it after any of the above, and at the time that it returns.
    Time advance(Time now);

    /// Sends the rest without lingering, and asks the subscribers to confirm it.
    void close();
    /// Closed, and nobody is left to wait for.
    bool isFinished(Time now) const;
    bool hasUnsent() const { return !waiting_.empty() || packer_.count() > 0; }
    const Roster& roster() const { return roster_; }
    std::uint64_t repairs() const { return repairCount_; }

private:
    struct Batch {
        std::string bytes;
        std::uint64_t firstMessage;
        std::uint32_t messages;
        Time begunAt;
    };
    struct Kept {
        /// Without its payload.
        Data data;
        std::string payload;
        Time begunAt;
        /// `never` while a repair is waiting its turn.
        Time repairableAt{};
    };

    void endBatch();
    Place nextPlace() const;
    std::uint64_t oldest() const { return next_ - history_.size(); }
    void mark(Place place, Time now);
    Place placeAt(Time time) const;
    void welcome(const Join& join, Time arrivedAt);
    void queueRepairs(const Status& status, Time now);
    bool fitsWindow(std::size_t bytes) const;
    bool sendPaced(Data data, Time begunAt, Time now);
    void sendRepairs(Time now);
    void sendNew(Time now);
    void keep(const Data& data, Time now);
    Time sendHeartbeat(Time now);

    SourceSettings settings_;
    Send send_;
    std::size_t windowBytes_;
    Time startedAt_;
    Roster roster_;
    bool closing_ = false;

    Packer packer_;
    Time packingSince_{};
    std::uint64_t messages_ = 0;
    std::deque<Batch> waiting_;
    std::size_t waitingBytes_ = 0;
    /// How much of the first waiting batch has been sent.
    std::size_t sentOfBatch_ = 0;

    std::uint64_t next_ = 1;
    /// How many bytes went before each of the latest datagrams, by its number modulo the size.
    std::array<std::uint64_t, window> offsets_{};
    std::uint64_t bytesSent_ = 0;
    std::deque<Kept> history_;
    std::size_t historyBytes_ = 0;
    std::deque<std::uint64_t> repairs_;
    std::uint64_t repairCount_ = 0;
    /// Where the stream was at some recent times.
    std::deque<std::pair<Time, Place>> marks_;

    Time sendableAt_{};
    Time lastData_{};
    Time lastSent_{};
    /// The time from the last datagram to the next heartbeat.
    Duration pause_{};
    Time polledAt_{};
    std::uint64_t polledSequence_ = 0;
    std::uint64_t polledBytes_ = 0;
};

} // namespace orchard::multicast
