#include <api/json.hpp>
#include <api/text.hpp>
#include <api/text_file.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace orchard::api {
namespace {

constexpr auto none = std::string_view::npos;
constexpr std::size_t maxValues = 1'000'000;

bool isNumber(std::string_view word) {
    return word.find_first_of("-0123456789") == 0 && word.find_first_not_of("+-.0123456789eE") == none &&
           parseFloating<double>(word);
}

class Parser {
public:
    Parser(std::string_view text, const std::string& fileName) : size_{text.size()}, rest_{text}, fileName_{fileName} {}

    Json document() {
        Json root;
        skipSpace();
        if (!rest_.empty()) {
            root.line = line_;
            readValue(root, 0);
            skipSpace();
        }
        if (!rest_.empty()) {
            fail("there is more text after the end of the JSON; look for a } too many");
        }
        return root;
    }

private:
    [[noreturn]] void fail(const std::string& why) const {
        throw FileError{fmt::format("{}:{}: {}", fileName_, line_, why)};
    }

    [[noreturn]] void failExpecting(const std::string& expected) const {
        if (rest_.starts_with('\'') || rest_.starts_with("\u201C") || rest_.starts_with("\u201D") ||
            rest_.starts_with("\u2018")) {
            fail("text goes in straight double quotes (\"), not single or curly ones");
        }
        fail(fmt::format("expected {}{}", expected, rest_.empty() ? ", but the file ends here" : ""));
    }

    std::size_t offset() const { return size_ - rest_.size(); }

    bool take(std::string_view token) {
        const bool present = rest_.starts_with(token);
        rest_.remove_prefix(present ? token.size() : 0);
        return present;
    }

    bool takeLineEnd() {
        const std::size_t length = lineEndLength(rest_);
        rest_.remove_prefix(length);
        line_ += length != 0 ? 1 : 0;
        return length != 0;
    }

    void skipBlockComment() {
        if (rest_.find("*/") == none) {
            fail("the comment that starts here has no */");
        }
        while (!take("*/")) {
            if (!takeLineEnd()) {
                rest_.remove_prefix(1);
            }
        }
    }

    void skipSpace() {
        for (;;) {
            if (take(" ") || takeLineEnd() || take("\t") || take("\u00A0")) {
                continue;
            }
            if (take("//") || take("#")) {
                rest_.remove_prefix(std::min(rest_.find_first_of("\r\n"), rest_.size()));
            } else if (take("/*")) {
                skipBlockComment();
            } else {
                return;
            }
        }
    }

    void readValue(Json& value, int depth) {
        if (++values_ > maxValues) {
            fail(fmt::format("the file has more than the limit of {} values", maxValues));
        }
        value.begin = offset();
        if (take("{")) {
            value.type = Json::Type::Object;
            readChildren(value, "}", depth + 1);
        } else if (take("[")) {
            value.type = Json::Type::Array;
            readChildren(value, "]", depth + 1);
        } else if (take("\"")) {
            value.type = Json::Type::String;
            value.text = readString();
        } else {
            readWord(value);
        }
        value.end = offset();
    }

    void readWord(Json& value) {
        const std::string_view word = trimmed(rest_.substr(0, rest_.find_first_of(" \t\r\n,]}/#")));
        if (equalsIgnoringCase(word, "true") || equalsIgnoringCase(word, "false")) {
            value.type = Json::Type::Boolean;
        } else if (isNumber(word)) {
            value.type = Json::Type::Number;
        } else if (!equalsIgnoringCase(word, "null")) {
            failExpecting(value.key.empty()
                              ? "JSON, which begins with {"
                              : fmt::format("a value for {} (text goes in double quotes)", quote(value.key)));
        }
        value.text = value.type == Json::Type::Null ? "" : word;
        rest_.remove_prefix(word.size());
    }

    void readKey(Json& member) {
        if (!take("\"")) {
            failExpecting("a name in double quotes, or }");
        }
        member.key = readString();
        skipSpace();
        if (!take(":")) {
            failExpecting("a : after the name");
        }
        skipSpace();
    }

    void readChildren(Json& parent, std::string_view closer, int depth) {
        if (depth > maxJsonDepth) {
            fail(fmt::format("the JSON is nested deeper than the limit of {}", maxJsonDepth));
        }
        const int opened = line_;
        for (skipSpace(); !take(closer); skipSpace()) {
            if (rest_.empty()) {
                failExpecting(fmt::format("a {} to close what line {} opens", closer, opened));
            }
            if (!parent.children.empty() && parent.children.back().comma == 0) {
                failExpecting(
                    fmt::format("a comma after the value on line {}, or {}", parent.children.back().line, closer));
            }
            Json& child = parent.children.emplace_back(Json{.line = line_, .keyBegin = offset()});
            if (parent.isObject()) {
                readKey(child);
            }
            readValue(child, depth);
            skipSpace();
            child.comma = take(",") ? offset() - 1 : 0;
        }
    }

    std::string readString() {
        std::size_t end = rest_.find_first_of("\"\\\r\n");
        while (end != none && rest_[end] == '\\') {
            end = rest_.find_first_of("\"\\\r\n", end + 2);
        }
        if (end == none || rest_[end] != '"') {
            fail("a closing double quote is missing on this line; inside text, write \\\\ for a backslash");
        }
        const std::string_view written = rest_.substr(0, end);
        rest_.remove_prefix(end + 1);
        if (!isValidUtf8(written)) {
            fail("this line is not valid UTF-8; save the file as UTF-8");
        }
        return written.find('\\') == none ? std::string{written} : unescaped(written);
    }

    std::string unescaped(std::string_view written) const {
        std::string literal = "\"";
        for (bool isEscaped = false; const char c : written) {
            // People type tabs into text, which JSON allows only as escapes.
            literal += static_cast<std::uint8_t>(c) < ' ' && !isEscaped ? "\\u00" + toHex({&c, 1}) : std::string{c};
            isEscaped = c == '\\' && !isEscaped;
        }
        const auto text = nlohmann::json::parse(literal + '"', nullptr, false);
        if (!text.is_string()) {
            fail("a backslash starts no valid escape; write \\\\ for a backslash");
        }
        return text.get<std::string>();
    }

    std::size_t size_;
    std::string_view rest_;
    const std::string& fileName_;
    int line_ = 1;
    std::size_t values_ = 0;
};

} // namespace

const Json* Json::find(std::string_view name) const noexcept {
    const auto member =
        std::ranges::find_if(children, [&](const Json& child) { return equalsIgnoringCase(trimmed(child.key), name); });
    return member == children.end() ? nullptr : &*member;
}

Json parseJson(std::string_view text, const std::string& fileName) {
    return Parser{text, fileName}.document();
}

std::string jsonString(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace orchard::api
