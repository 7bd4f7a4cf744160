#pragma once

#include "folder.hpp"
#include "log_format.hpp"
#include "vfs_file.hpp"

namespace orchard::store {

/// Appends commits to the log. Its files are made by the first.
class LogWriter {
public:
    LogWriter(Folder folder, const Round& round, std::int64_t capacity);

    const Round& round() const { return round_; }
    /// Whether the round may have frames, if only of a commit that was cut short. Then it cannot start again.
    bool isUsed() const { return end_ > 0; }
    std::int64_t room() const { return capacity_ - end_; }
    std::int64_t size() const { return size_; }

    /// Returns once the batch is synced. It must have a stored form that fits.
    void append(const core::Batch& batch);
    /// The tables have all of this round, and name the next.
    void startRound(const Round& next);
    /// These two are for a log that is not used.
    void giveSpaceBack();
    void remove();

private:
    void open();
    void closeFrame(std::size_t start, bool endsCommit);
    void writeBuffer();
    void growAhead();

    Folder folder_;
    Round round_;
    std::int64_t capacity_;
    std::int64_t size_;
    std::int64_t end_;
    std::uint32_t commits_ = 0;
    std::optional<VfsFile> file_;
    std::optional<File> syncedCount_;
    std::string buffer_;
};

} // namespace orchard::store
