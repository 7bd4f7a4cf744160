#include "exit.hpp"
#include "messages/sender.hpp"
#include "streams.hpp"

#include <core/base/limits.hpp>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <unistd.h>

namespace orchard::cli {
namespace {

std::string remainingLines(const Sender::Items& unsent, Input& input) {
    std::string lines;
    for (const std::string& line : unsent) {
        lines += line + '\n';
    }
    try {
        while (const std::optional<std::string> line = input.readTextLine()) {
            lines += *line + '\n';
        }
    } catch (const std::runtime_error&) { // What cannot be read as lines of text was not written by `receive`.
    }
    return lines;
}

/// The path of a new file that only its owner can read. Empty if it cannot be written.
std::string saveToNewFile(std::string_view content) {
    constexpr std::string_view suffix = ".jsonl";
    const char* folder = std::getenv("TMPDIR");
    // Unlike /tmp, this outlasts a restart of the machine.
    std::string path =
        std::string{folder != nullptr && *folder != '\0' ? folder : "/var/tmp"} + "/orchard-unsent-XXXXXX";
    path += suffix;
    const std::unique_ptr<FILE, int (*)(FILE*)> file{::fdopen(::mkstemps(path.data(), suffix.size()), "w"),
                                                     std::fclose};
    if (file && (std::fwrite(content.data(), content.size(), 1, file.get()) != 1 || std::fflush(file.get()) != 0 ||
                 ::fsync(::fileno(file.get())) != 0)) {
        ::unlink(path.c_str());
        return {};
    }
    return file ? path : "";
}

/// After a failure, if the input is a pipe, saves the unsent lines and the rest of the pipe to a new file. They may be
/// the only copy, because `orchard receive` acknowledges a message once it has been read. Returns text to append to
/// the error, which says where they are. It is empty if there were none.
std::string saveUnsent(const Sender::Items& unsent, Input& input) {
    const std::string lines = input.closePipe() ? remainingLines(unsent, input) : "";
    if (lines.empty()) {
        return {};
    }
    const std::string path = saveToNewFile(lines);
    if (path.empty()) {
        std::cerr << lines;
    }
    return "; the lines that had come and were not sent are " +
           (path.empty() ? "above, because no file could be made for them" : "in " + path);
}

/// Waits for one line, and adds with it those that have already come.
void readWaitingLines(Input& input, bool raw, Sender::Items& lines) {
    do {
        if (std::optional<std::string> line = raw ? input.readRawLine() : input.readTextLine()) {
            lines.push_back(std::move(*line));
        }
    } while (input.hasLine());
}

void sendJsonLines(const SendOptions& options) {
    constexpr std::size_t longestEscape = std::string_view{"\\u0000"}.size();
    Input input{options.file.empty() ? "-" : options.file, core::limits::messageLength * longestEscape};
    Sender::Items unsent;
    try {
        Sender sender{options};
        sender.sendAll(input.name() + ", line ", unsent, [&] { readWaitingLines(input, /*raw=*/false, unsent); });
        sender.confirm();
    } catch (const UsageError& error) {
        throw UsageError{error.what() + saveUnsent(unsent, input)};
    } catch (const std::runtime_error& error) {
        if (const std::string savedTo = saveUnsent(unsent, input); !savedTo.empty()) {
            throw std::runtime_error{error.what() + savedTo};
        }
        throw;
    }
}

} // namespace

void send(const SendOptions& options) {
    if (options.json && options.texts.empty()) {
        sendJsonLines(options);
        return;
    }
    Sender sender{options};
    Sender::Items unsent{options.texts.begin(), options.texts.end()};
    if (!unsent.empty()) {
        sender.sendAll("message ", unsent, [] {});
    } else if (!options.file.empty()) {
        sender.send(Input{options.file, core::limits::messageLength}.readAll());
    } else {
        Input input{"-", core::limits::messageLength};
        sender.sendAll(input.name() + ", line ", unsent, [&] { readWaitingLines(input, options.bytes, unsent); });
    }
    sender.confirm();
}

} // namespace orchard::cli
