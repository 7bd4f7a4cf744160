#pragma once

#include <wire/charset.hpp>

namespace orchard::mq {

/// The CCSID of a character set given by number or by name, if it is one that can be converted.
std::optional<std::int32_t> findCcsid(std::string_view numberOrName);
/// The name by which Java knows a character set, else the number.
std::string charsetName(std::int32_t ccsid);
/// Throws JMSException, listing the choices, unless text can be converted to this CCSID.
void requireCharset(std::int32_t ccsid);

/// A wire::Transcoder that throws MessageFormatException.
class Charsets {
public:
    void fromUtf8(std::string_view text, std::int32_t ccsid, std::int32_t encoding, std::string& out);
    void toUtf8(std::string_view bytes, std::int32_t ccsid, std::int32_t encoding, std::string& out);

private:
    wire::Transcoder transcoder_;
};

} // namespace orchard::mq
