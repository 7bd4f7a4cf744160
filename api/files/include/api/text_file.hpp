#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace orchard::api {

constexpr std::size_t maxTextFileSize = std::size_t{16} << 20;

/// A file cannot be read, or is malformed. The text names the file.
class FileError : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

/// A configuration file's text, and how it was saved.
struct TextFile {
    /// As TextDecoder gives it, so it may hold bytes that are not UTF-8.
    std::string text;
    /// Null if the file has no byte-order mark.
    const char* markedCharset = nullptr;

    /// The bytes to save, in the same encoding.
    std::string encoded() const;
};

/// Throws FileError if it cannot be read, is not text, or is larger than maxTextFileSize.
TextFile readTextFile(const std::string& path);

/// The path that a `file:` URL names. Anything else is returned as it is.
std::string pathOfFileUrl(std::string_view url);

/// The length of the line end (LF, CRLF or CR) at the front of the text; 0 if there is none.
inline std::size_t lineEndLength(std::string_view text) noexcept {
    return text.starts_with("\r\n") ? 2 : text.starts_with('\n') || text.starts_with('\r') ? 1 : 0;
}

} // namespace orchard::api
