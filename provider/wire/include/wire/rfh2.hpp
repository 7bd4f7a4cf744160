#pragma once

#include "wire/structures.hpp"

#include <memory>

/// The MQRFH2 header, which carries JMS headers and properties as folders of XML-like text.
namespace orchard::wire {

/// The fields with which every header in a chain begins. They are the whole fixed part of an MQRFH of version 1.
struct ChainedHeader {
    Chars<4> id{"RFH"};
    std::int32_t version = 1;
    std::int32_t length = 0;
    /// These three describe what follows.
    std::int32_t encoding = 0;
    std::int32_t ccsid = 0;
    Chars<8> format;
    std::int32_t flags = 0;

    void integers(auto f) { f(version, length, encoding, ccsid, flags); }
};

struct Rfh2Header {
    static constexpr std::array<std::size_t, 2> sizes{36, 36};
    Chars<4> id{"RFH"};
    std::int32_t version = 2;
    std::int32_t length = 0;
    /// These three describe the body that follows.
    std::int32_t encoding = bigEndianEncoding;
    std::int32_t ccsid = utf8;
    Chars<8> format;
    std::int32_t flags = 0;
    std::int32_t folderCcsid = utf8;
    void integers(auto f) { f(version, length, encoding, ccsid, flags, folderCcsid); }
};

/// Steps through the folders of a header, in UTF-8.
class Folders {
public:
    Folders(std::string_view bytes, ByteOrder order) : reader_(bytes, order) {}
    /// For folders that had to be converted or gathered, with their lengths in native order.
    explicit Folders(std::string bytes);

    /// The next folder's text, without padding. It lasts as long as this object or a copy. Throws WireError.
    std::optional<std::string_view> next();

private:
    std::shared_ptr<const std::string> owned_;
    Reader reader_;
};

/// A message's data, taken apart. The body is a view into the data.
struct MessageParts {
    std::optional<DeadLetterHeader> deadLetter;
    bool hasRfh2 = false;
    Folders folders{{}, nativeOrder};
    std::int32_t encoding = 0;
    std::int32_t ccsid = 0;
    Chars<8> format;
    std::string_view body;

    /// The data as one body, whatever headers it begins with.
    static MessageParts whole(const Descriptor& descriptor, std::string_view data) {
        return {.encoding = descriptor.encoding, .ccsid = descriptor.ccsid, .format = descriptor.format, .body = data};
    }
};

/// Steps over a dead-letter header and an RFH2, where the formats announce them. Throws WireError.
MessageParts takeApart(const Descriptor& descriptor, std::string_view data);
/// Also steps over further RFH2s, an RFH1 and similar headers, as IBM's JMS client does. A malformed one stays in the
/// body. The first RFH2's folders come last, so that their values win.
MessageParts takeAllApart(const Descriptor& descriptor, std::string_view data);
/// The valid MQDLH that the data starts with, if any.
std::optional<DeadLetterHeader> findDeadLetterHeader(const Descriptor& descriptor, std::string_view data);

/// What a folder adds to an RFH2. An empty text stands for none.
constexpr std::size_t folderSize(std::string_view text) {
    return text.empty() ? 0 : 4 + (text.size() + 3) / 4 * 4;
}
/// Appends a big-endian RFH2 with such a folder added to it.
void appendRfh2(std::string& out, std::string_view header, std::string_view folder);

/// Appends an RFH2 to a string, folder by folder. Its byte order must be that of the descriptor's encoding.
class Rfh2Writer {
public:
    Rfh2Writer(std::string& out, ByteOrder order, const Rfh2Header& header);

    /// Between these two, append elements to the string.
    void beginFolder(std::string_view name);
    void endFolder(std::string_view name);
    void addFolder(std::string_view text);

private:
    void close();

    Writer writer_;
    std::size_t start_;
    std::size_t folderStart_ = 0;
};

} // namespace orchard::wire
