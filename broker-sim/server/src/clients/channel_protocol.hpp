#pragma once

#include "clients/handshake.hpp"
#include "core/sessions/session.hpp"
#include "wire/trace.hpp"

#include <set>
#include <variant>

namespace orchard::server {

/// The queue manager's end of a client channel: the handshake, heartbeats, and which conversations are open.
/// It has no socket or clock. Its host feeds it bytes and the time, and gets back bytes and the conversations'
/// segments.
class ChannelProtocol {
public:
    class Host {
    public:
        virtual ~Host() = default;
        /// Where to append the bytes for the client.
        virtual std::string& output() = 0;
        /// The settings of the channel that the applicant has named, or why it may not use that.
        virtual std::variant<ChannelSettings, wire::Status> admit() = 0;
        /// The peer is a queue manager, which speaks another protocol. This one has ended.
        virtual void handOver(const wire::InitialData& offer) = 0;
        virtual void openConversation(std::uint32_t number) = 0;
        virtual void closeConversation(std::uint32_t number) = 0;
        /// Takes a segment of an open conversation. Throws wire::WireError.
        virtual void handle(const wire::Segment& segment) = 0;
        /// Called once. `fault` is empty unless the client was lost or broke the protocol.
        virtual void onEnd(const std::string& fault) = 0;
    };

    /// `trace` may be null.
    ChannelProtocol(Host& host, Applicant& applicant, core::Millis now, const wire::Trace* trace = nullptr,
                    bool isStandard = false);

    const ChannelTerms& terms() const { return handshake_.terms(); }
    /// Empty while the channel runs.
    std::optional<core::Ending> ending() const { return ending_; }

    /// Bytes are read into its space(), and then announced with received().
    wire::SegmentReader& input() { return reader_; }
    void received(std::size_t count, core::Millis now);
    /// Handles one segment. False if no whole one is waiting, or if the channel has ended.
    bool handleNext();
    /// Handles a call that the host has put together, after it was given its tail.
    void handleWhole(const wire::Segment& segment);
    /// Sends a heartbeat or ends the channel, if that is due, and returns when to call it again. While the host has
    /// paused its reading, silence is not the client's fault.
    std::optional<core::Millis> keepTime(core::Millis now, bool isPaused);

    /// Asks for a heartbeat now. False on a channel whose client answers none.
    bool ping();

    /// An MQCONN has been accepted. That changes what is due, so keepTime() must follow.
    void noteConnected();
    /// An MQCONN has been refused. One socket gets only a few tries.
    void noteRefused();
    /// Tells the client why, and ends.
    void close(const wire::Status& status, const std::string& fault = {});
    void end(core::Ending ending, const std::string& fault = {});

private:
    void handle(const wire::Segment& segment);
    void takeOffer(const wire::Segment& segment);
    void takeSocketAction(const wire::Segment& segment);
    void open(std::uint32_t conversation);
    void sendHeartbeat(std::uint8_t flags);
    wire::HeaderKind controlKind() const;

    Host& host_;
    const wire::Trace* trace_;
    Handshake handshake_;
    wire::SegmentReader reader_;
    std::set<std::uint32_t> conversations_;
    core::Millis connectDeadline_;
    core::Millis lastHeard_;
    /// Heartbeats since then that got no answer.
    int missed_ = 0;
    int refusals_ = 0;
    std::optional<core::Ending> ending_;
};

} // namespace orchard::server
