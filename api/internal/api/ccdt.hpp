#pragma once

#include <api/settings.hpp>

namespace orchard::api {

/// A client connection channel of a JSON client channel definition table. What the file leaves out is empty.
struct CcdtChannel {
    std::string name;
    /// Often the name of a queue manager group.
    std::string queueManager;
    std::vector<Endpoint> endpoints;
    int weight = 0;
    std::optional<ReconnectOption> reconnect;
    std::optional<int> sharingConversations;
    std::optional<int> heartbeatSeconds;
    std::optional<int> maximumMessageLength;
    /// In LOCALADDRESS's form.
    std::string localAddress;
    std::string cipherSpecification;
    std::string certificateLabel;
    std::string certificatePeerName;
    /// In upper case, as COMPHDR and COMPMSG have them.
    std::vector<std::string> headerCompression;
    std::vector<std::string> messageCompression;
    bool namesExit = false;
};

/// The client connection channels of the table at a `file:` URL or path, in the file's order.
/// Throws JMSException (2600 for the URL, 2278 for the content).
std::vector<CcdtChannel> loadCcdt(std::string_view url);

/// The channels to try for a factory's QMANAGER, in order: those of weight 0 by name, then the rest at random by
/// weight. A leading `*` names a group, and the caller then skips its check of the queue manager's real name. Throws
/// JMSException with 2058 if there is none, and JMSSecurityException if one names an exit.
std::vector<CcdtChannel> chooseChannels(std::vector<CcdtChannel> channels, std::string_view queueManager);

} // namespace orchard::api
