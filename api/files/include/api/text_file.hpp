#pragma once

#include <string>
#include <string_view>

namespace orchard::api {

constexpr std::size_t maxTextFileSize = std::size_t{16} << 20;

/// A configuration file's text in UTF-8, and how it was saved.
struct TextFile {
    enum class Encoding { Utf8, Utf16LittleEndian, Utf16BigEndian };

    /// Without its byte-order mark. Unless the file was UTF-16, the bytes have not been checked.
    std::string text;
    Encoding encoding = Encoding::Utf8;
    bool byteOrderMark = false;

    /// The bytes to save, in the same encoding.
    std::string encoded() const;
};

/// Throws JMSException, naming the file, if it cannot be read or is larger than maxTextFileSize.
TextFile readTextFile(const std::string& path);

/// The path that a `file:` URL names. Anything else is returned as it is.
std::string pathOfFileUrl(std::string_view url);

/// The length of the line end (LF, CRLF or CR) at the front of the text; 0 if there is none.
inline std::size_t lineEndLength(std::string_view text) noexcept {
    return text.starts_with("\r\n") ? 2 : text.starts_with('\n') || text.starts_with('\r') ? 1 : 0;
}

} // namespace orchard::api
