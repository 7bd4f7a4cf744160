#pragma once

#include "network/carrier.hpp"
#include "runtime/event_loop.hpp"

#include <wire/segment_reader.hpp>

namespace orchard::server {

/// The socket of one connection between queue managers.
class SocketLine final : public network::Line, EventLoop::Watcher {
public:
    explicit SocketLine(EventLoop& loop);
    ~SocketLine() override;

    void attach(net::Stream stream);
    void lose(const std::string& cause);
    void flush();
    bool isOver() const { return isOver_; }

    void setListener(Listener& listener) override { listener_ = &listener; }
    std::optional<wire::Segment> next() override { return reader_.next(); }
    void send(std::string_view bytes) override { output_.append(bytes); }
    void setReading(bool reading) override { isReading_ = reading; }
    void close() override;

private:
    void onReady(bool readable, bool writable) override;
    void write();

    EventLoop& loop_;
    std::optional<net::Stream> stream_;
    /// Null once it is closed.
    Listener* listener_ = nullptr;
    wire::SegmentReader reader_{0};
    std::string output_;
    std::size_t sent_ = 0;
    core::Alarm lingering_;
    bool isReading_ = true;
    /// A write has failed. What the other end sent before it went still counts.
    bool isDeaf_ = false;
    bool watchesInput_ = true;
    bool watchesOutput_ = false;
    bool isOver_ = false;
};

} // namespace orchard::server
