#include "wire/conversion.hpp"

#include "wire/pcf.hpp"
#include "wire/rfh1.hpp"

#include <fmt/core.h>

namespace orchard::wire {
namespace {

struct Representation {
    std::int32_t ccsid;
    std::int32_t encoding;

    bool operator==(const Representation&) const = default;
};

void requireKnown(std::int32_t ccsid, Reason ifNot) try { requireCharset(ccsid); } catch (const CharsetError& error) {
    throw CharsetError(error.what(), ifNot);
}

std::string convertText(std::string_view bytes, Representation from, Representation to) try {
    Transcoder transcoder;
    std::string text;
    std::string converted;
    transcoder.toUtf8(bytes, from.ccsid, from.encoding, text);
    transcoder.fromUtf8(text, to.ccsid, to.encoding, converted);
    return converted;
} catch (const CharsetError& error) {
    throw CharsetError(error.what(), Reason::NotConverted);
}

std::string convertTrigger(std::string_view bytes, Representation from, Representation to) {
    auto message = Reader(bytes, orderOfEncoding(from.encoding)).prefixOf<TriggerMessage>(sizeof(TriggerMessage));
    const std::string blank = convertText(" ", {utf8, bigEndianEncoding}, to);
    const auto convertFields = [&](auto&... fields) {
        const auto convertOne = [&](auto& field) {
            std::string text = convertText({field.raw.data(), field.raw.size()}, from, to);
            text.resize(field.raw.size(), blank.back());
            field = text;
        };
        (convertOne(fields), ...);
    };
    convertFields(message.id, message.queue, message.process, message.triggerData, message.application,
                  message.environment, message.userData);
    std::string converted;
    Writer(converted, orderOfEncoding(to.encoding)).write(message);
    return converted;
}

std::string convertBody(const MessageParts& parts, Representation to) {
    const Representation from{parts.ccsid > 0 ? parts.ccsid : utf8, parts.encoding};
    const std::string_view name = parts.format.view();
    if (from == to || parts.body.empty()) {
        return std::string(parts.body);
    }
    if (name != format::text && name != format::trigger && !pcf::isFormat(name)) {
        throw CharsetError(fmt::format("data of the format '{}' cannot be converted", name), Reason::FormatError);
    }
    requireKnown(from.ccsid, Reason::SourceCcsidError);
    requireKnown(to.ccsid, Reason::TargetCcsidError);
    if (name == format::text) {
        return convertText(parts.body, from, to);
    }
    if (name == format::trigger) {
        return convertTrigger(parts.body, from, to);
    }
    try {
        return pcf::encode(pcf::decode(parts.body, from.ccsid), orderOfEncoding(to.encoding), to.ccsid);
    } catch (const CharsetError& error) {
        throw CharsetError(error.what(), Reason::NotConverted);
    }
}

} // namespace

std::optional<std::string> convert(Descriptor& descriptor, std::string_view data, std::int32_t ccsid,
                                   std::int32_t encoding) try {
    const Representation wanted{ccsid, encoding};
    MessageParts parts = takeApart(descriptor, data);
    const Chars<8> afterRfh2 = parts.format;
    const std::optional<std::string> rfh1Text = rfh1::take(parts);
    if (data.empty() || (Representation{descriptor.ccsid, descriptor.encoding} == wanted &&
                         Representation{parts.ccsid, parts.encoding} == wanted)) {
        return std::nullopt;
    }
    const std::string body = convertBody(parts, wanted);
    const Representation ofHeaders{writesAscii(ccsid) ? ccsid : utf8, encoding};
    const auto ccsidOfNext = [&](bool isHeader) { return isHeader ? ofHeaders.ccsid : ccsid; };

    std::string converted;
    Writer writer(converted, orderOfEncoding(encoding));
    if (parts.deadLetter) {
        parts.deadLetter->encoding = encoding;
        parts.deadLetter->ccsid = ccsidOfNext(parts.hasRfh2 || rfh1Text);
        writer.write(*parts.deadLetter);
    }
    if (parts.hasRfh2) {
        Rfh2Writer header(converted, writer.order(),
                          {.encoding = encoding, .ccsid = ccsidOfNext(rfh1Text.has_value()), .format = afterRfh2});
        while (const std::optional<std::string_view> folder = parts.folders.next()) {
            header.addFolder(*folder);
        }
    }
    if (rfh1Text) {
        std::string text = convertText(*rfh1Text, {utf8, encoding}, ofHeaders);
        text.resize((text.size() + 3) / 4 * 4, ' ');
        writer.write(ChainedHeader{.length = static_cast<std::int32_t>(sizeof(ChainedHeader) + text.size()),
                                   .encoding = encoding,
                                   .ccsid = ccsid,
                                   .format = parts.format});
        writer.bytes(text);
    }
    descriptor.ccsid = ccsidOfNext(!converted.empty());
    descriptor.encoding = encoding;
    return converted.append(body);
} catch (const CharsetError&) {
    throw;
} catch (const WireError& error) {
    throw CharsetError(error.what(), Reason::FormatError);
}

} // namespace orchard::wire
