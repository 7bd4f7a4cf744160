#include "wire/rfh1.hpp"

#include <utility>

namespace orchard::wire::rfh1 {
namespace {

constexpr std::pair<std::string_view, std::string_view> elementsAndNames[] = {{"Command", "MQPSCommand"},
                                                                              {"Topic", "MQPSTopic"},
                                                                              {"RegOpt", "MQPSRegOpts"},
                                                                              {"PubOpt", "MQPSPubOpts"},
                                                                              {"DelOpt", "MQPSDelOpts"},
                                                                              {"StreamName", "MQPSStreamName"},
                                                                              {"QName", "MQPSQName"},
                                                                              {"QMgrName", "MQPSQMgrName"},
                                                                              {"SubName", "MQPSSubName"},
                                                                              {"SubIdentity", "MQPSSubIdentity"},
                                                                              {"SubUserData", "MQPSSubUserData"},
                                                                              {"SeqNum", "MQPSSeqNum"},
                                                                              {"PubTime", "MQPSPubTime"},
                                                                              {"IntData", "MQPSIntData"},
                                                                              {"StringData", "MQPSStringData"}};

} // namespace

std::string nameOfElement(std::string_view element) {
    const auto* found = std::ranges::find(elementsAndNames, element, [](const auto& each) { return each.first; });
    return std::string(found != std::end(elementsAndNames) ? found->second : element);
}

std::string elementNamed(std::string_view name) {
    const auto* found = std::ranges::find(elementsAndNames, name, [](const auto& each) { return each.second; });
    return std::string(found != std::end(elementsAndNames) ? found->first : name);
}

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

std::vector<std::pair<std::string, std::string>> pairsIn(std::string_view text) {
    const auto skipBlanks = [&text] { text.remove_prefix(std::min(text.find_first_not_of(' '), text.size())); };
    const auto takeWord = [&]() -> std::string {
        if (!text.starts_with('"')) {
            const std::string_view word = text.substr(0, text.find(' '));
            text.remove_prefix(word.size());
            return std::string(word);
        }
        std::string word;
        for (bool isDoubled = false; text.starts_with('"'); isDoubled = true) {
            const std::size_t end = text.find('"', 1);
            if (end == std::string_view::npos) {
                throw WireError("a quote in the RFH1 is not closed");
            }
            word.append(isDoubled ? "\"" : "").append(text.substr(1, end - 1));
            text.remove_prefix(end + 1);
        }
        return word;
    };
    std::vector<std::pair<std::string, std::string>> pairs;
    for (skipBlanks(); !text.empty(); skipBlanks()) {
        std::string name = takeWord();
        if (skipBlanks(); text.empty()) {
            throw WireError("the last name in the RFH1 has no value");
        }
        pairs.emplace_back(std::move(name), takeWord());
    }
    return pairs;
}

std::string publication(std::string_view topic, std::string_view userData, bool isRetained) {
    std::string text = "MQPSCommand Publish MQPSTopic " + quoted(topic);
    if (!userData.empty()) {
        text += " MQPSSubUserData " + quoted(userData);
    }
    return isRetained ? text + " MQPSPubOpts IsRetainedPub" : text;
}

} // namespace orchard::wire::rfh1
