#pragma once

#include "admin/reply.hpp"

#include <api/text_decoder.hpp>

#include <functional>
#include <set>

namespace orchard::admin {

/// The exit codes of a run.
constexpr int someCommandFailed = 10, nothingRan = 20;

/// Joins the lines of an MQSC script into commands as they arrive, runs each, and counts the failures.
class ScriptRun {
public:
    struct Hooks {
        std::function<Reply(const std::string& command)> execute;
        /// Gets each line as the report shows it, with its newline. May be empty.
        std::function<void(const std::string& line)> echo;
        /// `line` is where the command starts, counted from 1.
        std::function<void(const std::string& command, std::size_t line, const Reply& reply)> report;
        /// Leaves out a notice of no effect that says nothing new, and counts it in the summary.
        bool foldsNotices = false;
    };

    explicit ScriptRun(Hooks hooks) : hooks_(std::move(hooks)) {}

    /// Takes the next bytes of the script: UTF-8, or UTF-16 with a byte-order mark, with any kind of line end.
    void feed(std::string_view bytes) { splitLines(decoder_.decode(bytes, false)); }
    /// The script has no more bytes.
    void finish();

    /// Whether END, EXIT or QUIT was read. What follows it is passed over.
    bool hasEnded() const { return ended_; }
    /// Whether the last line ended in `+` or `-`.
    bool continues() const { return sign_ != '\0'; }
    /// The lines so far of a command that continues.
    const std::string& unfinished() const { return command_; }

    /// The closing lines of the report. Commands that were only checked have no line about their processing.
    std::string summary(bool checkedOnly = false) const;
    int exitCode() const { return syntaxErrors_ + failures_ == 0 ? 0 : someCommandFailed; }

private:
    void splitLines(std::string_view text);
    void takeLine(std::string_view line);
    void echo(std::string_view line, bool startsCommand) const;
    void conclude(Reply reply);
    bool isRepeatedNotice(const Record& record);

    Hooks hooks_;
    api::TextDecoder decoder_;
    std::string line_;
    bool afterReturn_ = false;
    std::size_t lineNumber_ = 0;
    std::string command_;
    std::size_t commandLine_ = 0;
    /// The `+` or `-` that ended the last line of a command that continues.
    char sign_ = '\0';
    bool ended_ = false;
    std::size_t commands_ = 0;
    std::size_t syntaxErrors_ = 0;
    std::size_t failures_ = 0;
    /// What the notices so far were about.
    std::set<std::string> noticed_;
    std::size_t foldedNotices_ = 0;
};

/// The opening lines of a report. The name is empty when commands are only checked.
std::string reportOpening(std::string_view queueManager);

} // namespace orchard::admin
