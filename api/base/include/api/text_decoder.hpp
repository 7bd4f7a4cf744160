#pragma once

#include <memory>
#include <string>
#include <string_view>

struct UConverter;

namespace orchard::api {

constexpr const char *utf8Charset = "UTF-8", *latin1Charset = "ISO-8859-1";

/// Turns the bytes of a file or stream into UTF-8, with ICU. A byte-order mark at the start overrides the charset.
///
/// Bad input stays invalid UTF-8, so that whoever parses the text can name the line.
class TextDecoder {
public:
    explicit TextDecoder(const char* charset = utf8Charset, bool mayHaveMark = true)
        : charset_{charset}, longestMark_{mayHaveMark ? 3U : 0U} {}

    /// The text of the next bytes. A character that is cut in two comes with the next call.
    std::string decode(std::string_view bytes, bool isLast = true);

    /// ICU's name for the charset that the byte-order mark announced. Null if there was no mark.
    const char* markedCharset() const { return markedCharset_; }

private:
    const char* charset_;
    /// The marks of UTF-8 and UTF-16 fit in three bytes. Given four, ICU would take the text "+/v8" for UTF-7's.
    std::size_t longestMark_;
    const char* markedCharset_ = nullptr;
    /// The first bytes, while they are too few to show whether they are a mark.
    std::string start_;
    bool started_ = false;
    /// Null for UTF-8, which needs no conversion.
    std::shared_ptr<UConverter> converter_;
};

/// The bytes of a text in a charset of Unicode, behind that charset's byte-order mark.
std::string encodeWithMark(std::string_view text, const char* charset);

} // namespace orchard::api
