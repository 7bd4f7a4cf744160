#include "mapping/bodies.hpp"

#include <fmt/core.h>

namespace orchard::mq {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::string_view entry = "elt";

wire::FolderValue toFolderValue(const jms::Value& value) {
    return std::visit(
        []<class T>(const T& content) -> wire::FolderValue {
            if constexpr (std::is_same_v<T, jms::Bytes>) {
                return wire::Binary{{content.begin(), content.end()}};
            } else {
                return content;
            }
        },
        value);
}

void writeValue(std::string& out, std::string_view name, const jms::Value& value, std::string_view what,
                std::optional<std::string_view> key = std::nullopt) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        requireUtf8(*text, what, key.value_or(name == entry ? "" : name));
        if (!key) {
            wire::appendText(out, name, *text);
            return;
        }
    }
    wire::appendValue(out, name, toFolderValue(value), key);
}

std::string checked(std::string text) {
    if (api::findInvalidUtf8(text) != npos) {
        throw wire::WireError("an element holds text that is not UTF-8");
    }
    return text;
}

wire::FolderReader openBody(std::string_view markup, std::string_view root) {
    wire::FolderReader reader(markup);
    if (!markup.empty() && reader.name() != root) {
        throw wire::WireError(fmt::format("the body is not a {}", root));
    }
    return reader;
}

} // namespace

void requireUtf8(std::string_view text, std::string_view what, std::string_view name) {
    if (const std::size_t fault = api::findInvalidUtf8(text); fault != npos) {
        throw jms::MessageFormatException(
            fmt::format("{}{} is not valid UTF-8 at byte {}. Convert it to UTF-8, or send it as bytes.", what,
                        name.empty() ? "" : " " + api::quote(name), fault));
    }
}

bool fitsInTag(std::string_view name) {
    const auto isMarkup = [](unsigned char each) {
        return each <= ' ' || each == '<' || each == '>' || each == '\'' || each == '"';
    };
    return !name.starts_with('/') && !name.ends_with('/') && std::ranges::none_of(name, isMarkup);
}

void writeProperty(std::string& out, const api::NamedValue& property) {
    if (!fitsInTag(property.name)) {
        throw jms::MessageFormatException(
            fmt::format("The property {} cannot travel in an RFH2. Give it a name without blanks, quotes, < or >.",
                        api::quote(property.name)));
    }
    writeValue(out, property.name, property.value, "The property");
}

void writeMap(std::string& out, const api::MessageData& data) {
    out += "<map>";
    for (const auto& [key, value] : data.map) {
        requireUtf8(key, "A map key");
        writeValue(out, entry, value, "The map entry", key);
    }
    out += "</map>";
}

void writeStream(std::string& out, const api::MessageData& data) {
    out += "<stream>";
    for (const jms::Value& value : data.stream) {
        writeValue(out, entry, value, "A stream field");
    }
    out += "</stream>";
}

void writeNumbers(std::string& out, const api::MessageData& data, api::NumberEncoding encoding) {
    out = data.body;
    for (const api::NumberPlace& number : data.numbers) {
        if (number.floating) {
            encoding.requireIeee();
        }
        if (encoding.reverses(number.floating)) {
            std::reverse(out.data() + number.offset, out.data() + number.offset + number.size);
        }
    }
}

std::string readText(const wire::Element& element) {
    return checked(element.text());
}

jms::Value toValue(wire::FolderValue value) {
    return std::visit(
        []<class T>(T content) -> jms::Value {
            if constexpr (std::is_same_v<T, wire::Binary>) {
                return jms::Bytes(content.bytes.begin(), content.bytes.end());
            } else if constexpr (std::is_same_v<T, std::string>) {
                return checked(std::move(content));
            } else {
                return content;
            }
        },
        std::move(value));
}

void readMap(std::string_view markup, api::MessageData& data) {
    wire::FolderReader reader = openBody(markup, "map");
    while (const std::optional<wire::Element> element = reader.next()) {
        std::optional<std::string> key = element->attribute("name");
        data.map.insert_or_assign(checked(key ? std::move(*key) : std::string(element->name)),
                                  toValue(element->value()));
    }
}

void readStream(std::string_view markup, api::MessageData& data) {
    wire::FolderReader reader = openBody(markup, "stream");
    while (const std::optional<wire::Element> element = reader.next()) {
        data.stream.push_back(toValue(element->value()));
    }
}

} // namespace orchard::mq
