#include "mqsc/line_editor.hpp"

#include <api/text.hpp>

#include <algorithm>
#include <clocale>
#include <iostream>

namespace orchard::cli {
namespace {

constexpr int historyLength = 1000;

std::filesystem::path findHistoryFile() {
    const char* state = std::getenv("XDG_STATE_HOME");
    const char* home = std::getenv("HOME");
    std::filesystem::path folder;
    if (state != nullptr && *state == '/') {
        folder = std::filesystem::path{state} / "orchard";
    } else if (home != nullptr && *home == '/') {
        folder = std::filesystem::path{home} / ".local/state/orchard";
    }
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    return error ? std::filesystem::path{} : folder / "mqsc-history";
}

std::string commonStart(const std::vector<std::string>& sortedWords) {
    const std::string& first = sortedWords.front();
    return {first.begin(), std::ranges::mismatch(first, sortedWords.back()).in1};
}

} // namespace

LineEditor::LineEditor(Completer completer) : completer_{std::move(completer)}, historyFile_{findHistoryFile()} {
    // MQSC is UTF-8 whatever the locale says, and libedit drops the bytes that its locale cannot read.
    std::setlocale(LC_CTYPE, "C.UTF-8");
    editor_.reset(el_init("orchard", stdin, stdout, stderr));
    if (!editor_ || !history_) {
        throw std::runtime_error{"cannot set the terminal up for line editing; give the commands with -f"};
    }
    HistEvent event;
    history(history_.get(), &event, H_SETSIZE, historyLength);
    history(history_.get(), &event, H_SETUNIQUE, 1);
    history(history_.get(), &event, H_LOAD, historyFile_.c_str());

    EditLine* editor = editor_.get();
    el_set(editor, EL_CLIENTDATA, this);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, history_.get());
    el_set(editor, EL_PROMPT, +[](EditLine* asking) { return of(asking).prompt_.data(); });
    el_set(
        editor, EL_ADDFN, "complete", "Complete a keyword",
        +[](EditLine* asking, int) { return of(asking).complete(); });
    el_set(editor, EL_BIND, "^I", "complete", nullptr);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    el_source(editor, nullptr);
}

LineEditor& LineEditor::of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<LineEditor*>(self);
}

std::optional<std::string> LineEditor::read(std::string prompt) {
    prompt_ = std::move(prompt);
    int count = 0;
    const char* line = el_gets(editor_.get(), &count);
    if (line == nullptr) {
        std::cout << '\n';
        return std::nullopt;
    }
    remember(std::string{api::trimmed(line)});
    return line;
}

void LineEditor::remember(const std::string& line) {
    if (line.empty() || api::upperCased(line).find("PASSWORD") != std::string::npos) {
        return;
    }
    HistEvent event;
    history(history_.get(), &event, H_ENTER, line.c_str());
    history(history_.get(), &event, H_SAVE, historyFile_.c_str());
}

unsigned char LineEditor::complete() {
    const LineInfo* info = el_line(editor_.get());
    const std::string_view line{info->buffer, info->cursor};
    const std::vector<std::string> words = completer_(line);
    if (words.empty()) {
        return CC_ERROR;
    }
    const std::size_t typed = line.size() - (line.find_last_of(" \t,()") + 1);
    const std::string common = commonStart(words) + (words.size() == 1 && !words.front().ends_with('(') ? " " : "");
    if (common.size() <= typed) {
        std::cout << '\n' << api::joined(words, "  ") << std::endl;
        return CC_REDISPLAY;
    }
    el_deletestr(editor_.get(), static_cast<int>(typed));
    el_insertstr(editor_.get(), common.c_str());
    return CC_REFRESH;
}

} // namespace orchard::cli
