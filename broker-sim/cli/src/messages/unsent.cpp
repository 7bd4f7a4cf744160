#include "messages/unsent.hpp"

#include <cstdlib>
#include <iostream>
#include <unistd.h>

namespace orchard::cli {
namespace {

std::string remainingLines(Input& input) {
    std::string lines;
    try {
        while (const std::optional<std::string> line = input.readTextLine()) {
            lines += *line + '\n';
        }
    } catch (const std::runtime_error&) { // What cannot be read as lines of text was not written by `receive`.
    }
    return lines;
}

/// The path of a new file that only its owner can read. Empty if it cannot be written.
std::string save(std::string_view content) {
    constexpr std::string_view suffix = ".jsonl";
    const char* folder = std::getenv("TMPDIR");
    // Unlike /tmp, this outlasts a restart of the machine.
    std::string path =
        std::string{folder != nullptr && *folder != '\0' ? folder : "/var/tmp"} + "/orchard-unsent-XXXXXX";
    path += suffix;
    const api::Descriptor file{::mkstemps(path.data(), suffix.size())};
    while (file && !content.empty()) {
        const ssize_t count = ::write(file.get(), content.data(), content.size());
        if (count < 0) {
            break;
        }
        content.remove_prefix(static_cast<std::size_t>(count));
    }
    if (file && (!content.empty() || ::fsync(file.get()) != 0)) {
        ::unlink(path.c_str());
        return {};
    }
    return file ? path : "";
}

} // namespace

std::string saveUnsent(const std::optional<std::string>& currentLine, Input& input) {
    const std::string lines = input.closePipe() ? (currentLine ? *currentLine + '\n' : "") + remainingLines(input) : "";
    if (lines.empty()) {
        return {};
    }
    const std::string path = save(lines);
    if (path.empty()) {
        std::cerr << lines;
    }
    return "; the lines that had come and were not sent are " +
           (path.empty() ? "above, because no file could be made for them" : "in " + path);
}

} // namespace orchard::cli
