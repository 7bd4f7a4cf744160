#include <match/topic_pattern.hpp>

#include "glob.hpp"

#include <fmt/core.h>

namespace orchard::match {
namespace {

struct Compiled {
    Glob glob;
    std::vector<std::string> stem;
    bool hasWildcards = false;
};

Compiled compileLevels(std::string_view text) {
    Compiled result;
    for (const std::string_view level : splitLevels(text)) {
        if (level == "#") {
            result.glob.addAnyRun();
            result.hasWildcards = true;
        } else if (level == "+") {
            result.glob.addAnyOne();
            result.hasWildcards = true;
        } else {
            result.glob.addLiteral(level);
            if (!result.hasWildcards) {
                result.stem.emplace_back(level);
            }
        }
    }
    return result;
}

std::string_view takeEscaped(Characters& characters, std::size_t position) {
    const std::string_view escaped = characters.atEnd() ? "" : characters.take();
    if (escaped != "*" && escaped != "?" && escaped != "%") {
        throw PatternError(fmt::format(
            "the % at position {} of the topic string must be followed by *, ? or %; write %% for a percent sign",
            position));
    }
    return escaped;
}

Compiled compileCharacters(std::string_view text) {
    Compiled result;
    std::string prefix;
    Characters characters(text);
    for (std::size_t position = 1; !characters.atEnd(); ++position) {
        std::string_view character = characters.take();
        if (character == "*") {
            result.glob.addAnyRun();
            result.hasWildcards = true;
        } else if (character == "?") {
            result.glob.addAnyOne();
            result.hasWildcards = true;
        } else {
            if (character == "%") {
                character = takeEscaped(characters, position++);
            }
            result.glob.addLiteral(character);
            if (!result.hasWildcards) {
                prefix += character;
            }
        }
    }
    const std::vector<std::string_view> levels = splitLevels(prefix);
    result.stem.assign(levels.begin(), levels.end());
    if (result.hasWildcards && !result.stem.empty()) {
        result.stem.pop_back();
    }
    return result;
}

} // namespace

struct TopicPattern::Program {
    WildcardScheme scheme;
    Glob glob;
};

std::vector<std::string_view> splitLevels(std::string_view topic) {
    std::vector<std::string_view> result;
    for (Levels levels(topic); !levels.atEnd();) {
        result.push_back(levels.take());
    }
    return result;
}

TopicPattern::TopicPattern(std::string_view text, WildcardScheme scheme) {
    Compiled compiled = scheme == WildcardScheme::Topic ? compileLevels(text) : compileCharacters(text);
    Parts parts{std::move(compiled.stem), nullptr};
    parts.stem.shrink_to_fit();
    if (compiled.hasWildcards) {
        parts.program = std::make_shared<const Program>(Program{scheme, std::move(compiled.glob)});
    }
    parts_ = std::make_shared<const Parts>(std::move(parts));
}

bool TopicPattern::matches(std::string_view topic) const {
    if (const Program* program = parts_->program.get()) {
        return program->scheme == WildcardScheme::Topic ? program->glob.matches(Levels(topic))
                                                        : program->glob.matches(Characters(topic));
    }
    Levels levels(topic);
    for (const std::string& level : stem()) {
        if (levels.atEnd() || levels.take() != level) {
            return false;
        }
    }
    return levels.atEnd();
}

} // namespace orchard::match
