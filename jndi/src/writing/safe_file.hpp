#pragma once

#include <api/descriptor.hpp>

#include <string>
#include <string_view>

/// All of these throw NamingException, and leave the old file as it was.
namespace orchard::jndi {

/// Keeps out other writers of a directory, in any process. It locks the folder, because files get replaced.
class WriterLock {
public:
    /// Takes a folder, or a file whose folder is meant. Waits for up to 30 seconds.
    explicit WriterLock(const std::string& path);

private:
    api::Descriptor folder_;
};

/// Readers see the old content or the new, and the new is synced before this returns. An existing file keeps its
/// permissions, and a link stays a link. A new file is private to its owner if it `holdsSecret`.
void replaceFile(const std::string& path, std::string_view bytes, bool holdsSecret);
void deleteFile(const std::string& path);

} // namespace orchard::jndi
