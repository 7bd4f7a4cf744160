#pragma once

#include "network/carrier.hpp"
#include "runtime/event_loop.hpp"
#include "transit_budget.hpp"

#include <wire/segment_reader.hpp>

namespace orchard::server {

class Engine;

/// The socket of one connection between queue managers.
class SocketLine final : public network::Line, EventLoop::Watcher {
public:
    explicit SocketLine(Engine& engine);
    ~SocketLine() override;

    void attach(net::Stream stream);
    void lose(const std::string& cause);
    void flush();
    bool isOver() const { return isOver_; }

    void setListener(Listener& listener) override { listener_ = &listener; }
    std::optional<wire::Segment> next() override { return reader_.next(); }
    void send(std::string_view bytes) override;
    void setReading(bool reading) override { isReading_ = reading; }
    bool maySend(std::size_t waiting, std::size_t size) override;
    bool mayReceive(std::size_t size) override;
    void endReceiving() override { inputTurn_.end(); }
    void close() override;

private:
    void onReady(bool readable, bool writable) override;
    void write();
    void offerRoom();

    Engine& engine_;
    EventLoop& loop_;
    std::optional<net::Stream> stream_;
    /// Null once it is closed.
    Listener* listener_ = nullptr;
    wire::SegmentReader reader_{0};
    std::string output_;
    std::size_t sent_ = 0;
    core::Alarm lingering_;
    core::MemoryShare memory_;
    TransitBudget::Turn inputTurn_;
    TransitBudget::Turn outputTurn_;
    /// The size of the message that has its turn, until it is given to send().
    std::size_t announced_ = 0;
    bool isReading_ = true;
    /// A write has failed. What the other end sent before it went still counts.
    bool isDeaf_ = false;
    bool watchesInput_ = true;
    bool watchesOutput_ = false;
    bool isOver_ = false;
};

} // namespace orchard::server
