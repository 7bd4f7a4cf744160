#include "wire/rfh1.hpp"

#include <utility>

namespace orchard::wire::rfh1 {

std::string quoted(std::string_view value) {
    if (!value.empty() && value.find_first_of(" \"") == std::string_view::npos) {
        return std::string(value);
    }
    std::string text(1, '"');
    for (const char each : value) {
        text.append(each == '"' ? 2 : 1, each);
    }
    return text + '"';
}

std::string prepend(MessageParts& parts, std::string_view text) {
    const std::size_t length = (sizeof(ChainedHeader) + text.size() + 3) / 4 * 4;
    std::string bytes;
    Writer(bytes, ByteOrder::Big)
        .write(ChainedHeader{.length = static_cast<std::int32_t>(length),
                             .encoding = std::exchange(parts.encoding, bigEndianEncoding),
                             .ccsid = std::exchange(parts.ccsid, utf8),
                             .format = std::exchange(parts.format, Chars<8>(format))});
    bytes.append(text).resize(length, ' ');
    return bytes;
}

std::string publication(std::string_view topic, std::string_view userData, bool isRetained) {
    std::string text = "MQPSCommand Publish MQPSTopic " + quoted(topic);
    if (!userData.empty()) {
        text += " MQPSSubUserData " + quoted(userData);
    }
    return isRetained ? text + " MQPSPubOpts IsRetainedPub" : text;
}

} // namespace orchard::wire::rfh1
