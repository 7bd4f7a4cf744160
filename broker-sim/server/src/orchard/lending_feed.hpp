#pragma once

#include "clients/conversation.hpp"
#include "wire/extension.hpp"

namespace orchard::server {

/// Sends a queue's messages to a consumer of Orchard's client: one for each request, or a stream within its window.
class LendingFeed final : public core::Consumer::Feed {
public:
    /// `terms` has read ahead settled.
    LendingFeed(Conversation& conversation, core::Handle& handle, const wire::extension::Consume& terms);

    /// Takes wire::getOption bits.
    void request(std::int32_t options);
    void take(const wire::extension::Progress& progress);
    /// The client has answered Reclaim.
    void takeBack(std::uint32_t keptIndex);
    void withdraw();
    State state() const override { return {requested_, streams_, Listener::Unknown}; }
    bool takesFrames() const override;
    std::size_t window() const override;
    bool hasRoom() override;
    bool serveOne() override;
    /// Serves the queue. A consumer with no message skips the wait for a buffer turn, or it would report an empty
    /// queue. `batch` and the result are as in wire::extension::Fence.
    bool serveNow(std::size_t batch);

private:
    void lend(core::Consumer::Position position);
    /// False if the next message is in no frame, or must be unpacked.
    bool lendFramed();
    void watch();
    void reclaimIfSlow();

    Conversation& conversation_;
    core::Handle& handle_;
    bool streams_;
    std::size_t windowMessages_;
    std::size_t windowBytes_;
    /// How long its application takes for a message; 0 until it has said.
    std::int64_t microsecondsEach_ = 0;
    /// While messages are read ahead, it looks now and then whether those up to `watchedIndex_` have been seen.
    core::Alarm watching_;
    std::optional<std::uint32_t> watchedIndex_;
    bool isReclaiming_ = false;
    bool isFencing_ = false;
    /// These two are for serveNow().
    std::size_t batch_ = 0;
    bool hasFoundNone_ = false;
    bool requested_ = false;
    std::int32_t options_ = 0;
};

/// Sends one of the private verbs that answer no call.
template <class Notice>
void notify(Conversation& conversation, const Notice& notice, std::int32_t handle = 0) {
    wire::SegmentWriter writer = conversation.sendNotice(handle);
    wire::extension::write(writer, notice);
    writer.finish();
}

} // namespace orchard::server
