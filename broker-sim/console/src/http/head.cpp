#include "http/head.hpp"

#include <api/text.hpp>

#include <algorithm>

namespace orchard::console::http {
namespace {

constexpr std::size_t longestHead = 32 << 10;
constexpr std::string_view nameCharacters = "!#$%&'*+-.^_`|~0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";

bool isControl(unsigned char byte) {
    return (byte < ' ' && byte != '\t') || byte == 0x7F;
}

/// Without its end. Its length is taken from `room`.
std::string readLine(TimedSocket& socket, std::size_t& room) {
    std::string line;
    while (!line.ends_with('\n')) {
        const std::string_view waiting = socket.peek();
        const std::size_t count = std::min(waiting.find('\n'), waiting.size() - 1) + 1;
        if (count > room) {
            throw Error(HeadTooLarge, "a request's head may have 32 KiB at most");
        }
        room -= count;
        line += waiting.substr(0, count);
        socket.skip(count);
    }
    if (!line.ends_with("\r\n") || std::any_of(line.begin(), line.end() - 2, isControl)) {
        throw Error(BadRequest, "each line of a request's head must end in CR LF, and have no other control character");
    }
    line.resize(line.size() - 2);
    return line;
}

} // namespace

Head readHead(TimedSocket& socket) {
    std::size_t room = longestHead;
    Head head{.requestLine = readLine(socket, room)};
    for (std::string line; !(line = readLine(socket, room)).empty();) {
        const std::size_t colon = line.find(':');
        const std::string name = api::upperCased(line.substr(0, colon));
        if (colon == std::string::npos || name.empty() || name.find_first_not_of(nameCharacters) != std::string::npos) {
            throw Error(BadRequest, "each header line must start with a name and a colon, without blanks");
        }
        const auto [field, isNew] = head.fields.try_emplace(name);
        line.erase(line.find_last_not_of(" \t") + 1).erase(0, line.find_first_not_of(" \t", colon + 1));
        field->second.append(isNew ? "" : ",").append(line);
    }
    return head;
}

} // namespace orchard::console::http
