#pragma once

#include <api/descriptor.hpp>

#include <optional>
#include <string>
#include <string_view>

/// Failures throw std::runtime_error.
namespace orchard::cli {

/// Returns once the system has all of it.
void writeOut(std::string_view bytes);

/// A file or standard input, read as it comes. Use one of the reading functions throughout.
class Input {
public:
    /// "-" is standard input. A piece longer than `limit` bytes is refused.
    explicit Input(const std::string& path, std::size_t limit = std::string::npos);

    const std::string& name() const { return name_; }

    std::string readAll();
    /// The bytes that have come, at least one. Empty at the end.
    std::string readSome();
    /// The bytes up to the next LF. Empty at the end.
    std::optional<std::string> readRawLine();
    /// The next line as UTF-8. It takes a byte-order mark, UTF-16, and LF, CRLF or CR as the line's end.
    std::optional<std::string> readTextLine();

    /// Takes in what a pipe holds and closes it, so that its writer's next write fails. The reading functions then
    /// give all that was written, and wait no more. False, and nothing done, if the input is no pipe.
    bool closePipe();

private:
    enum class Encoding { Unknown, Utf8, Utf16LittleEndian, Utf16BigEndian };

    /// False at the end of the input.
    bool fill();
    bool has(std::size_t count);
    void detectEncoding();
    std::size_t unitSize() const { return encoding_ == Encoding::Utf8 ? 1 : 2; }
    char16_t unitAt(std::size_t offset) const;
    std::string takeText(std::size_t length);
    void checkLength(std::size_t length) const;

    std::string name_;
    std::size_t limit_;
    api::Descriptor file_;
    std::string buffer_;
    std::size_t start_ = 0;
    bool ended_ = false;
    bool afterCarriageReturn_ = false;
    Encoding encoding_ = Encoding::Unknown;
};

} // namespace orchard::cli
