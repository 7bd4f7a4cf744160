#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace orchard::mq {

/// The CCSID of a character set given by number or by name, if it is one that can be converted.
std::optional<std::int32_t> findCcsid(std::string_view numberOrName);
/// The name by which Java knows a character set, else the number.
std::string charsetName(std::int32_t ccsid);
/// Throws JMSException, listing the choices, unless text can be converted to this CCSID.
void requireCharset(std::int32_t ccsid);

/// Converts text between UTF-8 and other character sets, keeping its converters open. `encoding` is MQ's encoding
/// word, which gives the byte order of UTF-16. Nothing is ever substituted: both throw MessageFormatException.
class Charsets {
public:
    void fromUtf8(std::string_view text, std::int32_t ccsid, std::int32_t encoding, std::string& out);
    void toUtf8(std::string_view bytes, std::int32_t ccsid, std::int32_t encoding, std::string& out);

private:
    /// Returns the offset of the first byte that could not be converted, or npos.
    std::size_t convert(const char* from, const char* to, std::string_view in, std::string& out);

    std::map<std::pair<const char*, const char*>, std::shared_ptr<void>> converters_;
};

} // namespace orchard::mq
