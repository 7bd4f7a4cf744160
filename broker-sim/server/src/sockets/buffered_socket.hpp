#pragma once

#include "runtime/event_loop.hpp"
#include "wire/trace.hpp"

namespace orchard::server {

/// A socket in the event loop, with the output that it has not yet taken.
class BufferedSocket {
public:
    /// `trace` may be null.
    BufferedSocket(EventLoop& loop, EventLoop::Watcher& watcher, wire::Trace* trace = nullptr)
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
    bool canGather(std::size_t length) const;
    /// Adds bytes to the output without a copy. What the next write() cannot send is copied then.
    void gather(std::string_view bytes, std::shared_ptr<const void> owner);
    std::size_t unsent() const { return output_.size() - sent_ + gatheredBytes_; }
    /// These two are totals of what the socket has taken.
    std::uint64_t writes() const { return writes_; }
    std::uint64_t bytesWritten() const { return bytesWritten_; }
    /// Writes as much as the socket takes. An emptied buffer is freed if it is far larger than the socket's `share`.
    void write(std::size_t share);
    /// Asks the event loop to report input if `reading`, and room for output if any is unsent.
    void watch(bool reading);

private:
    /// Bytes that belong in `output_` at this offset.
    struct Gathered {
        std::size_t at;
        std::string_view bytes;
        std::shared_ptr<const void> owner;
    };

    void writeGathered();

    EventLoop& loop_;
    EventLoop::Watcher& watcher_;
    wire::Trace* trace_;
    std::optional<net::Stream> stream_;
    std::string output_;
    std::size_t sent_ = 0;
    std::vector<Gathered> gathered_;
    std::size_t gatheredBytes_ = 0;
    std::uint64_t writes_ = 0;
    std::uint64_t bytesWritten_ = 0;
    /// Output is dropped from then on. Reading goes on, because what the peer sent before it left still counts.
    bool hasWriteFailed_ = false;
    bool watchesInput_ = true;
    bool watchesOutput_ = false;
};

} // namespace orchard::server
