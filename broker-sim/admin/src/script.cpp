#include "admin/script.hpp"

#include "messages.hpp"

#include <api/text.hpp>
#include <api/version.hpp>

#include <utility>

namespace orchard::admin {
namespace {

constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";
constexpr char dosEndOfFile = '\x1A';

/// Keeps one byte past the limit, which is enough for the lexer to refuse the command.
void appendBounded(std::string& text, std::string_view more) {
    text += more.substr(0, longestCommand + 1 - text.size());
}

bool isEndCommand(std::string_view text) {
    const std::string word = api::upperCased(api::trimmed(text.substr(0, text.size() - (text.ends_with(';') ? 1 : 0))));
    return word == "END" || word == "EXIT" || word == "QUIT";
}

std::string counted(std::size_t count, std::string_view none, std::string_view one, std::string_view several) {
    return count > 1 ? fmt::format("{}{}\n", count, several) : fmt::format("{}\n", count == 0 ? none : one);
}

} // namespace

void ScriptRun::finish() {
    splitLines(decoder_.decode({}));
    if (!line_.empty() && !ended_) {
        takeLine(std::exchange(line_, {}));
    }
    if (continues()) {
        const std::string text = fmt::format("The script ends after {}, in the middle of a command.", sign_);
        sign_ = '\0';
        conclude(failure(SyntaxError(command_.size(), text), command_));
    }
}

void ScriptRun::splitLines(std::string_view text) {
    while (!text.empty() && !ended_) {
        if (std::exchange(afterReturn_, false) && text.front() == '\n') {
            text.remove_prefix(1);
            continue;
        }
        const std::size_t end = text.find_first_of("\r\n");
        appendBounded(line_, text.substr(0, end));
        if (end == std::string_view::npos) {
            return;
        }
        afterReturn_ = text[end] == '\r';
        text.remove_prefix(end + 1);
        takeLine(std::exchange(line_, {}));
    }
}

void ScriptRun::takeLine(std::string_view line) {
    ++lineNumber_;
    const bool wasCut = line.size() > longestCommand;
    if (line.starts_with(byteOrderMark)) { // Scripts that are joined with `cat` have one each.
        line.remove_prefix(byteOrderMark.size());
    }
    if (line.ends_with(dosEndOfFile)) {
        line.remove_suffix(1);
    }
    const std::string_view content = api::trimmed(line);
    const bool isComment = line.starts_with('*') || (!continues() && content.starts_with('*'));
    if (isComment || (!wasCut && (content.empty() || (!continues() && content == ";")))) {
        echo(line, false);
        return;
    }
    echo(line, !continues());
    if (!continues()) {
        if (isEndCommand(content)) {
            ended_ = true;
            return;
        }
        commandLine_ = lineNumber_;
    }
    std::string_view part = sign_ == '-' ? std::string_view(line.begin(), content.end()) : content;
    sign_ = part.ends_with('+') || part.ends_with('-') ? part.back() : '\0';
    part.remove_suffix(continues() ? 1 : 0);
    appendBounded(command_, part);
    if (wasCut) {
        command_.resize(longestCommand + 1, ' ');
    }
    if (!continues()) {
        conclude(hooks_.execute(command_));
    }
}

void ScriptRun::echo(std::string_view line, bool startsCommand) const {
    if (hooks_.echo) {
        hooks_.echo(fmt::format("{:>6} : {}\n", startsCommand ? std::to_string(commands_ + 1) : "", printable(line)));
    }
}

bool ScriptRun::isRepeatedNotice(const Record& record) {
    constexpr std::string_view opening = "ORC0001W: ";
    if (!record.text.starts_with(opening)) {
        return false;
    }
    // One about attributes starts with their names.
    const std::string_view text = std::string_view(record.text).substr(opening.size());
    const std::size_t end = std::min(text.find(" is stored and"), text.find(" are stored and"));
    if (end == std::string_view::npos && !text.starts_with("While CONNAUTH")) {
        return false;
    }
    const std::size_t before = noticed_.size();
    for (const std::string& subject : api::split(text.substr(0, end), ",")) {
        noticed_.emplace(api::trimmed(subject));
    }
    return noticed_.size() == before;
}

void ScriptRun::conclude(Reply reply) {
    ++commands_;
    if (hooks_.foldsNotices) {
        foldedNotices_ += std::erase_if(reply.records, [this](const Record& each) { return isRepeatedNotice(each); });
    }
    if (!reply.succeeded()) {
        ++(reply.hasSyntaxError() ? syntaxErrors_ : failures_);
    }
    hooks_.report(std::exchange(command_, {}), commandLine_, reply);
}

std::string ScriptRun::summary(bool checkedOnly) const {
    std::string text =
        foldedNotices_ == 0
            ? ""
            : counted(foldedNotices_, "", "One notice of no effect was left out, as it repeats an earlier one.",
                      " notices of no effect were left out, as they repeat earlier ones.");
    text += counted(commands_, "No MQSC commands read.", "One MQSC command read.", " MQSC commands read.");
    text += counted(syntaxErrors_, "No commands have a syntax error.", "One command has a syntax error.",
                    " commands have a syntax error.");
    if (!checkedOnly) {
        text +=
            counted(failures_, "All valid MQSC commands were processed.",
                    "One valid MQSC command could not be processed.", " valid MQSC commands could not be processed.");
    }
    return text;
}

std::string reportOpening(std::string_view queueManager) {
    return fmt::format("Orchard {}\nStarting MQSC {}.\n\n\n", api::version(),
                       queueManager.empty() ? "to check syntax only" : "for queue manager " + printable(queueManager));
}

} // namespace orchard::admin
