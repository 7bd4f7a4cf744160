#include "tools/foreign_properties.hpp"

#include <api/text.hpp>
#include <fmt/core.h>
#include <orchard/jms/exceptions.hpp>

#include <algorithm>

namespace orchard::jndi {
namespace {

enum class Loss { None, Noted, Refused };

struct ForeignProperty {
    /// The name to show, then other spellings and stored codes.
    std::string_view names;
    Loss loss;
    std::string_view why;
    /// The values that select what Orchard does anyway.
    std::string_view neutralValues;
    bool onDestinations = false;
};

constexpr std::string_view noBalancing = "Orchard does not move connections between queue managers";
constexpr std::string_view noTokens = "Orchard does not log in with tokens";

constexpr ForeignProperty foreignProperties[] = {
    {"VERSION VER", Loss::None, "", "", true},
    // These apply to HTTPS, which only the tokens and remote channel tables that are refused would use.
    {"TOKENCERTVALPOL TCVP", Loss::None},
    {"CCDTCERTVALPOL CCVP", Loss::None},
    {"BALAPPTYPE BALTYPE TYPE", Loss::Noted, noBalancing, "SIMPLE 0"},
    {"BALOPTIONS OPTIONS", Loss::Noted, noBalancing, "IGNNONE 0"},
    {"BALTIMEOUT TIMEOUT", Loss::Noted, noBalancing, "DEFAULT -1"},
    {"CERTVALPO CVAP", Loss::Noted, "Orchard always checks the queue manager's certificate", "ANY 0 -1"},
    {"USERAUTHMQCSP UAMQ UAMQCSP", Loss::Noted, "Orchard always sends a password in an MQCSP", "YES true"},
    {"XMSC_WMQ_SSL_SOCKET_FACTORY", Loss::Noted, "it is a Java object; set SSLCAFILE, SSLCERTFILE and SSLKEYFILE"},
    {"XMSC_WMQ_SSL_CERT_STORES_COL", Loss::Noted, "Orchard does not fetch revocation lists"},
    {"TOKENENDPOINT TKEP XMSC_TOKEN_ENDPOINT", Loss::Refused, noTokens, "null"},
    {"TOKENCLIENTID TKCD XMSC_TOKEN_CLIENT_ID", Loss::Refused, noTokens},
    {"TOKENCLIENTSECRET TKST XMSC_TOKEN_CLIENT_SECRET", Loss::Refused, noTokens},
    {"ALTERNATEUSERID ALTU", Loss::Refused, "Orchard opens every destination as the connection's user", "", true},
};

/// Codes of a .bindings file that can be ignored. MCAST is among them because there it belongs to TRANSPORT(DIRECT).
constexpr std::string_view redundantCodes =
    "BTP BVERU MCAST brokerVersion certificateValPolicy failIfQuiesce multicast wildcardFormat XMSC_ADMIN_OBJECT_TYPE "
    "XMSC_ASYNC_EXCEPTIONS XMSC_CONNECTION_TYPE XMSC_CONNECTION_TYPE_NAME XMSC_RTT_DIRECT_AUTH "
    "XMSC_RTT_PROXY_HOSTNAME XMSC_RTT_PROXY_PORT XMSC_TOKEN_HTTPS_CERT_VALIDATION_POLICY "
    "XMSC_TOKEN_SSL_SOCKET_FACTORY XMSC_USER_AUTHENTICATION_MQCSP XMSC_WMQ_BALANCING_APPLICATION_TYPE "
    "XMSC_WMQ_BALANCING_OPTIONS XMSC_WMQ_BALANCING_TIMEOUT XMSC_WMQ_BROKER_CC_SUBQ XMSC_WMQ_BROKER_CONTROLQ "
    "XMSC_WMQ_BROKER_PUBQ XMSC_WMQ_BROKER_QMGR XMSC_WMQ_BROKER_SUBQ XMSC_WMQ_CCDT_HTTPS_CERT_VALIDATION_POLICY "
    "XMSC_WMQ_CCDT_SSL_SOCKET_FACTORY XMSC_WMQ_CHANNEL XMSC_WMQ_CLEANUP_INTERVAL XMSC_WMQ_CLEANUP_LEVEL "
    "XMSC_WMQ_CLIENT_RECONNECT_OPTIONS XMSC_WMQ_CLIENT_RECONNECT_TIMEOUT XMSC_WMQ_CLONE_SUPPORT "
    "XMSC_WMQ_CONNECTION_MODE XMSC_WMQ_CONNECTION_NAME_LIST_INT XMSC_WMQ_CONNECTION_TAG XMSC_WMQ_CONNECT_OPTIONS "
    "XMSC_WMQ_HEADER_COMP XMSC_WMQ_LOCAL_ADDRESS XMSC_WMQ_MAP_NAME_STYLE XMSC_WMQ_MAX_BUFFER_SIZE "
    "XMSC_WMQ_MESSAGE_RETENTION XMSC_WMQ_MESSAGE_SELECTION XMSC_WMQ_MSG_BATCH_SIZE XMSC_WMQ_MSG_COMP XMSC_WMQ_OPT_PUB "
    "XMSC_WMQ_OUTCOME_NOTIFICATION XMSC_WMQ_POLLING_INTERVAL XMSC_WMQ_PROCESS_DURATION XMSC_WMQ_PROVIDER_VERSION "
    "XMSC_WMQ_PUB_ACK_INTERVAL XMSC_WMQ_QMGR_CCSID XMSC_WMQ_QUEUE_MANAGER XMSC_WMQ_RECEIVE_ISOLATION "
    "XMSC_WMQ_RESCAN_INTERVAL XMSC_WMQ_SEND_CHECK_COUNT XMSC_WMQ_SHARE_CONV_ALLOWED XMSC_WMQ_SPARSE_SUBSCRIPTIONS "
    "XMSC_WMQ_SSL_KEY_RESETCOUNT XMSC_WMQ_STATUS_REFRESH_INTERVAL XMSC_WMQ_SUBSCRIPTION_STORE "
    "XMSC_WMQ_SYNCPOINT_ALL_GETS XMSC_WMQ_TARGET_CLIENT_MATCHING XMSC_WMQ_TEMPORARY_MODEL XMSC_WMQ_TEMP_Q_PREFIX "
    "XMSC_WMQ_TEMP_TOPIC_PREFIX XMSC_WMQ_USE_CONNECTION_POOLING ";

bool holds(const std::vector<std::string>& words, std::string_view word) {
    return std::ranges::any_of(words, [&](const std::string& each) { return api::equalsIgnoringCase(each, word); });
}

} // namespace

std::optional<std::string> leaveOut(api::ObjectKind kind, std::string_view name, std::string_view value) {
    const auto* const property = std::ranges::find_if(
        foreignProperties, [&](const ForeignProperty& row) { return holds(api::split(row.names, " "), name); });
    if (property == std::end(foreignProperties) || (kind != api::ObjectKind::Factory && !property->onDestinations)) {
        return std::nullopt;
    }
    value = api::trimmed(value);
    if (property->loss == Loss::None || value.empty() || holds(api::split(property->neutralValues, " "), value)) {
        return "";
    }
    // The value is left out of these texts, because it may be a secret.
    const std::string shown{property->names.substr(0, property->names.find(' '))};
    if (property->loss == Loss::Refused) {
        throw jms::IllegalArgumentException{fmt::format("{} is refused, because ignoring it would change who is let "
                                                        "in. {}. Remove the property if you can do without it",
                                                        shown, property->why)};
    }
    return fmt::format("{} was left out: {}", shown, property->why);
}

bool isRedundantCode(std::string_view code) {
    static const std::vector<std::string> codes = api::split(redundantCodes, " ");
    return holds(codes, code);
}

} // namespace orchard::jndi
