#include "record_socket.hpp"

#include <cerrno>
#include <utility>

#include <sys/socket.h>

namespace orchard::net {
namespace {

bool mustRetry(ssize_t count) {
    return count < 0 && (errno == EAGAIN || errno == EINTR);
}

ssize_t notNow() {
    errno = EAGAIN;
    return -1;
}

RecordSocket& socketOf(BIO* bio) {
    return *static_cast<RecordSocket*>(BIO_get_data(bio));
}

int reportTo(BIO* bio, int direction, ssize_t count) {
    BIO_clear_retry_flags(bio);
    if (mustRetry(count)) {
        BIO_set_flags(bio, direction | BIO_FLAGS_SHOULD_RETRY);
    }
    return static_cast<int>(count);
}

} // namespace

BIO* RecordSocket::makeBio() {
    static const BIO_METHOD* const method = [] {
        BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "orchard socket");
        BIO_meth_set_read(made, [](BIO* bio, char* into, int size) {
            return reportTo(bio, BIO_FLAGS_READ, socketOf(bio).receive({into, static_cast<std::size_t>(size)}));
        });
        BIO_meth_set_write(made, [](BIO* bio, const char* bytes, int size) {
            return reportTo(bio, BIO_FLAGS_WRITE, socketOf(bio).send({bytes, static_cast<std::size_t>(size)}));
        });
        BIO_meth_set_ctrl(made, [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
        return made;
    }();
    BIO* bio = BIO_new(method);
    if (bio != nullptr) {
        BIO_set_data(bio, this);
        BIO_set_init(bio, 1);
    }
    return bio;
}

void RecordSocket::gather(std::size_t expectedBytes) {
    gathered_.reserve(expectedBytes);
    isGathering_ = true;
}

bool RecordSocket::flush(bool moreFollows) {
    const ssize_t count =
        ::send(descriptor_, gathered_.data(), gathered_.size(), MSG_NOSIGNAL | (moreFollows ? MSG_MORE : 0));
    if (count < 0) {
        return mustRetry(count);
    }
    gathered_.erase(0, static_cast<std::size_t>(count));
    if (gathered_.empty()) {
        gathered_.shrink_to_fit(); // An idle socket holds no buffer.
    }
    return true;
}

ssize_t RecordSocket::receive(std::span<char> into) {
    if (!ahead_) {
        return ::recv(descriptor_, into.data(), into.size(), 0);
    }
    if (const std::span<char> room = std::exchange(ahead_->room, {}); !room.empty()) {
        const ssize_t count = ::recv(descriptor_, room.data(), room.size(), 0);
        if (count <= 0) {
            return count;
        }
        ahead_->received = {room.data(), static_cast<std::size_t>(count)};
    }
    const std::size_t count = ahead_->received.copy(into.data(), into.size());
    ahead_->received.remove_prefix(count);
    return count > 0 ? static_cast<ssize_t>(count) : notNow();
}

ssize_t RecordSocket::send(std::string_view bytes) {
    if (isGathering_) {
        gathered_ += bytes;
        return static_cast<ssize_t>(bytes.size());
    }
    // An alert must not pass the records that wait.
    return gathered_.empty() ? ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) : notNow();
}

} // namespace orchard::net
