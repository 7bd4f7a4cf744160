#include "mapping/charset.hpp"

#include <api/text.hpp>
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

std::optional<std::int32_t> findCcsid(std::string_view numberOrName) {
    numberOrName = api::trimmed(numberOrName);
    const std::optional<std::int64_t> number = api::parseInteger(numberOrName);
    for (const wire::Charset& charset : wire::knownCharsets()) {
        if (number == charset.ccsid || api::equalsIgnoringCase(numberOrName, charset.javaName)) {
            return charset.ccsid;
        }
    }
    return std::nullopt;
}

std::string charsetName(std::int32_t ccsid) {
    const auto charsets = wire::knownCharsets();
    const auto found = std::ranges::find(charsets, ccsid, &wire::Charset::ccsid);
    return found != charsets.end() ? std::string(found->javaName) : std::to_string(ccsid);
}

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
