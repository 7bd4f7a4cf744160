#pragma once

#include "runtime/event_loop.hpp"
#include "sockets/trace.hpp"

namespace orchard::server {

/// A socket in the event loop, with the output that it has not yet taken.
class BufferedSocket {
public:
    /// `trace` may be null.
    BufferedSocket(EventLoop& loop, EventLoop::Watcher& watcher, Trace* trace = nullptr)
        : loop_(loop), watcher_(watcher), trace_(trace) {}
    BufferedSocket(const BufferedSocket&) = delete;
    BufferedSocket& operator=(const BufferedSocket&) = delete;
    ~BufferedSocket() { detach(); }

    /// Until it has a stream, output only waits.
    void attach(net::Stream stream);
    std::optional<net::Stream> detach();
    std::optional<net::Stream>& stream() { return stream_; }

    /// Only to append to.
    std::string& output() { return output_; }
    std::size_t unsent() const { return output_.size() - sent_; }
    /// Writes as much as the socket takes. An emptied buffer is freed if it is far larger than the socket's `share`.
    void write(std::size_t share);
    /// Asks the event loop to report input if `reading`, and room for output if any is unsent.
    void watch(bool reading);

private:
    EventLoop& loop_;
    EventLoop::Watcher& watcher_;
    Trace* trace_;
    std::optional<net::Stream> stream_;
    std::string output_;
    std::size_t sent_ = 0;
    /// Output is dropped from then on. Reading goes on, because what the peer sent before it left still counts.
    bool hasWriteFailed_ = false;
    bool watchesInput_ = true;
    bool watchesOutput_ = false;
};

} // namespace orchard::server
