#pragma once

#include <api/descriptor.hpp>
#include <api/text_decoder.hpp>

#include <optional>
#include <string>
#include <string_view>

/// Failures throw std::runtime_error.
namespace orchard::cli {

/// Returns once the system has all of it.
void writeOut(std::string_view bytes);
/// If standard output is a pipe, waits until all that was written has been read. Throws if the reader leaves first.
void awaitReader();
/// Whether standard output is a pipe that nobody reads any more.
bool hasReaderLeft();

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
    std::optional<std::string> readRawLine() { return takeLine('\n'); }
    /// The next line, decoded by api::TextDecoder. It ends at LF, CRLF or CR.
    std::optional<std::string> readTextLine();
    /// Whether the next line has already been read from the system, up to its end.
    bool hasLine() const;

    /// Buffers what a pipe holds and closes it, so that its writer's next write fails. readTextLine() then returns what
    /// was buffered, except a line that the writer had not finished. Does nothing and returns false if the input is not
    /// a pipe.
    bool closePipe();

private:
    /// False at the end of the input.
    bool fill();
    bool has(std::size_t count);
    /// The next line, which ends at LF or at `otherEnd`.
    std::optional<std::string> takeLine(char otherEnd);
    void checkLength(std::size_t length) const;

    std::string name_;
    std::size_t limit_;
    api::Descriptor file_;
    std::string buffer_;
    std::size_t start_ = 0;
    bool ended_ = false;
    bool afterCarriageReturn_ = false;
    /// Set by readTextLine() and closePipe(). From then on `buffer_` holds decoded text.
    std::optional<api::TextDecoder> decoder_;
};

} // namespace orchard::cli
