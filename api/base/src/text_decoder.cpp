#include <api/text_decoder.hpp>

#include <api/text.hpp>

#include <unicode/ucnv.h>

#include <algorithm>

namespace orchard::api {

std::string TextDecoder::decode(std::string_view bytes, bool isLast) {
    UErrorCode status = U_ZERO_ERROR;
    if (!started_) {
        bytes = start_.append(bytes);
        if (!isLast && bytes.size() < longestMark_ && (bytes.empty() || !U8_IS_SINGLE(bytes.front()))) {
            return {};
        }
        std::int32_t markLength = 0;
        markedCharset_ = ucnv_detectUnicodeSignature(
            bytes.data(), static_cast<std::int32_t>(std::min(bytes.size(), longestMark_)), &markLength, &status);
        bytes.remove_prefix(static_cast<std::size_t>(markLength));
        if (const char* charset = markedCharset_ != nullptr ? markedCharset_ : charset_;
            std::string_view{charset} != utf8Charset) {
            converter_.reset(ucnv_open(charset, &status), ucnv_close);
            ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
        }
        started_ = true;
    }
    if (!converter_) {
        return std::string{bytes};
    }
    std::string text;
    std::u16string units(bytes.size() + 2, u'\0');
    const char* next = bytes.data();
    const char* const end = next + bytes.size();
    do {
        char16_t* last = units.data();
        status = U_ZERO_ERROR;
        ucnv_toUnicode(converter_.get(), &last, last + units.size(), &next, end, nullptr, isLast ? 1 : 0, &status);
        text += utf16ToUtf8({units.data(), last}).value_or("\xFF");
        text += U_FAILURE(status) != 0 ? "\xFF" : ""; // No UTF-8 has this byte.
    } while (next != end);
    return text;
}

std::string encodeWithMark(std::string_view text, const char* charset) {
    std::string marked = std::string{"\uFEFF"}.append(text);
    if (std::string_view{charset} == utf8Charset) {
        return marked;
    }
    std::string bytes(3 * marked.size(), '\0');
    UErrorCode status = U_ZERO_ERROR;
    bytes.resize(static_cast<std::size_t>(ucnv_convert(charset, utf8Charset, bytes.data(),
                                                       static_cast<std::int32_t>(bytes.size()), marked.data(),
                                                       static_cast<std::int32_t>(marked.size()), &status)));
    return bytes;
}

} // namespace orchard::api
