#include <api/ccdt.hpp>
#include <api/json.hpp>
#include <api/text.hpp>
#include <api/text_file.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <random>
#include <set>

namespace orchard::api {
namespace {

constexpr int queueManagerNameError = 2058;
constexpr int channelDefinitionError = 2278;
constexpr int ccdtUrlError = 2600;

/// A JSON value of the channel table, which may be absent. Unknown keys are ignored, because real files have many.
class Node {
public:
    Node(const Json* json, const std::string& path) : json_{json}, path_{path} {
        if (json_ != nullptr && json_->type == Json::Type::Null) {
            json_ = nullptr;
        }
    }

    bool exists() const { return json_ != nullptr; }

    [[noreturn]] void fail(const std::string& why) const {
        throw FileError{fmt::format("{}:{}: {}", path_, exists() ? json_->line : 1, why)};
    }

    Node operator[](std::string_view key) const {
        if (!exists()) {
            return *this;
        }
        if (!json_->isObject()) {
            fail("expected an object that holds " + quote(key));
        }
        const Json* first = json_->find(key);
        for (const Json& member : json_->children) {
            if (&member != first && equalsIgnoringCase(trimmed(member.key), key)) {
                Node{&member, path_}.fail(fmt::format("{} is also given on line {}", quote(key), first->line));
            }
        }
        return {first, path_};
    }

    /// A single value counts as a list of one.
    std::vector<Node> elements() const {
        if (exists() && json_->type != Json::Type::Array) {
            return {*this};
        }
        std::vector<Node> nodes;
        for (std::size_t i = 0; exists() && i < json_->children.size(); ++i) {
            nodes.emplace_back(&json_->children[i], path_);
        }
        return nodes;
    }

    std::string text() const {
        if (exists() && !json_->isScalar()) {
            fail(quote(json_->key) + " must be text");
        }
        return exists() ? std::string{trimmed(json_->text)} : "";
    }

    std::optional<int> number(int least, int most) const {
        if (!exists()) {
            return std::nullopt;
        }
        const auto number = parseInteger(text());
        if (!number || *number < least || *number > most) {
            fail(fmt::format("{} takes {} to {}, not {}", quote(json_->key), least, most, quote(text())));
        }
        return static_cast<int>(*number);
    }

    std::vector<std::string> words() const {
        std::vector<std::string> words;
        for (const Node& element : elements()) {
            words.push_back(upperCased(element.text()));
        }
        return words;
    }

private:
    const Json* json_;
    const std::string& path_;
};

std::optional<ReconnectOption> readReconnect(const Node& node) {
    const std::string word = upperCased(node.text());
    if (word.empty()) {
        return std::nullopt;
    }
    if (word == "YES" || word == "TRUE") {
        return ReconnectOption::Any;
    }
    if (word == "QMGR" || word == "QUEUEMANAGER") {
        return ReconnectOption::QueueManager;
    }
    if (word != "NO" && word != "FALSE" && word != "DISABLED") {
        node.fail("defaultReconnect takes yes, no, queueManager or disabled, not " + quote(node.text()));
    }
    return ReconnectOption::Disabled;
}

std::string readLocalAddress(const Node& list) {
    const std::vector<Node> addresses = list.elements();
    if (addresses.empty()) {
        return {};
    }
    const Node& address = addresses.front();
    const auto low = address["portRange"]["low"].number(0, 65535);
    const auto high = address["portRange"]["high"].number(0, 65535);
    const auto port = address["port"].number(0, 65535);
    const std::string ports = low && high ? fmt::format("{},{}", *low, *high) : port ? std::to_string(*port) : "";
    return address["host"].text() + (ports.empty() ? "" : "(" + ports + ")");
}

bool namesExit(const Node& exits) {
    for (const std::string_view kind : {"security", "send", "receive"}) {
        for (const Node& exit : exits[kind].elements()) {
            if (!exit["name"].text().empty()) {
                return true;
            }
        }
    }
    return false;
}

std::vector<Endpoint> readEndpoints(const Node& list) {
    std::vector<Endpoint> endpoints;
    for (const Node& address : list.elements()) {
        if (address["host"].text().empty()) {
            address.fail("a connection needs a \"host\"");
        }
        endpoints.push_back({address["host"].text(), address["port"].number(1, 65535).value_or(1414)});
    }
    return endpoints;
}

CcdtChannel readChannel(const Node& node) {
    const Node management = node["connectionManagement"];
    const Node security = node["transmissionSecurity"];
    const Node heartbeat = management["heartInterval"];
    CcdtChannel channel{
        .name = node["name"].text(),
        .queueManager = node["clientConnection"]["queueManager"].text(),
        .endpoints = readEndpoints(node["clientConnection"]["connection"]),
        .weight = management["clientWeight"].number(0, 99).value_or(0),
        .reconnect = readReconnect(management["defaultReconnect"]),
        .sharingConversations = management["sharingConversations"].number(0, std::numeric_limits<int>::max()),
        .heartbeatSeconds = (heartbeat.exists() ? heartbeat : management["heartbeatInterval"]).number(0, 999999),
        .maximumMessageLength = node["general"]["maximumMessageLength"].number(0, std::numeric_limits<int>::max()),
        .localAddress = readLocalAddress(management["localAddress"]),
        .cipherSpecification = security["cipherSpecification"].text(),
        .certificateLabel = security["certificateLabel"].text(),
        .certificatePeerName = security["certificatePeerName"].text(),
        .headerCompression = node["compression"]["header"].words(),
        .messageCompression = node["compression"]["message"].words(),
        .namesExit = namesExit(node["exits"]),
    };
    if (channel.name.empty() || channel.name.size() > 20) {
        node.fail("a channel needs a \"name\" of 1 to 20 characters");
    }
    return channel;
}

std::vector<CcdtChannel> readChannels(const Node& root) {
    if (!root["channel"].exists()) {
        root.fail("a channel table is {\"channel\": [ ... ]}");
    }
    std::vector<CcdtChannel> channels;
    for (const Node& node : root["channel"].elements()) {
        const std::string type = node["type"].text();
        if (type.empty() || equalsIgnoringCase(type, "clientConnection")) {
            channels.push_back(readChannel(node));
        }
    }
    return channels;
}

/// A weighted shuffle: each channel draws a waiting time at a rate of its weight. Those of weight 0 go first, by
/// name, as they do for IBM's client, so that both reach the same queue manager.
void orderByWeight(std::vector<CcdtChannel>& channels) {
    std::ranges::stable_sort(channels, {}, &CcdtChannel::name);
    std::mt19937 random{std::random_device{}()};
    std::multimap<double, CcdtChannel> drawn;
    for (CcdtChannel& channel : channels) {
        const double wait = channel.weight == 0 ? -1 : std::exponential_distribution<double>(channel.weight)(random);
        drawn.emplace(wait, std::move(channel));
    }
    channels.clear();
    for (auto& [wait, channel] : drawn) {
        channels.push_back(std::move(channel));
    }
}

} // namespace

std::vector<CcdtChannel> loadCcdt(std::string_view url) {
    const std::string path = pathOfFileUrl(url);
    TextFile file;
    try {
        file = readTextFile(path);
    } catch (const FileError& error) {
        throw jms::JMSException{
            fmt::format("{} (2600 MQRC_CCDT_URL_ERROR); CCDTURL must name a channel table in JSON", error.what()),
            ccdtUrlError};
    }
    try {
        const Json root = parseJson(file.text, path);
        return readChannels({&root, path});
    } catch (const FileError& error) {
        throw jms::JMSException{fmt::format("{} (2278 MQRC_CLIENT_CONN_ERROR)", error.what()), channelDefinitionError};
    }
}

std::vector<CcdtChannel> chooseChannels(std::vector<CcdtChannel> channels, std::string_view queueManager) {
    const std::string_view wanted = queueManager.substr(queueManager.starts_with('*') ? 1 : 0);
    std::set<std::string> known;
    for (const CcdtChannel& channel : channels) {
        known.insert(quote(channel.queueManager));
    }
    std::erase_if(channels, [&](const CcdtChannel& channel) { return channel.queueManager != wanted; });
    if (channels.empty()) {
        throw jms::JMSException{
            fmt::format("the channel table has no channel for the queue manager {} (2058 MQRC_Q_MGR_NAME_ERROR); {}",
                        quote(wanted),
                        known.empty() ? "it has no client connection channels at all"
                                      : "set QMANAGER to one of " + joined({known.begin(), known.end()}, ", ")),
            queueManagerNameError};
    }
    for (CcdtChannel& channel : channels) {
        if (channel.namesExit) {
            throw jms::JMSSecurityException{fmt::format("the channel {} of the channel table names an exit. Orchard "
                                                        "runs none, and ignoring it would weaken security",
                                                        quote(channel.name))};
        }
        if (channel.endpoints.empty()) {
            channel.endpoints = Settings{}.endpoints();
        }
    }
    orderByWeight(channels);
    return channels;
}

} // namespace orchard::api
