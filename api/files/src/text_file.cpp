#include <api/text_file.hpp>

#include <api/text.hpp>
#include <api/text_decoder.hpp>
#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>

namespace orchard::api {
namespace {

[[noreturn]] void fail(const std::string& path, const std::string& why) {
    throw FileError{fmt::format("cannot read {}: {}", path, why)};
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
            fail(path, fmt::format("it is larger than the limit of {} MiB", maxTextFileSize >> 20));
        }
    }
    if (std::ferror(file.get()) != 0) {
        fail(path, std::generic_category().message(errno));
    }
    return bytes;
}

} // namespace

TextFile readTextFile(const std::string& path) {
    TextDecoder decoder;
    std::string text = decoder.decode(readBytes(path));
    if (text.find('\0') != std::string::npos) {
        fail(path, "it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8");
    }
    return {std::move(text), decoder.markedCharset()};
}

std::string TextFile::encoded() const {
    return markedCharset != nullptr ? encodeWithMark(text, markedCharset) : text;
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
