#include <api/text.hpp>
#include <api/text_file.hpp>
#include <orchard/jms/exceptions.hpp>

#include <array>
#include <cerrno>
#include <cstdio>
#include <system_error>

namespace orchard::api {
namespace {

using Encoding = TextFile::Encoding;

constexpr std::string_view byteOrderMarkInUtf8 = "\xEF\xBB\xBF";

[[noreturn]] void fail(const std::string& path, const std::string& why) {
    throw jms::JMSException{"cannot read " + path + ": " + why};
}

std::string readBytes(const std::string& path) {
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> file{std::fopen(path.c_str(), "rbe")};
    if (!file) {
        fail(path, std::generic_category().message(errno));
    }
    std::string bytes;
    std::array<char, 16384> buffer{};
    while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
        if (bytes.append(buffer.data(), count).size() > maxTextFileSize) {
            fail(path, "it is larger than the limit of " + std::to_string(maxTextFileSize >> 20) + " MiB");
        }
    }
    if (std::ferror(file.get()) != 0) {
        fail(path, std::generic_category().message(errno));
    }
    return bytes;
}

/// Without a mark, UTF-16 shows in the zero byte of the first character, which is ASCII in every format read here.
Encoding encodingOf(std::string_view bytes) {
    if (bytes.size() >= 2 && (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0')) {
        return bytes[0] == '\0' ? Encoding::Utf8 : Encoding::Utf16LittleEndian;
    }
    return bytes.starts_with("\xFE\xFF") || bytes.starts_with('\0') ? Encoding::Utf16BigEndian : Encoding::Utf8;
}

std::optional<std::string> decodeUtf16(std::string_view bytes, bool bigEndian) {
    std::u16string units;
    for (; bytes.size() >= 2; bytes.remove_prefix(2)) {
        const auto high = static_cast<std::uint8_t>(bytes[bigEndian ? 0 : 1]);
        const auto low = static_cast<std::uint8_t>(bytes[bigEndian ? 1 : 0]);
        units.push_back(static_cast<char16_t>(high << 8 | low));
    }
    return bytes.empty() ? utf16ToUtf8(units) : std::nullopt;
}

} // namespace

TextFile readTextFile(const std::string& path) {
    TextFile file{readBytes(path)};
    file.encoding = encodingOf(file.text);
    if (file.encoding != Encoding::Utf8) {
        file.text = decodeUtf16(file.text, file.encoding == Encoding::Utf16BigEndian).value_or(std::string(1, '\0'));
    }
    if (file.text.find('\0') != std::string::npos) {
        fail(path, "it is not text in UTF-8 or UTF-16; save it as UTF-8");
    }
    file.byteOrderMark = file.text.starts_with(byteOrderMarkInUtf8);
    file.text.erase(0, file.byteOrderMark ? byteOrderMarkInUtf8.size() : 0);
    return file;
}

std::string TextFile::encoded() const {
    std::string utf8 = std::string{byteOrderMark ? byteOrderMarkInUtf8 : ""} + text;
    if (encoding == Encoding::Utf8) {
        return utf8;
    }
    const std::u16string units = utf8ToUtf16(utf8).value();
    const bool bigEndian = encoding == Encoding::Utf16BigEndian;
    std::string bytes;
    for (const char16_t unit : units) {
        bytes.push_back(static_cast<char>(bigEndian ? unit >> 8 : unit));
        bytes.push_back(static_cast<char>(bigEndian ? unit : unit >> 8));
    }
    return bytes;
}

std::string pathOfFileUrl(std::string_view url) {
    if (startsWithIgnoringCase(url, "file://localhost/")) {
        return percentDecoded(url.substr(std::string_view{"file://localhost"}.size()));
    }
    for (const std::string_view prefix : {"file://", "file:"}) {
        if (startsWithIgnoringCase(url, prefix)) {
            return percentDecoded(url.substr(prefix.size()));
        }
    }
    return std::string{url};
}

} // namespace orchard::api
