#include "streams.hpp"

#include <algorithm>
#include <chrono>
#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <system_error>
#include <unistd.h>
#include <utility>

namespace orchard::cli {
namespace {

constexpr const char* standardInput = "standard input";
constexpr const char* writeFailure = "cannot write to standard output";

/// After a failed read or write. The parent may have left the stream non-blocking.
void waitOrThrow(int descriptor, short event, const std::string& what) {
    if (errno != EINTR && errno != EAGAIN) {
        throw std::system_error{errno, std::generic_category(), what};
    }
    pollfd watched{descriptor, event};
    ::poll(&watched, 1, -1);
}

bool isPipe(int descriptor) {
    struct stat status{};
    return ::fstat(descriptor, &status) == 0 && S_ISFIFO(status.st_mode);
}

bool writesToPipe() {
    static const bool does = isPipe(STDOUT_FILENO);
    return does;
}

bool hasUnreadOutput() {
    int held = 0;
    return ::ioctl(STDOUT_FILENO, FIONREAD, &held) == 0 && held > 0;
}

/// `time` is less than a second.
bool readerLeavesWithin(std::chrono::nanoseconds time) {
    pollfd watched{STDOUT_FILENO, 0};
    const timespec limit{.tv_nsec = time.count()};
    return ::ppoll(&watched, 1, &limit, nullptr) > 0;
}

} // namespace

void writeOut(std::string_view bytes) {
    while (!bytes.empty()) {
        if (const ssize_t count = ::write(STDOUT_FILENO, bytes.data(), bytes.size()); count >= 0) {
            bytes.remove_prefix(static_cast<std::size_t>(count));
        } else {
            waitOrThrow(STDOUT_FILENO, POLLOUT, writeFailure);
        }
    }
}

void awaitReader() {
    using namespace std::chrono_literals;
    // No event tells that a pipe has become empty. The reader's leaving ends a pause at once.
    for (std::chrono::nanoseconds pause = 10us; writesToPipe() && hasUnreadOutput();
         pause = std::min<std::chrono::nanoseconds>(pause * 2, 50ms)) {
        if (readerLeavesWithin(pause) && hasUnreadOutput()) {
            throw std::system_error{EPIPE, std::generic_category(), writeFailure};
        }
    }
}

bool hasReaderLeft() {
    return writesToPipe() && readerLeavesWithin({});
}

Input::Input(const std::string& path, std::size_t limit)
    : name_{path == "-" ? standardInput : path}, limit_{limit},
      file_{path == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC)} {
    if (!file_) {
        throw std::system_error{errno, std::generic_category(), "cannot read " + name_};
    }
}

std::string Input::readAll() {
    while (fill()) {
        checkLength(buffer_.size());
    }
    return std::move(buffer_);
}

std::string Input::readSome() {
    fill();
    return std::exchange(buffer_, {});
}

std::optional<std::string> Input::readTextLine() {
    if (!decoder_) {
        decoder_.emplace();
    }
    if (std::exchange(afterCarriageReturn_, false) && has(1) && buffer_[start_] == '\n') {
        ++start_;
    }
    return takeLine('\r');
}

bool Input::hasLine() const {
    const bool endsLastLine = afterCarriageReturn_ && buffer_[start_] == '\n';
    return buffer_.find_first_of(decoder_ ? "\r\n" : "\n", start_ + (endsLastLine ? 1 : 0)) != std::string::npos;
}

std::optional<std::string> Input::takeLine(char otherEnd) {
    if (!has(1)) {
        return std::nullopt;
    }
    std::size_t length = 0;
    while (has(length + 1) && buffer_[start_ + length] != '\n' && buffer_[start_ + length] != otherEnd) {
        checkLength(++length);
    }
    std::string line = buffer_.substr(start_, length);
    afterCarriageReturn_ = buffer_[start_ + length] == '\r';
    start_ = std::min(start_ + length + 1, buffer_.size());
    return line;
}

bool Input::closePipe() {
    if (!isPipe(file_.get())) {
        return false;
    }
    if (!decoder_) {
        decoder_.emplace();
    }
    pollfd watched{file_.get(), POLLIN};
    ::poll(&watched, 1, 0);
    // A writer that is still there could go on for ever, so it gets one more read.
    if ((watched.revents & POLLHUP) != 0) {
        while (fill()) {
        }
    } else if ((watched.revents & POLLIN) != 0) {
        fill();
    }
    if (name_ == standardInput) {
        ::dup2(api::Descriptor{::open("/dev/null", O_RDONLY | O_CLOEXEC)}.get(), STDIN_FILENO);
    }
    file_ = {};
    if (!std::exchange(ended_, true)) {
        buffer_.resize(std::max(start_, buffer_.find_last_of("\r\n") + 1));
    }
    return true;
}

bool Input::fill() {
    constexpr std::size_t block = 65536;
    buffer_.erase(0, std::exchange(start_, 0));
    const std::size_t held = buffer_.size();
    buffer_.resize(held + block);
    ssize_t count = 0;
    while (!ended_ && (count = ::read(file_.get(), buffer_.data() + held, block)) < 0) {
        waitOrThrow(file_.get(), POLLIN, "cannot read " + name_);
    }
    buffer_.resize(held + static_cast<std::size_t>(count));
    ended_ = count == 0;
    if (decoder_) {
        buffer_.replace(held, std::string::npos, decoder_->decode(std::string_view{buffer_}.substr(held), ended_));
    }
    return !ended_;
}

bool Input::has(std::size_t count) {
    while (buffer_.size() - start_ < count && fill()) {
    }
    return buffer_.size() - start_ >= count;
}

void Input::checkLength(std::size_t length) const {
    if (length > limit_) {
        throw std::runtime_error{fmt::format("the message is longer than the limit of {} MiB", limit_ >> 20)};
    }
}

} // namespace orchard::cli
