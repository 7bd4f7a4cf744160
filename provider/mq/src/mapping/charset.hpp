#pragma once

#include <wire/charset.hpp>

namespace orchard::mq {

/// Throws JMSException unless text can be converted to this CCSID.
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
