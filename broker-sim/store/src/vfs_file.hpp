#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <memory>
#include <string>

namespace orchard::store {

/// Changes a file that exists through SQLite's default VFS, so that a simulated disk lies beneath it as it does
/// beneath the database. Throws core::StoreError.
class VfsFile {
public:
    explicit VfsFile(std::string path);
    VfsFile(const VfsFile&) = delete;
    VfsFile& operator=(const VfsFile&) = delete;

    void write(std::int64_t offset, std::string_view bytes) const;
    void sync() const;
    void empty() const;

private:
    void require(int result, const char* action) const;

    std::string path_;
    /// The VFS keeps a pointer to it.
    std::string name_;
    std::unique_ptr<sqlite3_file, void (*)(sqlite3_file*)> file_;
};

} // namespace orchard::store
