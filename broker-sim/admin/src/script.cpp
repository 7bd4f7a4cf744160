#include "admin/script.hpp"

#include "messages.hpp"

#include <api/text.hpp>
#include <api/version.hpp>

#include <algorithm>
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
    return (count == 0   ? std::string(none)
            : count == 1 ? std::string(one)
                         : std::to_string(count).append(several)) +
           '\n';
}

} // namespace

void ScriptRun::feed(std::string_view bytes) {
    undecoded_ += bytes;
    detectEncoding();
    if (encoding_ != Encoding::Unknown) {
        splitLines(encoding_ == Encoding::Utf8 ? std::exchange(undecoded_, {}) : takeUtf16());
    }
}

void ScriptRun::finish() {
    splitLines(std::exchange(undecoded_, {}));
    if (!line_.empty() && !ended_) {
        takeLine(std::exchange(line_, {}));
    }
    if (continues()) {
        const std::string text = std::string("The script ends after ") + sign_ + ", in the middle of a command.";
        sign_ = '\0';
        conclude(failure(SyntaxError(command_.size(), text), command_));
    }
}

void ScriptRun::detectEncoding() {
    if (encoding_ != Encoding::Unknown || undecoded_.empty() || undecoded_ == "\xFF" || undecoded_ == "\xFE") {
        return;
    }
    encoding_ = undecoded_.starts_with("\xFF\xFE")   ? Encoding::Utf16Little
                : undecoded_.starts_with("\xFE\xFF") ? Encoding::Utf16Big
                                                     : Encoding::Utf8;
}

std::string ScriptRun::takeUtf16() {
    const auto unitAt = [this](std::size_t at) {
        const auto first = static_cast<unsigned char>(undecoded_[at]);
        const auto second = static_cast<unsigned char>(undecoded_[at + 1]);
        return static_cast<char16_t>(encoding_ == Encoding::Utf16Big ? first << 8 | second : second << 8 | first);
    };
    std::string text;
    std::size_t at = 0;
    while (at + 2 <= undecoded_.size()) {
        std::u16string units(1, unitAt(at));
        if (const bool startsPair = (units[0] & 0xFC00) == 0xD800; startsPair) {
            if (at + 4 > undecoded_.size()) {
                break;
            }
            units += unitAt(at + 2);
        }
        // Half a pair becomes a byte that the lexer refuses.
        text += api::utf16ToUtf8(units).value_or("\xFF");
        at += 2 * units.size();
    }
    undecoded_.erase(0, at);
    return text;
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
    if (line.starts_with(byteOrderMark)) {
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
    constexpr std::size_t width = 6;
    if (hooks_.echo) {
        std::string number = startsCommand ? std::to_string(commands_ + 1) : "";
        number.insert(0, width - std::min(width, number.size()), ' ');
        hooks_.echo(number + " : " + printable(line) + '\n');
    }
}

void ScriptRun::conclude(const Reply& reply) {
    ++commands_;
    if (!reply.succeeded()) {
        ++(reply.hasSyntaxError() ? syntaxErrors_ : failures_);
    }
    hooks_.report(std::exchange(command_, {}), commandLine_, reply);
}

std::string ScriptRun::summary(bool checkedOnly) const {
    std::string text = counted(commands_, "No MQSC commands read.", "One MQSC command read.", " MQSC commands read.");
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
    return "Orchard " + api::version() + "\n" +
           (queueManager.empty() ? "Starting MQSC to check syntax only"
                                 : "Starting MQSC for queue manager " + printable(queueManager)) +
           ".\n\n\n";
}

} // namespace orchard::admin
