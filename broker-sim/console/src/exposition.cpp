#include "exposition.hpp"

#include <api/text.hpp>

#include <fmt/core.h>

namespace orchard::console {

std::string label(std::string_view name, std::string_view value) {
    std::string text = std::string(name) + "=\"";
    while (!value.empty()) {
        const std::optional<char32_t> character = api::takeCodePoint(value);
        if (!character) {
            api::appendHex(text += '%', static_cast<std::uint8_t>(value.front()));
            value.remove_prefix(1);
        } else if (*character == '\n') {
            text += "\\n";
        } else {
            text += *character == '"' || *character == '\\' ? "\\" : "";
            api::appendUtf8(text, *character);
        }
    }
    return text + '"';
}

void Exposition::add(const Metric& metric, std::uint64_t value, std::string_view labels) {
    addText(metric, std::to_string(value), labels);
}

void Exposition::addSeconds(const Metric& metric, std::uint64_t microseconds) {
    constexpr std::uint64_t million = 1'000'000;
    addText(metric, fmt::format("{}.{:06}", microseconds / million, microseconds % million), {});
}

void Exposition::addText(const Metric& metric, std::string_view value, std::string_view labels) {
    std::string& text = families_[metric.name];
    const std::size_t before = text.size();
    if (text.empty()) {
        text = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", metric.name, metric.help,
                           metric.name.ends_with("_total") ? "counter" : "gauge");
    }
    text += labels.empty() ? fmt::format("{} {}\n", metric.name, value)
                           : fmt::format("{}{{{}}} {}\n", metric.name, labels, value);
    size_ += text.size() - before;
}

std::string Exposition::finish() {
    std::string whole;
    whole.reserve(size_);
    for (; !families_.empty(); families_.erase(families_.begin())) {
        whole += families_.begin()->second;
    }
    return whole;
}

} // namespace orchard::console
