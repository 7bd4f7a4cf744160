#include "json/parse.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <utility>

namespace orchard::cli {
namespace {

/// Only after a value, so that {,} stays an error.
void dropTrailingComma(std::string& json) {
    const auto markBefore = [&](std::size_t end) {
        return std::string_view{json}.substr(0, end).find_last_not_of(" \t\r\n");
    };
    const std::size_t comma = markBefore(json.size());
    const std::size_t value = comma != json.npos && json[comma] == ',' ? markBefore(comma) : json.npos;
    if (value != json.npos && json[value] != '{' && json[value] != '[') {
        json[comma] = ' ';
    }
}

/// Rewrites what people type by hand as standard JSON, which is all that nlohmann/json reads.
std::string toStandardJson(std::string_view rest) {
    std::string json;
    json.reserve(rest.size());
    for (bool inString = false; !rest.empty();) {
        const char next = rest.front();
        std::size_t length = 1;
        if (next == '\0' || (inString && static_cast<unsigned char>(next) < ' ' && next != '\r' && next != '\n')) {
            json += fmt::format("\\u{:04x}", static_cast<int>(next));
        } else if (inString || next == '"') {
            inString = inString != (next == '"');
            const auto isSpecial = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
            const auto plain = static_cast<std::size_t>(std::ranges::find_if(rest, isSpecial) - rest.begin());
            length = next == '\\' ? 2 : std::max<std::size_t>(plain, 1);
            json += rest.substr(0, length);
        } else if (next == '#' || rest.starts_with("//")) {
            length = rest.find_first_of("\r\n");
        } else if (rest.starts_with("/*") && rest.find("*/", 2) != std::string_view::npos) {
            length = rest.find("*/", 2) + 2;
            json.append(length, ' ');
        } else if (constexpr std::string_view noBreakSpace = "\u00A0"; rest.starts_with(noBreakSpace)) {
            length = noBreakSpace.size();
            json.append(length, ' ');
        } else {
            if (next == '}' || next == ']') {
                dropTrailingComma(json);
            }
            json += static_cast<char>(std::tolower(static_cast<unsigned char>(next)));
        }
        rest.remove_prefix(std::min(length, rest.size()));
    }
    return json;
}

class TreeBuilder final : public nlohmann::json_sax<nlohmann::ordered_json> {
public:
    JsonNode takeRoot() { return std::move(open_.front().children.front()); }

    bool null() override { return add({}); }
    bool boolean(bool value) override { return add({.kind = Boolean, .text = value ? "true" : "false"}); }
    /// Only a number with a minus sign comes here.
    bool number_integer(std::int64_t value) override { return addNumber(value == 0 ? "-0" : std::to_string(value)); }
    bool number_unsigned(std::uint64_t value) override { return addNumber(std::to_string(value)); }
    bool number_float(double, const std::string& text) override { return addNumber(text); }
    bool string(std::string& text) override { return add({.kind = String, .text = std::move(text)}); }
    bool binary(binary_t&) override { return false; }
    bool start_object(std::size_t) override { return begin(Object); }
    bool start_array(std::size_t) override { return begin(Array); }
    bool end_object() override { return end(); }
    bool end_array() override { return end(); }
    bool key(std::string& name) override {
        open_.back().text = std::move(name);
        return true;
    }

    bool parse_error(std::size_t position, const std::string&, const nlohmann::json::exception& error) override {
        // The library's text goes on to quote the input, which may be huge or confidential.
        std::string_view cause = error.what();
        cause = cause.substr(0, std::min(cause.find("; last read"), cause.find(" parsing '")));
        cause.remove_prefix(cause.find(" - ") != cause.npos ? cause.find(" - ") + 3 : cause.find("] ") + 2);
        cause = cause == "invalid literal" ? "unexpected word (text goes in straight double quotes)" : cause;
        throw std::runtime_error{fmt::format("the JSON is not valid near byte {}: {}", position, cause)};
    }

private:
    using enum JsonNode::Kind;
    static constexpr std::size_t maxDepth = 32;
    static constexpr std::size_t maxValues = 1'000'000;

    bool addNumber(std::string text) { return add({.kind = Number, .text = std::move(text)}); }

    bool add(JsonNode node) {
        if (++values_ > maxValues) {
            throw std::runtime_error{fmt::format("the JSON has more than the limit of {} values", maxValues)};
        }
        node.key = std::exchange(open_.back().text, {});
        open_.back().children.push_back(std::move(node));
        return true;
    }

    bool begin(JsonNode::Kind kind) {
        if (open_.size() > maxDepth) {
            throw std::runtime_error{fmt::format("the JSON is nested deeper than the limit of {}", maxDepth)};
        }
        open_.push_back({kind});
        return true;
    }

    bool end() {
        JsonNode node = std::move(open_.back());
        open_.pop_back();
        return add(std::move(node));
    }

    /// A holder for the root, then the unfinished objects and arrays. An object's `text` holds its next member's key.
    std::vector<JsonNode> open_ = std::vector<JsonNode>(1);
    std::size_t values_ = 0;
};

} // namespace

JsonNode parseJson(std::string_view text) {
    TreeBuilder builder;
    nlohmann::ordered_json::sax_parse(toStandardJson(text), &builder);
    return builder.takeRoot();
}

} // namespace orchard::cli
