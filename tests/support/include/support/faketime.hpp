#pragma once

#include <filesystem>

namespace orchard::test {

/// libfaketime does not work under a sanitizer.
#if defined(__has_feature)
constexpr bool isSanitized = __has_feature(address_sanitizer) || __has_feature(thread_sanitizer);
#else
constexpr bool isSanitized = false;
#endif

/// The library to preload. Empty if it is not installed.
inline std::string findFaketime() {
    namespace fs = std::filesystem;
    for (const char* root : {"/usr", "/usr/lib"}) {
        for (const fs::directory_entry& folder : fs::directory_iterator(root)) {
            std::error_code ignored;
            if (const fs::path library = folder.path() / "faketime/libfaketimeMT.so.1"; fs::exists(library, ignored)) {
                return library;
            }
        }
    }
    return {};
}

} // namespace orchard::test
