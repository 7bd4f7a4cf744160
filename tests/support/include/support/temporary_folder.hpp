#pragma once

#include <string>
#include <string_view>

namespace orchard::test {

/// A new folder, removed with its content when this is destroyed.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::string& path() const { return path_; }
    std::string path(const std::string& name) const { return path_ + "/" + name; }
    /// Writes a file in it, and returns that file's path.
    std::string write(const std::string& name, std::string_view content) const;

private:
    std::string path_;
};

} // namespace orchard::test
