#pragma once

#include <filesystem>
#include <functional>
#include <histedit.h>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace orchard::cli {

/// Reads lines at a terminal, with editing, completion on Tab, and a history that is kept between runs.
class LineEditor {
public:
    /// Gives the words that could take the place of the last, unfinished one of a line.
    using Completer = std::function<std::vector<std::string>(std::string_view line)>;

    explicit LineEditor(Completer completer);
    LineEditor(const LineEditor&) = delete;
    LineEditor& operator=(const LineEditor&) = delete;

    /// With its newline. Nothing at the end of input.
    std::optional<std::string> read(std::string prompt);

private:
    static LineEditor& of(EditLine* editor);
    unsigned char complete();
    void remember(const std::string& line);

    Completer completer_;
    std::string prompt_;
    /// Empty if there is nowhere to keep it.
    std::filesystem::path historyFile_;
    std::unique_ptr<History, decltype(&history_end)> history_{history_init(), history_end};
    std::unique_ptr<EditLine, decltype(&el_end)> editor_{nullptr, el_end};
};

} // namespace orchard::cli
