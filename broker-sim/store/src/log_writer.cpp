#include "log_writer.hpp"

#include "changes.hpp"
#include "format.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace orchard::store {
namespace {

/// Damage costs a whole frame.
constexpr std::size_t usualFrameSize = 16 * kibibyte;
constexpr std::size_t usualWriteSize = 64 * kibibyte;

} // namespace

// What an earlier process left counts as used, and as leaving no room.
LogWriter::LogWriter(Folder folder, const Round& round, std::int64_t capacity)
    : folder_(std::move(folder)), round_(round), capacity_(capacity), size_(fileSize(folder_.log()).value_or(0)),
      end_(size_ > 0 ? capacity : 0) {}

void LogWriter::append(const core::Batch& batch) {
    const bool isFirst = !file_;
    if (isFirst) {
        open();
    }
    wire::Writer writer(buffer_, storedOrder);
    for (auto change = batch.begin(); change != batch.end();) {
        const std::size_t start = buffer_.size();
        writer.fill(FrameHeader::storedSize);
        while (change != batch.end() && buffer_.size() - start < usualFrameSize) {
            writeChange(writer, *change++);
        }
        closeFrame(start, change == batch.end());
        if (change == batch.end() || buffer_.size() >= usualWriteSize) {
            writeBuffer();
        }
    }
    growAhead();
    file_->sync();
    if (isFirst) {
        File(folder_.path, O_RDONLY).sync();
    }
    // It is never synced. It may be out of date after a loss of power, but is never ahead.
    syncedCount_->write(0, FrameHeader{round_, ++commits_}.encode());
}

void LogWriter::open() {
    const File created(folder_.log(), O_WRONLY | O_CREAT);
    syncedCount_.emplace(folder_.syncedCount(), O_WRONLY | O_CREAT);
    file_.emplace(folder_.log());
}

void LogWriter::closeFrame(std::size_t start, bool endsCommit) {
    const std::string_view changes = std::string_view(buffer_).substr(start + FrameHeader::storedSize);
    const FrameHeader header{round_, commits_, endsCommit, static_cast<std::uint32_t>(changes.size()),
                             static_cast<std::uint32_t>(checksumOf(changes))};
    header.encode().copy(&buffer_[start], FrameHeader::storedSize);
}

void LogWriter::writeBuffer() {
    file_->write(std::exchange(end_, end_ + std::ssize(buffer_)), buffer_);
    buffer_.clear();
    if (buffer_.capacity() > 4 * usualWriteSize) {
        buffer_.shrink_to_fit();
    }
}

/// A sync is twice as fast where it only overwrites. Blocks that fallocate() gives would still change the metadata.
void LogWriter::growAhead() {
    if (end_ <= size_) {
        return;
    }
    constexpr std::int64_t step = usualWriteSize;
    size_ = std::max(end_, std::min(capacity_, (end_ + std::min(end_, mebibyte)) / step * step + step));
    const std::string zeros(static_cast<std::size_t>(std::min(step, size_ - end_)), '\0');
    for (std::int64_t offset = end_, next = 0; offset < size_; offset = next) {
        next = std::min(size_, offset / step * step + step);
        file_->write(offset, std::string_view(zeros).substr(0, static_cast<std::size_t>(next - offset)));
    }
}

void LogWriter::startRound(const Round& next) {
    round_ = next;
    end_ = 0;
    commits_ = 0;
}

void LogWriter::giveSpaceBack() {
    if (size_ > 0) {
        VfsFile(folder_.log()).empty();
        size_ = 0;
    }
}

void LogWriter::remove() {
    file_.reset();
    ::unlink(folder_.log().c_str());
    ::unlink(folder_.syncedCount().c_str());
}

} // namespace orchard::store
