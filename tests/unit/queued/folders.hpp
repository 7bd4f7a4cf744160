#pragma once

#include <wire/rfh2.hpp>

#include <sstream>
#include <vector>

namespace orchard::test {

constexpr const char* control = "SYSTEM.BROKER.CONTROL.QUEUE";
constexpr const char* stream = "SYSTEM.BROKER.DEFAULT.STREAM";

inline std::string tag(const std::string& name, const std::string& text) {
    return "<" + name + ">" + text + "</" + name + ">";
}

/// A psc folder from `Name=text` items with `;` between them. The first is the command.
inline std::string psc(const std::string& items) {
    std::string elements;
    std::istringstream list("Command=" + items);
    for (std::string item; std::getline(list, item, ';');) {
        elements += tag(item.substr(0, item.find('=')), item.substr(item.find('=') + 1));
    }
    return tag("psc", elements);
}

/// The text of the first such element. Empty if there is none.
inline std::string elementOf(const std::string& data, const std::string& name) {
    const std::size_t tagStart = data.find("<" + name + ">");
    const std::size_t start = tagStart + name.size() + 2;
    return tagStart == std::string::npos ? "" : data.substr(start, data.find("</" + name + ">", start) - start);
}

/// In the byte order of a C program on x86.
inline std::string withFolders(const std::vector<std::string>& folders, const std::string& body = {}) {
    std::string data;
    wire::Rfh2Writer header(data, wire::ByteOrder::Little, {.format = wire::format::text});
    for (const std::string& folder : folders) {
        header.addFolder(folder);
    }
    return data + body;
}

} // namespace orchard::test
