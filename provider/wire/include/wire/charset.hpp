#pragma once

#include "wire/bytes.hpp"
#include "wire/reason.hpp"

#include <map>
#include <memory>
#include <span>

namespace orchard::wire {

class CharsetError : public WireError {
public:
    CharsetError(const std::string& text, Reason reason) : WireError(text), reason_(reason) {}
    Reason reason() const { return reason_; }

private:
    Reason reason_;
};

struct Charset {
    std::int32_t ccsid;
    std::string_view javaName;
    /// Null for UTF-16 in the byte order of the message's encoding.
    const char* iconvName;
};

/// Those that text can be converted between.
std::span<const Charset> knownCharsets();
/// Throws CharsetError, listing the choices, unless it is one of them.
const Charset& requireCharset(std::int32_t ccsid);

/// Converts text between UTF-8 and other character sets, keeping its converters open. `encoding` is MQ's encoding
/// word, which gives the byte order of UTF-16. Nothing is ever substituted: both throw CharsetError.
class Transcoder {
public:
    void fromUtf8(std::string_view text, std::int32_t ccsid, std::int32_t encoding, std::string& out);
    void toUtf8(std::string_view bytes, std::int32_t ccsid, std::int32_t encoding, std::string& out);

private:
    /// Returns the offset of the first byte that could not be converted, or npos.
    std::size_t convert(const char* from, const char* to, std::string_view in, std::string& out);

    std::map<std::pair<const char*, const char*>, std::shared_ptr<void>> converters_;
};

} // namespace orchard::wire
