#include "exposition.hpp"

#include <api/text.hpp>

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
    addText(metric,
            std::to_string(microseconds / million) + '.' + std::to_string(million + microseconds % million).substr(1),
            {});
}

void Exposition::addText(const Metric& metric, std::string_view value, std::string_view labels) {
    std::string& text = families_[metric.name];
    const std::size_t before = text.size();
    if (text.empty()) {
        text.append("# HELP ").append(metric.name).append(" ").append(metric.help);
        text.append("\n# TYPE ")
            .append(metric.name)
            .append(metric.name.ends_with("_total") ? " counter\n" : " gauge\n");
    }
    text.append(metric.name);
    if (!labels.empty()) {
        text.append("{").append(labels).append("}");
    }
    text.append(" ").append(value).append("\n");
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
