#pragma once

#include <openssl/bio.h>

#include <optional>
#include <span>
#include <string>

namespace orchard::net {

/// The socket beneath a TLS session, which it does not own. OpenSSL's own would raise SIGPIPE, and would make one
/// system call to send each record and two to receive it.
class RecordSocket {
public:
    explicit RecordSocket(int descriptor) : descriptor_(descriptor) {}

    int descriptor() const { return descriptor_; }
    /// The caller owns it, and it points to this object. Null if memory has run out.
    BIO* makeBio();

    /// Until stopReadingAhead(), what OpenSSL reads comes from a single call that fills `room`. It must read all of it.
    void readAheadInto(std::span<char> room) { ahead_ = Ahead{room}; }
    void stopReadingAhead() { ahead_.reset(); }

    /// Until stopGathering(), what OpenSSL writes is kept for flush().
    void gather(std::size_t expectedBytes);
    void stopGathering() { isGathering_ = false; }
    /// Sends as much as the socket takes. False if it failed, with the cause in errno.
    bool flush(bool moreFollows);
    std::size_t unsent() const { return gathered_.size(); }

private:
    struct Ahead {
        /// Empty once it has been read into.
        std::span<char> room;
        std::string_view received;
    };

    /// These return what recv() and send() would.
    ssize_t receive(std::span<char> into);
    ssize_t send(std::string_view bytes);

    int descriptor_;
    std::optional<Ahead> ahead_;
    std::string gathered_;
    bool isGathering_ = false;
};

} // namespace orchard::net
