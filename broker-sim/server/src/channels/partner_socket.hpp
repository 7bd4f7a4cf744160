#pragma once

#include "network/carrier.hpp"
#include "sockets/buffer_budget.hpp"
#include "sockets/buffered_socket.hpp"

#include <wire/segment_reader.hpp>

namespace orchard::server {

class Engine;

/// The socket of one connection between queue managers.
class PartnerSocket final : public network::Connection, EventLoop::Watcher {
public:
    explicit PartnerSocket(Engine& engine);

    void attach(net::Stream stream) { socket_.attach(std::move(stream)); }
    void lose(const std::string& cause);
    void flush();
    bool isOver() const { return isOver_; }
    void whenSilent(std::function<void()> action) { onSilence_ = std::move(action); }

    void setListener(Listener& listener) override { listener_ = &listener; }
    std::optional<wire::Segment> next() override { return reader_.next(); }
    void send(std::string_view bytes) override;
    void setReading(bool reading) override { isReading_ = reading; }
    bool maySend(std::size_t waiting, std::size_t size) override;
    bool mayReceive(std::size_t size) override;
    void endReceiving() override { buffers_.endInput(); }
    void noteSilence() override { onSilence_(); }
    void close() override;

private:
    void onReady(bool readable, bool writable) override;
    void offerRoom();

    Engine& engine_;
    BufferedSocket socket_;
    /// Null once it is closed.
    Listener* listener_ = nullptr;
    std::function<void()> onSilence_ = [] {};
    wire::SegmentReader reader_{0};
    core::Alarm lingering_;
    BufferBudget::Account buffers_;
    /// The size of the message that has its turn, until it is given to send().
    std::size_t announced_ = 0;
    bool isReading_ = true;
    bool isOver_ = false;
};

} // namespace orchard::server
