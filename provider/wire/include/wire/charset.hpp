#pragma once

#include "wire/bytes.hpp"
#include "wire/options.hpp"
#include "wire/reason.hpp"

#include <map>
#include <memory>

namespace orchard::wire {

constexpr std::uint16_t latin1 = 819;

class CharsetError : public WireError {
public:
    CharsetError(const std::string& text, Reason reason) : WireError(text), reason_(reason) {}
    Reason reason() const { return reason_; }

private:
    Reason reason_;
};

/// Throws CharsetError unless text can be converted to and from this CCSID.
void requireCharset(std::int32_t ccsid);
/// Whether a peer with this CCSID is known to write names as ASCII does.
bool writesAscii(std::int32_t ccsid);
/// The name by which Java knows a character set, else the number.
std::string charsetName(std::int32_t ccsid);
/// The CCSID of a character set given by number or by name, if it is one that can be converted.
std::optional<std::int32_t> findCcsid(std::string_view numberOrName);

/// The text of a field that names no character set, which IBM's clients fill with Latin-1 and others with UTF-8.
std::string unlabelledText(std::string_view bytes);

/// Converts text between UTF-8 and other character sets, keeping its converters open. `encoding` is MQ's encoding
/// word, which gives the byte order of UTF-16. Nothing is ever substituted: both throw CharsetError.
class Transcoder {
public:
    void fromUtf8(std::string_view text, std::int32_t ccsid, std::int32_t encoding, std::string& out);
    void toUtf8(std::string_view bytes, std::int32_t ccsid, std::int32_t encoding, std::string& out);

private:
    class Converter;
    Converter& converterFor(std::int32_t ccsid);

    std::map<std::int32_t, std::shared_ptr<Converter>> converters_;
};

/// Converts Chars fields to UTF-8 in place. Throws CharsetError.
void convertFields(std::int32_t ccsid, auto&... fields) {
    Transcoder transcoder;
    std::string text;
    const auto convert = [&](auto& field) {
        transcoder.toUtf8({field.raw.data(), field.raw.size()}, ccsid, bigEndianEncoding, text);
        field = text;
    };
    (convert(fields), ...);
}

} // namespace orchard::wire
