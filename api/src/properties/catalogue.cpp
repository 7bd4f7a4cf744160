#include <api/amqp_settings.hpp>
#include <api/catalogue.hpp>
#include <api/settings.hpp>
#include <api/text.hpp>

#include <algorithm>
#include <limits>

namespace orchard::api {
namespace {

using Kind = ValueRule::Kind;
constexpr std::int64_t maxInt = std::numeric_limits<std::int32_t>::max();

ValueRule text(std::int64_t most = 0, std::int64_t least = 0) {
    return {.kind = Kind::Text, .least = least, .most = most};
}
ValueRule checkedText(std::string_view form, std::string (*objection)(std::string_view), std::int64_t most = 0) {
    return {.kind = Kind::Text, .most = most, .objection = objection, .form = form};
}
ValueRule number(std::int64_t least = 0, std::int64_t most = maxInt, std::vector<Word> words = {}) {
    return {.kind = Kind::Number, .words = std::move(words), .least = least, .most = most};
}
ValueRule choice(std::vector<Word> words, std::string (*objection)(std::string_view) = nullptr) {
    return {.kind = Kind::Choice, .words = std::move(words), .objection = objection};
}
ValueRule list(std::vector<Word> words) {
    return {.kind = Kind::List, .words = std::move(words)};
}

std::string directTransport(std::string_view value) {
    const std::string word = upperCased(value);
    const bool direct = word == "DIRECT" || word == "DIRECTHTTP" || word == "2" || word == "4";
    return direct ? "that is the real-time transport, which no queue manager offers any more; use CLIENT" : "";
}

std::string badVersion(std::string_view value) {
    if (equalsIgnoringCase(value, "unspecified")) {
        return {};
    }
    const auto parts = split(value, ".");
    if (parts.empty() || parts.size() > 4 ||
        !std::ranges::all_of(parts, [](const std::string& part) { return parseInteger(part).value_or(-1) >= 0; })) {
        return "it takes 'unspecified' or a version such as 9.3";
    }
    return *parseInteger(parts.front()) < 7
               ? "that selects the version 6 migration mode, whose queued "
                 "publish/subscribe Orchard's client does not speak; remove it or give 7 or later"
               : "";
}

template <auto parse>
std::string unparsable(std::string_view value) try {
    parse(value);
    return {};
} catch (const jms::IllegalArgumentException& error) {
    return error.what();
}

std::string badHost(std::string_view value) {
    const bool hasPort = value.find_first_of("(,") != std::string_view::npos || std::ranges::count(value, ':') == 1;
    if (hasPort || value.find_first_of(" /") != std::string_view::npos) {
        return "it takes one host name or address; give the port in PORT, or host(port) in CONNECTIONNAMELIST";
    }
    return value.empty() ? "it takes a host name or address; remove it to use localhost" : "";
}

std::string badQueuePrefix(std::string_view value) {
    return value.empty() || value.find('*') == value.size() - 1 ? "" : "it must end in its only *, as in APP.REPLY.*";
}

std::string badCcdtUrl(std::string_view value) {
    const bool remote = value.find("://") != std::string_view::npos && !equalsIgnoringCase(value.substr(0, 5), "file:");
    return remote ? "only file: URLs are read; fetch the table, as with curl -o ccdt.json URL, and name the copy" : "";
}

struct Section {
    PropertyGroup group;
    std::vector<PropertyInfo> rows;
};

std::vector<Section> table() {
    using P = Property;
    using enum Effect;
    constexpr auto f = static_cast<unsigned>(ObjectKind::Factory);
    constexpr auto q = static_cast<unsigned>(ObjectKind::Queue);
    constexpr auto t = static_cast<unsigned>(ObjectKind::Topic);

    const ValueRule yesNo = choice({{"YES", 1}, {"NO", 0}});
    const ValueRule file{.kind = Kind::File};
    const ValueRule ccsid = number(1, 65535);
    const ValueRule allowed = choice({{"AS_DEST", -1}, {"YES", 1}, {"NO", 0}, {"AS_Q_DEF", -1}, {"AS_TOPIC_DEF", -1}});

    // clang-format off
    return {
    {PropertyGroup::Address, {
        {P::Provider, {"PROVIDER"}, f, choice({{"mq", 0}, {"amqp", 1}}), "mq", Acts,
         "The protocol to speak: a queue manager's, or AMQP 1.0, which refuses the properties that it cannot map."},
        {P::Transport, {"TRANSPORT", "TRAN"}, f, choice({{"BIND", 0}, {"CLIENT", 1}, {"BINDINGS", 0}}, directTransport), "BIND", Acts,
         "BIND is the local socket of QMANAGER, and CLIENT is TCP. If it is not set, a factory that names a host, port, connection list or CCDT uses TCP, and any other tries the local socket and then localhost(1414). DIRECT and DIRECTHTTP are refused."},
        {P::QManager, {"QMANAGER", "QMGR"}, f | q, text(48), "", Acts, "On a factory, the name that the queue manager must have (else 2058). On a queue, its owner."},
        {P::HostName, {"HOSTNAME", "HOST"}, f, checkedText("host name or address", badHost, 255), "localhost", ActsOverTcp, "The queue manager's host."},
        {P::Port, {"PORT"}, f, number(1, 65535), "1414", ActsOverTcp, "The port of its listener."},
        {P::Channel, {"CHANNEL", "CHAN"}, f, text(20, 1), "SYSTEM.DEF.SVRCONN", Acts, "The server-connection channel."},
        {P::ConnectionNameList, {"CONNECTIONNAMELIST", "CRHOSTS", "CNLIST", "CRSHOSTS"}, f, checkedText("host(port),host(port)", unparsable<parseEndpoints>), "localhost(1414)", ActsOverTcp,
         "Addresses to try in order. It replaces HOSTNAME and PORT."},
        {P::CcdtUrl, {"CCDTURL", "CCDT"}, f, {.kind = Kind::File, .objection = badCcdtUrl, .form = "file: URL or file name"}, "", Acts,
         "A JSON client channel definition table, which gives the channel and addresses for QMANAGER.", "", "XMSC_WMQ_CCDTURL"},
        {P::LocalAddress, {"LOCALADDRESS", "LA"}, f, text(), "", ActsOverTcp, "The address to connect from: host, host(port) or host(low,high)."},
    }},
    {PropertyGroup::Security, {
        {P::UserId, {"USERID"}, f, text(1024), "", Acts, "The user, unless createConnection names one.", "", "XMSC_USERID"},
        {P::Password, {"PASSWORD"}, f, {.kind = Kind::Secret}, "", Acts, "That user's password.", "", "XMSC_PASSWORD"},
        {P::SslCaFile, {"SSLCAFILE"}, f, file, "", ActsOverTcp, "The certificates to trust, in PEM, DER or PKCS#12."},
        {P::SslCertFile, {"SSLCERTFILE"}, f, file, "", ActsOverTcp, "The client's certificate, in PEM, DER or PKCS#12."},
        {P::SslKeyFile, {"SSLKEYFILE"}, f, file, "", ActsOverTcp, "That certificate's private key, unless it is in SSLCERTFILE."},
        {P::SslKeyPassword, {"SSLKEYPASSWORD"}, f, {.kind = Kind::Secret}, "", ActsOverTcp, "The password of an encrypted key, and of PKCS#12 files."},
        {P::SslCipherSuite, {"SSLCIPHERSUITE", "SCPHS"}, f, text(), "", ActsOverTcp, "The cipher suite. Like every TLS setting, it turns TLS on.", "", "XMSC_WMQ_SSL_CIPHER_SUITE"},
        {P::SslPeerName, {"SSLPEERNAME", "SPEER"}, f, text(), "", ActsOverTcp, "A pattern that the subject of the queue manager's certificate must match.", "", "XMSC_WMQ_SSL_PEER_NAME"},
        {P::OutboundSni, {"OUTBOUNDSNI"}, f, choice({{"CHANNEL", 0}, {"HOSTNAME", 1}}), "CHANNEL", ActsOverTcp, "Which name TLS sends by SNI, for a router to choose by. It does not turn TLS on."},
        {P::SslResetCount, {"SSLRESETCOUNT", "SRC"}, f, number(0, 999999999), "0", None, "Orchard does not renegotiate keys by byte count."},
        {P::SslCrl, {"SSLCRL", "SCRL"}, f, text(), "", Refused, "Orchard does not fetch revocation lists.", "", "XMSC_WMQ_SSL_CERT_STORES_STR"},
        {P::SslFipsRequired, {"SSLFIPSREQUIRED", "SFIPS"}, f, yesNo, "NO", Refused, "Orchard cannot promise FIPS-certified cryptography.", "", "XMSC_WMQ_SSL_FIPS_REQUIRED"},
        {P::SecExit, {"SECEXIT", "SCX"}, f, text(), "", Refused, "Orchard runs no channel exits.", "", "XMSC_WMQ_SECURITY_EXIT"},
        {P::SecExitInit, {"SECEXITINIT", "SCXI"}, f, text(), "", Refused, "Orchard runs no channel exits.", "", "XMSC_WMQ_SECURITY_EXIT_INIT"},
        {P::SendExit, {"SENDEXIT", "SDX"}, f, text(), "", Refused, "Orchard runs no channel exits.", "", "XMSC_WMQ_SEND_EXIT"},
        {P::SendExitInit, {"SENDEXITINIT", "SDXI"}, f, text(), "", Refused, "Orchard runs no channel exits.", "", "XMSC_WMQ_SEND_EXIT_INIT"},
        {P::RecExit, {"RECEXIT", "RCX"}, f, text(), "", Refused, "Orchard runs no channel exits.", "", "XMSC_WMQ_RECEIVE_EXIT"},
        {P::RecExitInit, {"RECEXITINIT", "RCXI"}, f, text(), "", Refused, "Orchard runs no channel exits.", "", "XMSC_WMQ_RECEIVE_EXIT_INIT"},
    }},
    {PropertyGroup::Connection, {
        {P::ApplicationName, {"APPLICATIONNAME", "APPNAME"}, f, text(28), "", Acts, "The name that the queue manager shows. The default is the program's.", "", "XMSC_WMQ_APPNAME"},
        {P::ProviderVersion, {"PROVIDERVERSION", "PVER"}, f, checkedText("unspecified, or a version from 7", badVersion), "unspecified", None,
         "Orchard always works in native mode, with every feature. Versions below 7 are refused."},
        {P::ShareConvAllowed, {"SHARECONVALLOWED", "SCALD"}, f, yesNo, "YES", Acts, "Whether sessions may share a socket."},
        {P::CompHdr, {"COMPHDR", "HC"}, f, list({{"NONE", 0}, {"SYSTEM", 8}}), "NONE", None, "Headers are not compressed on their own."},
        {P::CompMsg, {"COMPMSG", "MC"}, f, list({{"NONE", 0}, {"RLE", 1}, {"ZLIBFAST", 2}, {"ZLIBHIGH", 4}, {"LZ4FAST", 16}, {"LZ4HIGH", 32}}), "NONE", Acts, "Message compression to offer, best first. Only the ZLIB kinds are ever agreed."},
        {P::ConnectTimeout, {"CONNECTTIMEOUT"}, f, number(1), "10", Acts, "Seconds to wait for each host to answer. All of its addresses are tried within them."},
        {P::SendTimeout, {"SENDTIMEOUT"}, f, number(), "0", Acts, "Seconds that a send may wait; 0 sets no limit."},
        {P::TraceFile, {"TRACEFILE"}, f, text(), "", Acts, "A file to which each segment of the MQ protocol is appended, without logins and messages."},
        {P::ClientReconnectOptions, {"CLIENTRECONNECTOPTIONS", "CROPT"}, f, choice({{"ASDEF", 0}, {"ANY", 16777216}, {"QMGR", 67108864}, {"DISABLED", 33554432}}), "ASDEF", Acts,
         "Reconnect to any queue manager, to the same one only, or never. ASDEF follows the CCDT, and is DISABLED without one."},
        {P::ClientReconnectTimeout, {"CLIENTRECONNECTTIMEOUT", "CRT"}, f, number(0, maxInt, {{"UNLIMITED", unlimited}}), "1800", Acts, "Seconds after which reconnection gives up with 2548."},
    }},
    {PropertyGroup::Sessions, {
        {P::ClientId, {"CLIENTID", "CID"}, f, text(), "", Acts, "With a subscription's name, identifies a durable subscription.", "", "XMSC_CLIENT_ID"},
        {P::CloneSupp, {"CLONESUPP", "CLS", "CLONESUP"}, f, choice({{"ENABLED", 1}, {"DISABLED", 0}}), "DISABLED", Acts,
         "Lets consumers with one CLIENTID and name share a durable subscription; each message goes to one of them."},
        {P::SubChange, {"SUBCHANGE"}, f, choice({{"IFEMPTY", 2}, {"REPLACE", 0}, {"UPDATE", 1}, {"NEVER", 3}}), "IFEMPTY", Acts,
         "What another topic or selector does to a durable subscription. IFEMPTY replaces it unless it has a backlog. REPLACE sets the backlog aside. "
         "UPDATE applies a new selector to later publications. NEVER joins it as it is, and creates none. With PROVIDER amqp, REPLACE discards the backlog and UPDATE is refused."},
        {P::RedeliveryDelay, {"REDELIVERYDELAY"}, f | q | t, number(0, maxInt, {{"AUTO", -1}}), "AUTO", Acts,
         "Milliseconds before a failed message comes again. It doubles with each failure. AUTO retries five times at once, and then starts at 100."},
        {P::RedeliveryMaxDelay, {"REDELIVERYMAXDELAY"}, f | q | t, number(), "60000", Acts, "Milliseconds at which the doubling stops."},
        {P::SendCheckCount, {"SENDCHECKCOUNT", "SCC"}, f, number(), "0", Acts, "Check for failed asynchronous puts after this many sends."},
        {P::AsyncException, {"ASYNCEXCEPTION", "AEX"}, f, choice({{"ASYNC_EXCEPTIONS_ALL", -1}, {"ASYNC_EXCEPTIONS_CONNECTIONBROKEN", 1}, {"ALL", -1}, {"CONNECTIONBROKEN", 1}}),
         "ASYNC_EXCEPTIONS_ALL", Acts, "Which errors reach the exception listener."},
        {P::TempModel, {"TEMPMODEL", "TM"}, f, text(48), "SYSTEM.DEFAULT.MODEL.QUEUE", Acts, "The model of temporary queues."},
        {P::TempQPrefix, {"TEMPQPREFIX", "TQP", "TQPFX"}, f, checkedText("up to 32 characters and a final *", badQueuePrefix, 33), "", Acts, "How their names begin. The default is `AMQ.*`."},
        {P::TempTopicPrefix, {"TEMPTOPICPREFIX", "TTP"}, f, text(), "", Acts, "Temporary topics are `TEMP/<prefix>/<unique>`, beneath the factory's BROKERPUBQ except with PROVIDER amqp."},
        {P::TargClientMatching, {"TARGCLIENTMATCHING", "TCM"}, f, yesNo, "YES", Acts, "A reply to a message that had no RFH2 header gets none either."},
    }},
    {PropertyGroup::Destinations, {
        {P::Description, {"DESCRIPTION", "DESC"}, f | q | t, text(), "", Acts, "A note for people.", "description", "XMSC_WMQ_CF_DESCRIPTION"},
        {P::Queue, {"QUEUE", "QU"}, q, text(), "", Acts, "The queue's name, of up to 48 characters, or its URI."},
        {P::Topic, {"TOPIC", "TOP"}, t, text(), "", Acts, "The topic string (never the name of a topic object), or its URI."},
        {P::BrokerPubQ, {"BROKERPUBQ", "BPUB"}, f | t, text(48), "SYSTEM.BROKER.DEFAULT.STREAM", Acts,
         "A topic object whose string goes in front of the topic's. A topic's own wins over its factory's.", "brokerPubQueue"},
        {P::Anchors, {"ANCHORS"}, f, checkedText("OBJECT=string,OBJECT=string", unparsable<parseAnchors>), "", Acts,
         "With PROVIDER amqp, the strings of the topic objects that BROKERPUBQ names. Write `%2C` for a comma."},
        {P::WildcardFormat, {"WILDCARDFORMAT", "WCFMT"}, f | q | t, choice({{"TOPIC_ONLY", 0}, {"CHAR_ONLY", 1}}), "TOPIC_ONLY", Acts, "Wildcards are `#` and `+`, or `*` and `?`.", "wildcardFormat"},
        {P::Multicast, {"MULTICAST", "MCAST"}, f | t, choice({{"ASCF", -1}, {"DISABLED", 0}, {"NOTR", 3}, {"RELIABLE", 5}, {"ENABLED", 7}}), "ASCF", Acts,
         "Whether topics with MCAST travel by multicast. ASCF follows the factory, and on a factory is ENABLED, as is RELIABLE. A NOTR consumer asks for no repairs.", "multicast"},
        {P::MulticastInterface, {"MULTICASTINTERFACE", "MCINTF"}, f | t, text(64), "", Acts,
         "The network interface for multicast, by name or address. The default is the one that leads to the queue manager.", "multicastInterface"},
        {P::FailIfQuiesce, {"FAILIFQUIESCE", "FIQ"}, f | q | t, yesNo, "YES", Acts, "Whether calls fail while the queue manager is stopping.", "failIfQuiesce"},
        {P::Persistence, {"PERSISTENCE", "PER"}, q | t, choice({{"APP", -2}, {"QDEF", -1}, {"NON", 1}, {"PERS", 2}, {"HIGH", 3}}), "APP", Acts, "Anything but APP overrides the sender.", "persistence"},
        {P::Priority, {"PRIORITY", "PRI"}, q | t, number(0, 9, {{"APP", asApplication}, {"QDEF", asQueueDefault}}), "APP", Acts, "Anything but APP overrides the sender.", "priority"},
        {P::Expiry, {"EXPIRY", "EXP"}, q | t, number(0, maxInt * 100, {{"APP", asApplication}, {"UNLIM", 0}, {"UNLIMITED", 0}}), "APP", Acts,
         "Time to live in milliseconds. Anything but APP overrides the sender.", "expiry"},
        {P::Ccsid, {"CCSID", "CCS"}, q | t, ccsid, "1208", Acts, "The character set in which text is sent.", "CCSID"},
        {P::Encoding, {"ENCODING", "ENC"}, q | t,
         choice({{"NATIVE", 0x111}, {"NNN", 0x111}, {"NNR", 0x211}, {"NN3", 0x311}, {"NRN", 0x121}, {"NRR", 0x221}, {"NR3", 0x321},
                 {"RNN", 0x112}, {"RNR", 0x212}, {"RN3", 0x312}, {"RRN", 0x122}, {"RRR", 0x222}, {"RR3", 0x322}}),
         "NATIVE", Acts, "The byte order of integers, decimals and floats: normal, reversed, or (3) System/390.", "encoding"},
        {P::TargClient, {"TARGCLIENT", "TC"}, q | t, choice({{"JMS", 0}, {"MQ", 1}}), "JMS", Acts, "MQ sends no RFH2 header, and so no properties.", "targetClient"},
        {P::PutAsyncAllowed, {"PUTASYNCALLOWED", "PAALD"}, q | t, allowed, "AS_DEST", Acts, "Whether a send may return before the queue manager answers.", "putAsyncAllowed"},
        {P::ReadAheadAllowed, {"READAHEADALLOWED", "RAALD"}, q | t, allowed, "AS_DEST", Acts, "Whether messages stream to a consumer before it asks for them.", "readAheadAllowed"},
        {P::ReadAheadClosePolicy, {"READAHEADCLOSEPOLICY", "RACP"}, q | t, choice({{"DELIVER_ALL", 2}, {"DELIVER_CURRENT", 1}}), "DELIVER_ALL", Acts,
         "Whether a closing listener first gets what was read ahead.", "readAheadClosePolicy"},
        {P::MdRead, {"MDREAD", "MDR"}, q | t, yesNo, "NO", Acts, "Shows the message descriptor as `JMS_IBM_MQMD_*` properties.", "mdReadEnabled"},
        {P::MdWrite, {"MDWRITE", "MDW"}, q | t, yesNo, "NO", Acts, "Sets the descriptor from those properties.", "mdWriteEnabled"},
        {P::MdMsgCtx, {"MDMSGCTX", "MDCTX"}, q | t, choice({{"DEFAULT", 0}, {"SET_IDENTITY_CONTEXT", 1}, {"SET_ALL_CONTEXT", 2}}), "DEFAULT", Acts,
         "Which of its context fields the sender may set.", "mdMessageContext"},
        {P::MsgBody, {"MSGBODY", "MBODY"}, q | t, choice({{"JMS", 0}, {"MQ", 1}, {"UNSPECIFIED", 2}}), "UNSPECIFIED", Acts, "With MQ, an RFH2 header counts as part of the body.", "messageBody"},
        {P::ReplyToStyle, {"REPLYTOSTYLE", "RTOST"}, q | t, choice({{"DEFAULT", 0}, {"MQMD", 1}, {"RFH2", 2}}), "DEFAULT", Acts, "Where JMSReplyTo is read from.", "replyToStyle"},
    }},
    {PropertyGroup::Compatibility, {
        {P::FactoryCcsid, {"CCSID", "CCS"}, f, ccsid, "819", None, "Set CCSID on the destination instead."},
        {P::ReceiveCcsid, {"RECEIVECCSID", "RCCS"}, q | t, number(0, 65535), "1208", None, "Received text is always UTF-8.", "receiveCCSID"},
        {P::ReceiveConversion, {"RECEIVECONVERSION", "RCNV"}, q | t, choice({{"CLIENT_MSG", 1}, {"QMGR", 2}}), "CLIENT_MSG", None, "The client always converts.", "receiveConversion"},
        {P::UnmappableAction, {"UNMAPPABLEACTION", "UMA"}, q | t, text(), "REPORT", None, "Text that the CCSID cannot hold is always an error.", "unmappableAction"},
        {P::UnmappableReplacement, {"UNMAPPABLEREPLACEMENT", "UMR"}, q | t, text(), "63", None, "Text that the CCSID cannot hold is always an error.", "unmappableReplacement"},
        {P::MapNameStyle, {"MAPNAMESTYLE", "MNS", "MNST"}, f, choice({{"STANDARD", 1}, {"COMPATIBLE", 0}, {"YES", 1}, {"NO", 0}}), "STANDARD", None, "Maps are always sent in the standard style."},
        {P::SyncpointAllGets, {"SYNCPOINTALLGETS", "SPAG"}, f, yesNo, "NO", None, "The session's mode decides."},
        {P::UseConnPooling, {"USECONNPOOLING", "UCP"}, f, yesNo, "YES", None, "Connections are not pooled."},
        {P::MsgRetention, {"MSGRETENTION", "MRET"}, f, yesNo, "YES", None, "Messages that no selector wants always stay on their queue."},
        {P::RescanInt, {"RESCANINT", "RINT"}, f, number(), "5000", None, "The queue manager applies selectors, so nothing is scanned."},
        {P::ConnTag, {"CONNTAG", "CNTAG", "CT"}, f, text(), "", None, "Connection tags belong to z/OS."},
        {P::ConnOpt, {"CONNOPT", "CNOPT", "CTO"}, f, text(), "0", None, "Orchard chooses its own connection options."},
        {P::BrokerConQ, {"BROKERCONQ", "BCON"}, f, text(48), "SYSTEM.BROKER.CONTROL.QUEUE", MigrationOnly},
        {P::BrokerSubQ, {"BROKERSUBQ", "BSUB"}, f, text(48), "SYSTEM.JMS.ND.SUBSCRIBER.QUEUE", MigrationOnly},
        {P::BrokerCcSubQ, {"BROKERCCSUBQ", "CCSUB"}, f, text(48), "SYSTEM.JMS.ND.CC.SUBSCRIBER.QUEUE", MigrationOnly},
        {P::BrokerQMgr, {"BROKERQMGR", "BQM"}, f, text(48), "", MigrationOnly},
        {P::BrokerVer, {"BROKERVER", "BVER"}, f | t, choice({{"V1", 0}, {"V2", 1}, {"UNSPECIFIED", -1}}), "V1", MigrationOnly, "", "brokerVersion"},
        {P::BrokerDurSubQ, {"BROKERDURSUBQ", "BDSUB"}, t, text(48), "SYSTEM.JMS.D.SUBSCRIBER.QUEUE", MigrationOnly, "", "brokerDurSubQueue"},
        {P::BrokerCcDurSubQ, {"BROKERCCDURSUBQ", "CCDSUB"}, t, text(48), "SYSTEM.JMS.D.CC.SUBSCRIBER.QUEUE", MigrationOnly, "", "brokerCCDurSubQueue"},
        {P::BrokerPubQMgr, {"BROKERPUBQMGR", "BPQM"}, t, text(48), "", MigrationOnly, "", "brokerPubQueueManager"},
        {P::MsgSelection, {"MSGSELECTION", "MSEL"}, f, choice({{"CLIENT", 0}, {"BROKER", 1}}), "CLIENT", MigrationOnly},
        {P::SubStore, {"SUBSTORE", "SS", "SUBST"}, f, choice({{"BROKER", 1}, {"QUEUE", 0}, {"MIGRATE", 2}}), "BROKER", MigrationOnly},
        {P::StatRefreshInt, {"STATREFRESHINT", "SRI"}, f, number(), "60000", MigrationOnly},
        {P::Cleanup, {"CLEANUP", "CL"}, f, choice({{"SAFE", 1}, {"ASPROP", -1}, {"NONE", 0}, {"STRONG", 2}}), "SAFE", MigrationOnly},
        {P::CleanupInt, {"CLEANUPINT", "CLINT"}, f, number(), "3600000", MigrationOnly},
        {P::PubAckInt, {"PUBACKINT", "PAI"}, f, number(), "25", MigrationOnly},
        {P::SparseSubs, {"SPARSESUBS", "SSUBS"}, f, yesNo, "NO", MigrationOnly},
        {P::PollingInt, {"POLLINGINT", "PINT"}, f, number(), "5000", MigrationOnly},
        {P::MsgBatchSz, {"MSGBATCHSZ", "MBS"}, f, number(), "10", MigrationOnly},
        {P::OptimisticPublication, {"OPTIMISTICPUBLICATION", "OPTPUB"}, f, yesNo, "NO", MigrationOnly},
        {P::OutcomeNotification, {"OUTCOMENOTIFICATION", "NOTIFY"}, f, yesNo, "YES", MigrationOnly},
        {P::ProcessDuration, {"PROCESSDURATION", "PROCDUR"}, f, choice({{"UNKNOWN", 0}, {"SHORT", 1}}), "UNKNOWN", MigrationOnly},
        {P::ReceiveIsolation, {"RECEIVEISOLATION", "RCVISOL"}, f, choice({{"COMMITTED", 0}, {"UNCOMMITTED", 1}}), "COMMITTED", MigrationOnly},
        {P::DirectAuth, {"DIRECTAUTH", "DAUTH"}, f, choice({{"BASIC", 0}, {"CERTIFICATE", 1}}), "BASIC", DirectOnly},
        {P::ProxyHostName, {"PROXYHOSTNAME", "PHOST"}, f, text(), "", DirectOnly},
        {P::ProxyPort, {"PROXYPORT", "PPORT"}, f, number(0, 65535), "443", DirectOnly},
        {P::MaxBuffSize, {"MAXBUFFSIZE", "MBSZ"}, f, number(), "1000", DirectOnly},
    }},
    };
    // clang-format on
}

} // namespace

// The tables here are never destroyed: library threads may still read them while the program exits.

const std::vector<PropertyInfo>& catalogue() {
    static const auto* const rows = [] {
        auto* all = new std::vector<PropertyInfo>;
        for (Section& section : table()) {
            for (PropertyInfo& row : section.rows) {
                row.group = section.group;
                all->push_back(std::move(row));
            }
        }
        return all;
    }();
    return *rows;
}

const PropertyInfo& describe(Property property) {
    static const auto* const byKey = [] {
        auto* index = new std::vector<const PropertyInfo*>(catalogue().size());
        for (const PropertyInfo& row : catalogue()) {
            index->at(static_cast<std::size_t>(row.key)) = &row;
        }
        return index;
    }();
    return *byKey->at(static_cast<std::size_t>(property));
}

} // namespace orchard::api
