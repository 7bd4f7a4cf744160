#pragma once

#include <string>
#include <string_view>

/// All of these throw NamingException, and leave the old file as it was.
namespace orchard::jndi {

class Descriptor {
public:
    explicit Descriptor(int number) noexcept : number_{number} {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor();

    int number() const noexcept { return number_; }

private:
    int number_;
};

/// Keeps out other writers of a directory, in any process. It locks the folder, because files get replaced.
class WriterLock {
public:
    /// Takes a folder, or a file whose folder is meant. Waits for up to 30 seconds.
    explicit WriterLock(const std::string& path);

private:
    Descriptor folder_;
};

/// Readers see the old content or the new, and the new is synced before this returns. An existing file keeps its
/// permissions, and a link stays a link. A new file is private to its owner if it `holdsSecret`.
void replaceFile(const std::string& path, std::string_view bytes, bool holdsSecret);
void deleteFile(const std::string& path);

} // namespace orchard::jndi
