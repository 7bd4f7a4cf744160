#include "mapping/charset.hpp"

#include <orchard/jms/exceptions.hpp>

namespace orchard::mq {
namespace {

void inJmsTerms(auto action) {
    try {
        action();
    } catch (const wire::CharsetError& error) {
        throw jms::MessageFormatException(error.what(), static_cast<int>(error.reason()));
    }
}

} // namespace

void requireCharset(std::int32_t ccsid) {
    inJmsTerms([ccsid] { wire::requireCharset(ccsid); });
}

void Charsets::fromUtf8(std::string_view text, std::int32_t ccsid, std::int32_t encoding, std::string& out) {
    inJmsTerms([&] { transcoder_.fromUtf8(text, ccsid, encoding, out); });
}

void Charsets::toUtf8(std::string_view bytes, std::int32_t ccsid, std::int32_t encoding, std::string& out) {
    inJmsTerms([&] { transcoder_.toUtf8(bytes, ccsid, encoding, out); });
}

} // namespace orchard::mq
