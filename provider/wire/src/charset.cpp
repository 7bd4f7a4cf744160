#include "wire/charset.hpp"

#include <cerrno>
#include <iconv.h>

namespace orchard::wire {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr const char* utf8Name = "UTF-8";
constexpr const char* utf16Big = "UTF-16BE";
constexpr const char* utf16Little = "UTF-16LE";
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

// clang-format off
constexpr auto charsets = std::to_array<Charset>({
    {1208, "UTF-8", utf8Name},          {1200, "UTF-16", nullptr},          {13488, "UCS-2", nullptr},
    {17584, "UCS-2", nullptr},          {1201, "UTF-16BE", utf16Big},       {1202, "UTF-16LE", utf16Little},
    {367, "US-ASCII", "ASCII"},         {819, "ISO-8859-1", "ISO-8859-1"},  {912, "ISO-8859-2", "ISO-8859-2"},
    {923, "ISO-8859-15", "ISO-8859-15"}, {1250, "windows-1250", "CP1250"},  {1251, "windows-1251", "CP1251"},
    {1252, "windows-1252", "CP1252"},   {5348, "windows-1252", "CP1252"},   {437, "IBM437", "IBM437"},
    {850, "IBM850", "IBM850"},          {37, "IBM037", "IBM037"},           {273, "IBM273", "IBM273"},
    {277, "IBM277", "IBM277"},          {278, "IBM278", "IBM278"},          {280, "IBM280", "IBM280"},
    {284, "IBM284", "IBM284"},          {285, "IBM285", "IBM285"},          {297, "IBM297", "IBM297"},
    {500, "IBM500", "IBM500"},          {1047, "IBM1047", "IBM1047"},       {1140, "IBM01140", "IBM1140"},
    {1141, "IBM01141", "IBM1141"},      {1148, "IBM01148", "IBM1148"},      {943, "x-IBM943", "IBM943"},
    {954, "EUC-JP", "EUC-JP"},          {970, "EUC-KR", "EUC-KR"},          {1386, "GBK", "GBK"},
    {1392, "GB18030", "GB18030"},
});
// clang-format on

const char* utf16In(std::int32_t encoding) {
    return orderOfEncoding(encoding) == ByteOrder::Big ? utf16Big : utf16Little;
}

} // namespace

std::span<const Charset> knownCharsets() {
    return charsets;
}

const Charset& requireCharset(std::int32_t ccsid) {
    if (const auto* found = std::ranges::find(charsets, ccsid, &Charset::ccsid); found != charsets.end()) {
        return *found;
    }
    std::string choices;
    for (const Charset& charset : charsets) {
        choices.append(choices.empty() ? "" : ", ").append(std::to_string(charset.ccsid));
    }
    throw CharsetError("Text cannot be converted to or from CCSID " + std::to_string(ccsid) + ". Use one of " +
                           choices + ".",
                       Reason::TargetCcsidError);
}

void Transcoder::fromUtf8(std::string_view text, std::int32_t ccsid, std::int32_t encoding, std::string& out) {
    const Charset& charset = requireCharset(ccsid);
    const char* name = charset.iconvName != nullptr ? charset.iconvName : utf16In(encoding);
    std::size_t fault = convert(utf8Name, name, text, out);
    if (fault == npos) { // iconv drops or replaces a few characters without a word, which the way back shows
        std::string back;
        convert(name, utf8Name, out, back);
        if (back != text) {
            fault = static_cast<std::size_t>(std::ranges::mismatch(text, back).in1 - text.begin());
        }
    }
    if (fault != npos) {
        throw CharsetError("The character at byte " + std::to_string(fault) +
                               " of the message's text does not exist in CCSID " + std::to_string(ccsid) +
                               ". Remove it, or send with CCSID 1208.",
                           Reason::NotConverted);
    }
    if (charset.iconvName == nullptr && text.starts_with(byteOrderMark)) {
        out.insert(0, out.substr(0, 2)); // the reader drops the first
    }
}

void Transcoder::toUtf8(std::string_view bytes, std::int32_t ccsid, std::int32_t encoding, std::string& out) {
    const char* name = requireCharset(ccsid).iconvName;
    if (name == nullptr && (bytes.starts_with("\xFE\xFF") || bytes.starts_with("\xFF\xFE"))) {
        name = bytes.starts_with('\xFE') ? utf16Big : utf16Little;
        bytes.remove_prefix(2);
    }
    if (convert(name != nullptr ? name : utf16In(encoding), utf8Name, bytes, out) != npos) {
        throw CharsetError("The message's text is not valid in CCSID " + std::to_string(ccsid) + ".",
                           Reason::NotConverted);
    }
}

std::size_t Transcoder::convert(const char* from, const char* to, std::string_view in, std::string& out) {
    std::shared_ptr<void>& converter = converters_[{from, to}];
    if (!converter) {
        iconv_t opened = iconv_open(to, from);
        if (opened == reinterpret_cast<iconv_t>(-1)) {
            throw CharsetError(std::string("This system cannot convert ") + from + " to " + to +
                                   ". Install the C library's iconv modules.",
                               Reason::NotConverted);
        }
        converter.reset(opened, iconv_close);
    }
    char* source = const_cast<char*>(in.data());
    std::size_t unread = in.size();
    out.clear();
    while (unread > 0) {
        std::size_t room = unread + 16;
        out.resize(out.size() + room);
        char* target = out.data() + out.size() - room;
        const bool failed =
            iconv(converter.get(), &source, &unread, &target, &room) == static_cast<std::size_t>(-1) && errno != E2BIG;
        out.resize(out.size() - room);
        if (failed) {
            return in.size() - unread;
        }
    }
    return npos;
}

} // namespace orchard::wire
