#include "wire/charset.hpp"

#include "ccsids.hpp"

#include <api/text_decoder.hpp>

#include <fmt/core.h>
#include <unicode/ucnv.h>

namespace orchard::wire {
namespace {

constexpr std::int32_t utf16Big = 1201, utf16Little = 1202;
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr char16_t nextLine = 0x85;

std::int32_t utf16In(std::int32_t encoding) {
    return orderOfEncoding(encoding) == ByteOrder::Big ? utf16Big : utf16Little;
}

void translate(std::u16string& text, std::u16string_view from, std::u16string_view to) {
    if (from.empty()) {
        return;
    }
    for (char16_t& each : text) {
        if (const std::size_t place = from.find(each); place != std::string_view::npos) {
            each = to[place];
        }
    }
}

/// Calls one of ICU's functions for whole strings, again if the result needs more room.
template <class Out, class In>
bool convert(auto function, UConverter* converter, const In& in, Out& out) {
    UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
    for (out.resize(in.size() * sizeof in[0] + 1); status == U_BUFFER_OVERFLOW_ERROR;) {
        status = U_ZERO_ERROR;
        out.resize(static_cast<std::size_t>(function(converter, out.data(), static_cast<std::int32_t>(out.size()),
                                                     in.data(), static_cast<std::int32_t>(in.size()), &status)));
    }
    return U_SUCCESS(status) != 0;
}

/// The offset of the first character that does not fit, in a text that does not.
std::size_t firstUnmappable(std::string_view text, const auto& fits) {
    std::size_t offset = 0;
    for (std::size_t stride = text.size(); stride > 0; stride /= 2) {
        while (offset < text.size()) {
            std::size_t end = std::min(offset + stride, text.size());
            while (end < text.size() && (text[end] & 0xC0) == 0x80) {
                ++end;
            }
            if (!fits(text.substr(offset, end - offset))) {
                break;
            }
            offset = end;
        }
    }
    return offset;
}

} // namespace

bool writesAscii(std::int32_t ccsid) try {
    if (ccsid == latin1 || ccsid == utf8) {
        return true;
    }
    std::string letter;
    Transcoder().fromUtf8("A", ccsid, bigEndianEncoding, letter);
    return letter == "A";
} catch (const CharsetError&) {
    return false;
}

std::string unlabelledText(std::string_view bytes) {
    return isValidUtf8(bytes) ? std::string(bytes) : api::TextDecoder(api::latin1Charset, false).decode(bytes);
}

/// One of ICU's converters, made to agree with Java's.
class Transcoder::Converter {
public:
    Converter(std::int32_t number, const Ccsid& ccsid)
        : inIcu_(ccsid.inIcu), inJava_(ccsid.inJava), isInRange_(ccsid.isInRange) {
        UErrorCode status = U_ZERO_ERROR;
        icu_.adoptInstead(ucnv_open(ccsid.converter.c_str(), &status));
        ucnv_setToUCallBack(icu_.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
        ucnv_setFromUCallBack(icu_.getAlias(), UCNV_FROM_U_CALLBACK_SKIP, nullptr, nullptr, nullptr, &status);
        if (U_FAILURE(status) != 0) {
            throw CharsetError(fmt::format("ICU cannot open its table for CCSID {}: {}.", number, u_errorName(status)),
                               Reason::NotConverted);
        }
        if (icuReads("\x15\x25", u"\x85\n") && inIcu_.find(nextLine) == std::string_view::npos) {
            // EBCDIC has two line breaks. Java reads either as a line feed, and writes NL.
            inIcu_ += nextLine;
            inJava_ += u'\n';
            hasOneLineBreak_ = true;
        } else if (icuReads("\x1A\x1C\x7F", u"\x1C\x7F\x1A")) {
            // IBM's tables for PCs move three control characters round, and Java's do not.
            inIcu_ += u"\x1C\x7F\x1A";
            inJava_ += u"\x1A\x1C\x7F";
        }
    }

    bool decode(std::string_view bytes, std::u16string& text) {
        const bool isValid = convert(ucnv_toUChars, icu_.getAlias(), bytes, text);
        translate(text, inIcu_, inJava_);
        return isValid && (isInRange_ == nullptr || isInRange_(bytes, text));
    }

    /// Whether all of it could be encoded. ICU drops or replaces some characters, so the result is decoded to check.
    bool encode(std::u16string text, std::string& bytes) {
        if (hasOneLineBreak_) {
            std::ranges::replace(text, nextLine, u'\n');
        }
        std::u16string other = text;
        translate(other, inJava_, inIcu_);
        return convert(ucnv_fromUChars, icu_.getAlias(), other, bytes) && decode(bytes, other) && other == text;
    }

private:
    bool icuReads(std::string_view bytes, std::u16string_view expected) {
        std::u16string text;
        return convert(ucnv_toUChars, icu_.getAlias(), bytes, text) && text == expected;
    }

    icu::LocalUConverterPointer icu_;
    std::u16string inIcu_;
    std::u16string inJava_;
    decltype(Ccsid::isInRange) isInRange_;
    bool hasOneLineBreak_ = false;
};

Transcoder::Converter& Transcoder::converterFor(std::int32_t ccsid) {
    auto found = converters_.find(ccsid);
    if (found == converters_.end()) {
        requireCharset(ccsid);
        found = converters_.emplace(ccsid, std::make_shared<Converter>(ccsid, describeCcsid(ccsid).value())).first;
    }
    return *found->second;
}

void Transcoder::fromUtf8(std::string_view text, std::int32_t ccsid, std::int32_t encoding, std::string& out) {
    Converter& converter = converterFor(followsEncoding(ccsid) ? utf16In(encoding) : ccsid);
    const auto fits = [&](std::string_view part) {
        std::optional<std::u16string> units = api::utf8ToUtf16(part);
        return units && converter.encode(std::move(*units), out);
    };
    if (!fits(text)) {
        throw CharsetError(fmt::format("The character at byte {} of the message's text does not exist in CCSID {}. "
                                       "Remove it, or send with CCSID 1208.",
                                       firstUnmappable(text, fits), ccsid),
                           Reason::NotConverted);
    }
    if (followsEncoding(ccsid) && text.starts_with(byteOrderMark)) {
        out.insert(0, out.substr(0, 2)); // the reader drops the first
    }
}

void Transcoder::toUtf8(std::string_view bytes, std::int32_t ccsid, std::int32_t encoding, std::string& out) {
    std::int32_t table = ccsid;
    if (followsEncoding(ccsid)) {
        const bool isMarked = bytes.starts_with("\xFE\xFF") || bytes.starts_with("\xFF\xFE");
        table = !isMarked ? utf16In(encoding) : bytes.starts_with('\xFE') ? utf16Big : utf16Little;
        bytes.remove_prefix(isMarked ? 2 : 0);
    }
    std::u16string units;
    std::optional<std::string> text = converterFor(table).decode(bytes, units) ? api::utf16ToUtf8(units) : std::nullopt;
    if (!text) {
        throw CharsetError(fmt::format("The message's text is not valid in CCSID {}.", ccsid), Reason::NotConverted);
    }
    out = std::move(*text);
}

} // namespace orchard::wire
