#include "core/base/limits.hpp"
#include "core/objects/attributes.hpp"

namespace orchard::core {
namespace rows {

using enum Access;
using enum Attr;
using enum Effect;

constexpr Kinds qmgr = kindsOf(ObjectKind::QueueManager);
constexpr Kinds local = kindsOf(ObjectKind::LocalQueue);
constexpr Kinds model = kindsOf(ObjectKind::ModelQueue);
constexpr Kinds alias = kindsOf(ObjectKind::AliasQueue);
constexpr Kinds remote = kindsOf(ObjectKind::RemoteQueue);
constexpr Kinds clientChannel = kindsOf(ObjectKind::ClientChannel);
constexpr Kinds topic = kindsOf(ObjectKind::Topic);
constexpr Kinds sub = kindsOf(ObjectKind::Subscription);
constexpr Kinds channel = kindsOf(ObjectKind::Channel);
constexpr Kinds listener = kindsOf(ObjectKind::Listener);
constexpr Kinds namelist = kindsOf(ObjectKind::Namelist);
constexpr Kinds service = kindsOf(ObjectKind::Service);
constexpr Kinds process = kindsOf(ObjectKind::Process);
constexpr Kinds authInfo = kindsOf(ObjectKind::AuthInfo);
constexpr Kinds commInfo = kindsOf(ObjectKind::CommInfo);
constexpr Kinds user = kindsOf(ObjectKind::User);
constexpr Kinds rule = kindsOf(ObjectKind::ChannelRule);
constexpr Kinds holder = local | model;
constexpr Kinds queue = holder | alias;
constexpr Kinds every = qmgr | queue | remote | clientChannel | topic | sub | channel | listener | namelist | service |
                        process | authInfo | commInfo | user | rule;

constexpr std::int64_t largest = 999'999'999;

constexpr Domain text(std::int64_t length) {
    return {ValueType::Text, 0, length, {}};
}
constexpr Domain number(std::int64_t least, std::int64_t most, std::string_view keywords = {}) {
    return {ValueType::Number, least, most, keywords};
}
constexpr Domain oneOf(std::string_view keywords) {
    return {ValueType::Keyword, 0, 0, keywords};
}
constexpr Domain anyOf(std::string_view keywords) {
    return {ValueType::Keywords, 0, 0, keywords};
}
constexpr Domain bytes(std::int64_t length) {
    return {ValueType::Bytes, 0, length, {}};
}
constexpr Domain name{ValueType::Name, 0, 48, {}};
constexpr Domain names{ValueType::Names, 0, 256, {}};
constexpr Domain texts{ValueType::Texts, 0, 256, {}};
constexpr Domain loginCheck = oneOf("NONE OPTIONAL REQUIRED REQDADM");
constexpr Domain flag{ValueType::Flag, 0, 0, {}};
constexpr Domain count = number(0, largest);
constexpr Domain digit = number(0, 9);
constexpr Domain percent = number(0, 100);
constexpr Domain length = number(0, limits::messageLength);
constexpr Domain yesNo = oneOf("YES NO");
constexpr Domain onOff = oneOf("ON OFF");
constexpr Domain enabled = oneOf("ENABLED DISABLED");
constexpr Domain rate = oneOf("QMGR OFF LOW MEDIUM HIGH");
constexpr Domain delivery = oneOf("ASPARENT ALL ALLDUR ALLAVAIL");
constexpr Domain control = oneOf("MANUAL QMGR STARTONLY");

constexpr Domain compressions = anyOf("ANY NONE RLE ZLIBFAST ZLIBHIGH LZ4FAST LZ4HIGH");
constexpr Domain seconds = number(0, 999999);

/// A row with its numbers in PCF and MQINQ. Those from 1901 and from 3901 are Orchard's own.
constexpr Attribute mq(MqNumbers numbers, Attribute row) {
    row.mq = numbers;
    return row;
}

/// A row that only some types of channel, listener or authentication information have.
constexpr Attribute only(std::string_view types, Attribute row) {
    row.types = types;
    return row;
}
/// A row that has no effect on the other types.
constexpr Attribute actsOnlyFor(std::string_view types, Attribute row) {
    row.actingTypes = types;
    return row;
}
// A CLUSRCVR has the attributes of both ends, because the senders to it are made from it.
constexpr std::string_view forClients = "SVRCONN";
constexpr std::string_view forSenders = "SDR CLUSSDR CLUSRCVR SVR";
constexpr std::string_view forCallers = "SDR CLUSSDR CLUSRCVR SVR RQSTR";
constexpr std::string_view forReceivers = "RCVR CLUSRCVR RQSTR";
constexpr std::string_view forBothEnds = "SDR RCVR CLUSSDR CLUSRCVR SVR RQSTR";
constexpr std::string_view forClusters = "CLUSSDR CLUSRCVR";

constexpr std::string_view enabledNumbers = "ENABLED=1 DISABLED=0";
constexpr std::string_view yesNoNumbers = "YES=1 NO=0";
constexpr std::string_view inhibitNumbers = "ENABLED=0 DISABLED=1";
constexpr std::string_view rateNumbers = "QMGR=-3 OFF=0 LOW=17 MEDIUM=33 HIGH=65";
constexpr std::string_view channelTypeNumbers =
    "SVRCONN=7 SDR=1 RCVR=3 CLUSSDR=9 CLUSRCVR=8 SVR=2 RQSTR=4 AMQP=11 CLNTCONN=6 MQTT=10 ALL=5";
constexpr std::string_view compressionNumbers =
    "ANY=268435455 NONE=0 RLE=1 ZLIBFAST=2 ZLIBHIGH=4 LZ4FAST=16 LZ4HIGH=32";

constexpr Attribute table[] = {
    mq({2013}, {DESCR, queue | remote, text(64), "", Describes, "A description"}),
    mq({2014}, {DESCR, qmgr, text(64), "", Describes, "A description"}),
    mq({2093}, {DESCR, topic, text(64), "", Describes, "A description"}),
    mq({3502}, {DESCR, channel | clientChannel, text(64), "", Describes, "A description"}),
    mq({3555}, {DESCR, listener, text(64), "", Describes, "A description"}),
    mq({2009}, {DESCR, namelist, text(64), "", Describes, "A description"}),
    mq({2078}, {DESCR, service, text(64), "", Describes, "A description"}),
    mq({2011}, {DESCR, process, text(64), "", Describes, "A description"}),
    mq({2046}, {DESCR, authInfo, text(64), "", Describes, "A description"}),
    mq({2111}, {DESCR, commInfo, text(64), "", Describes, "A description"}),
    mq({2118}, {DESCR, rule, text(64), "", Describes, "A description"}),
    {DESCR, user, text(64), "", Describes, "A description"},
    mq({2119}, {CUSTOM, qmgr | rule, text(128), "", None, "Settings for features that have no attribute"}),
    mq({2119},
       {CUSTOM, queue | remote | topic, text(128), "", Describes, "A note; CAPEXPRY(n) in it sets that attribute"}),
    mq({2004}, {CRDATE, qmgr | holder | sub, text(12), "", Describes, "Date of creation", ReadOnly}),
    mq({2005}, {CRTIME, qmgr | holder | sub, text(8), "", Describes, "Time of creation", ReadOnly}),
    mq({2027}, {ALTDATE, every, text(12), "", Describes, "Date of the last change", ReadOnly}),
    mq({2028}, {ALTTIME, every, text(8), "", Describes, "Time of the last change", ReadOnly}),

    // The queue manager
    mq({2006}, {DEADQ, qmgr, name, "", Acts, "Takes messages that cannot be delivered"}),
    mq({11}, {MAXHANDS, qmgr, count, "10000", Acts, "Most handles that one connection may have open"}),
    mq({13}, {MAXMSGL, qmgr, number(32768, limits::messageLength), "4194304", Acts, "Longest message, in bytes"}),
    mq({192, "NOLIMIT=-1"},
       {MAXPROPL, qmgr, number(0, limits::messageLength, "NOLIMIT"), "NOLIMIT", Acts, "Longest RFH2, in bytes"}),
    mq({33}, {MAXUMSGS, qmgr, number(1, largest), "10000", Acts, "Most messages in one unit of work"}),
    mq({187, "ENABLED=2 COMPAT=1 DISABLED=0"},
       {PSMODE, qmgr, oneOf("ENABLED COMPAT DISABLED"), "ENABLED", Acts,
        "COMPAT stops queued publish/subscribe, and DISABLED all publishing and subscribing"}),
    mq({183}, {TREELIFE, qmgr, number(0, 604000), "1800", Acts, "Seconds for which an unused topic node is kept"}),
    mq({2032}, {QMID, qmgr, text(48), "", Describes, "Identifies this queue manager for life", ReadOnly}),
    mq({2003}, {COMMANDQ, qmgr, name, "SYSTEM.ADMIN.COMMAND.QUEUE", Describes, "Takes commands", ReadOnly}),
    // From 800, IBM's client offers JMS 2.0.
    mq({31}, {CMDLEVEL, qmgr, count, "900", Describes, "The level of MQ that it reports to clients", ReadOnly}),
    mq({2120}, {VERSION, qmgr, text(8), "09000000", Describes, "The same level, as MQ writes its version", ReadOnly}),
    mq({34, yesNoNumbers}, {DISTL, qmgr, yesNo, "NO", Describes, "Distribution lists are not supported", ReadOnly}),
    mq({14}, {MAXPRTY, qmgr, digit, "9", Describes, "Highest priority", ReadOnly}),
    mq({32, "UNIX=3"}, {PLATFORM, qmgr, oneOf("UNIX"), "UNIX", Describes, "Kind of operating system", ReadOnly}),
    mq({30, "AVAILABLE=1"},
       {SYNCPT, qmgr, oneOf("AVAILABLE"), "AVAILABLE", Describes, "Units of work are supported", ReadOnly}),
    mq({2050}, {SSLCRLNL, qmgr, name, "", Unsupported, "Where revoked certificates are listed"}),
    mq({92, yesNoNumbers}, {SSLFIPS, qmgr, yesNo, "NO", Unsupported, "Allows only FIPS ciphers"}),
    mq({247, "NONE=1 128_BIT=2 192_BIT=4"},
       {SUITEB, qmgr, anyOf("NONE 128_BIT 192_BIT"), "NONE", Unsupported, "Allows only Suite B ciphers"}),
    mq({136, enabledNumbers}, {ACCTCONO, qmgr, enabled, "DISABLED", None, "Applications may override accounting"}),
    mq({135}, {ACCTINT, qmgr, number(1, 604800), "1800", None, "Seconds between accounting records"}),
    mq({133, "ON=1 OFF=0"}, {ACCTMQI, qmgr, onOff, "OFF", None, "Accounting of calls"}),
    mq({134, "ON=1 OFF=0 NONE=-1"}, {ACCTQ, qmgr, oneOf("ON OFF NONE"), "OFF", None, "Accounting of queues"}),
    mq({138, "MSG=2 QUEUE=1 DISABLED=0"},
       {ACTIVREC, qmgr, oneOf("MSG QUEUE DISABLED"), "MSG", None, "Activity reports"}),
    mq({239, enabledNumbers}, {ACTVCONO, qmgr, enabled, "DISABLED", None, "Applications may override activity trace"}),
    mq({240, "ON=1 OFF=0"},
       {ACTVTRC, qmgr, onOff, "OFF", None, "Activity trace to a queue; subscribe to its topic instead"}),
    mq({273, enabledNumbers},
       {ADVCAP, qmgr, enabled, "DISABLED", Describes, "It has none of the features of MQ Advanced", ReadOnly}),
    mq({47, enabledNumbers}, {AUTHOREV, qmgr, enabled, "DISABLED", Acts, "Authority events"}),
    mq({2},
       {CCSID, qmgr, number(1, 65535), "1208", Acts, "The character set that a converting get has if it names none"}),
    mq({252, "ANY=0 RFC5280=1 NONE=2"},
       {CERTVPOL, qmgr, oneOf("ANY RFC5280 NONE"), "ANY", None, "How certificates are validated"}),
    mq({55, enabledNumbers}, {CHAD, qmgr, enabled, "DISABLED", None, "Defines channels on demand"}),
    mq({56, enabledNumbers}, {CHADEV, qmgr, enabled, "DISABLED", None, "Events for channels defined on demand"}),
    mq({2026}, {CHADEXIT, qmgr, text(128), "", None, "Exit for channels defined on demand"}),
    mq({73, "ENABLED=1 DISABLED=0 EXCEPTION=2"},
       {CHLEV, qmgr, oneOf("ENABLED DISABLED EXCEPTION"), "DISABLED", Acts, "Channel events"}),
    mq({2034}, {CLWLDATA, qmgr, text(32), "", None, "Data for the cluster workload exit"}),
    mq({2033}, {CLWLEXIT, qmgr, text(128), "", None, "Cluster workload exit"}),
    mq({58}, {CLWLLEN, qmgr, length, "100", None, "Bytes passed to the cluster workload exit"}),
    mq({97}, {CLWLMRUC, qmgr, number(1, largest), "999999999", None, "Most cluster channels in use"}),
    mq({98, "LOCAL=0 ANY=1"},
       {CLWLUSEQ, qmgr, oneOf("LOCAL ANY"), "LOCAL", None, "Whether a local cluster queue is preferred"}),
    mq({99, "ENABLED=1 DISABLED=0 NODISPLAY=3"},
       {CMDEV, qmgr, oneOf("ENABLED DISABLED NODISPLAY"), "DISABLED", Acts, "Command events"}),
    mq({51, enabledNumbers}, {CONFIGEV, qmgr, enabled, "DISABLED", Acts, "Configuration events"}),
    mq({250, "SCTQ=0 CHANNEL=1"},
       {DEFCLXQ, qmgr, oneOf("SCTQ CHANNEL"), "SCTQ", None, "Transmission queues of cluster channels"}),
    mq({269, "OFF=0"}, {IMGINTVL, qmgr, number(1, largest, "OFF"), "60", None, "Minutes between media images"}),
    mq({270, "OFF=0"},
       {IMGLOGLN, qmgr, number(1, largest, "OFF"), "OFF", None, "Megabytes of log between media images"}),
    mq({271, yesNoNumbers}, {IMGRCOVO, qmgr, yesNo, "YES", None, "Objects can be recovered from media images"}),
    mq({272, yesNoNumbers}, {IMGRCOVQ, qmgr, yesNo, "YES", None, "Queues can be recovered from media images"}),
    mq({268, "AUTO=1 MANUAL=0"},
       {IMGSCHED, qmgr, oneOf("AUTO MANUAL"), "MANUAL", None, "When media images are written"}),
    mq({48, enabledNumbers}, {INHIBTEV, qmgr, enabled, "DISABLED", Acts, "Inhibit events"}),
    mq({2054}, {INITKEY, qmgr, text(256), "", Discarded, "Key that protects stored passwords"}),
    mq({93, "IPV4=0 IPV6=1"}, {IPADDRV, qmgr, oneOf("IPV4 IPV6"), "IPV4", None, "Preferred IP version"}),
    mq({2055}, {KEYRPWD, qmgr, text(1024), "", Discarded, "Password of the key repository"}),
    mq({49, enabledNumbers}, {LOCALEV, qmgr, enabled, "DISABLED", Acts, "Local error events"}),
    mq({94, enabledNumbers}, {LOGGEREV, qmgr, enabled, "DISABLED", None, "Recovery log events"}),
    mq({68, "NOLIMIT=-1"}, {MARKINT, qmgr, number(0, largest, "NOLIMIT"), "5000", Acts,
                            "Milliseconds for which a cooperative browse mark lasts"}),
    mq({124, rateNumbers},
       {MONACLS, qmgr, oneOf("QMGR OFF LOW MEDIUM HIGH"), "QMGR", None, "Monitoring of cluster senders"}),
    mq({122, "NONE=-1 OFF=0 LOW=17 MEDIUM=33 HIGH=65"},
       {MONCHL, qmgr, oneOf("NONE OFF LOW MEDIUM HIGH"), "OFF", None, "Monitoring of channels"}),
    mq({81}, {MONINT, qmgr, number(1, 86400), "10", Acts, "Seconds between publications on the $SYS monitor topics"}),
    mq({123, "NONE=-1 OFF=0 LOW=17 MEDIUM=33 HIGH=65"},
       {MONQ, qmgr, oneOf("NONE OFF LOW MEDIUM HIGH"), "OFF", None, "Monitoring of queues; status is always kept"}),
    mq({279, "MANUAL=1 AUTO=2"},
       {OTELPCTL, qmgr, oneOf("MANUAL AUTO"), "MANUAL", None, "Propagation of OpenTelemetry context"}),
    mq({278, "ON=2 OFF=1 NONE=3"}, {OTELTRAC, qmgr, oneOf("ON OFF NONE"), "OFF", None, "OpenTelemetry tracing"}),
    mq({53, enabledNumbers}, {PERFMEV, qmgr, enabled, "DISABLED", Acts, "Performance events"}),
    mq({203, "DISCARD=2 KEEP=3"}, {PSNPMSG, qmgr, oneOf("DISCARD KEEP"), "DISCARD", Acts,
                                   "Whether a failed non-persistent queued command may be dropped"}),
    mq({205, "NORMAL=0 SAFE=1 DISCARD=2 KEEP=3"},
       {PSNPRES, qmgr, oneOf("NORMAL SAFE DISCARD KEEP"), "NORMAL", Acts,
        "What becomes of an undeliverable reply to a non-persistent queued command"}),
    mq({206}, {PSRTYCNT, qmgr, count, "5", Acts, "How often a failed queued command is tried again"}),
    mq({207, "IFPER=1 YES=0"}, {PSSYNCPT, qmgr, oneOf("IFPER YES"), "IFPER", Acts,
                                "With YES, non-persistent queued commands are tried again too"}),
    mq({50, enabledNumbers}, {REMOTEEV, qmgr, enabled, "DISABLED", Acts, "Remote error events"}),
    mq({254, inhibitNumbers}, {REVDNS, qmgr, enabled, "ENABLED", None, "Looks up the names of clients' addresses"}),
    mq({137, "MSG=2 QUEUE=1 DISABLED=0"},
       {ROUTEREC, qmgr, oneOf("MSG QUEUE DISABLED"), "MSG", None, "Trace-route recording"}),
    mq({119, "QMGR=0 MANUAL=2"}, {SCHINIT, qmgr, oneOf("QMGR MANUAL"), "QMGR", None, "Starts the channel initiator"}),
    mq({120, "QMGR=0 MANUAL=2"},
       {SCMDSERV, qmgr, oneOf("QMGR MANUAL"), "QMGR", None, "Starts the command server; it always runs"}),
    mq({2051}, {SSLCRYP, qmgr, text(256), "", None, "Cryptographic hardware"}),
    mq({75, enabledNumbers}, {SSLEV, qmgr, enabled, "DISABLED", Acts, "TLS events"}),
    mq({76}, {SSLRKEYC, qmgr, count, "0", None, "Bytes between renewals of a TLS key"}),
    mq({130, rateNumbers}, {STATACLS, qmgr, rate, "QMGR", None, "Statistics of cluster senders"}),
    mq({129, "NONE=-1 OFF=0 LOW=17 MEDIUM=33 HIGH=65"},
       {STATCHL, qmgr, oneOf("NONE OFF LOW MEDIUM HIGH"), "OFF", None, "Statistics of channels"}),
    mq({131}, {STATINT, qmgr, number(1, 604800), "1800", None, "Seconds between statistics records"}),
    mq({127, "ON=1 OFF=0"}, {STATMQI, qmgr, onOff, "OFF", None, "Statistics of calls"}),
    mq({128, "ON=1 OFF=0 NONE=-1"}, {STATQ, qmgr, oneOf("ON OFF NONE"), "OFF", None, "Statistics of queues"}),
    mq({52, enabledNumbers}, {STRSTPEV, qmgr, enabled, "ENABLED", Acts, "Start and stop events"}),
    mq({25}, {TRIGINT, qmgr, count, "999999999", Acts, "Milliseconds after which TRIGTYPE(FIRST) triggers again"}),

    // Queues
    mq({2019}, {BOQNAME, holder, name, "", Acts, "Takes messages that reach BOTHRESH; if blank, DEADQ does"}),
    mq({22}, {BOTHRESH, holder, count, "0", Acts, "Failed deliveries after which a message is set aside; 0 for never"}),
    mq({184, "SYNC=1 ASYNC=2"}, {DEFPRESP, queue | remote, oneOf("SYNC ASYNC"), "SYNC", Acts,
                                 "Whether a put waits for its outcome, by default"}),
    mq({6}, {DEFPRTY, queue | remote, digit, "0", Acts, "Priority of a message that states none"}),
    mq({5, yesNoNumbers}, {DEFPSIST, queue | remote, yesNo, "NO", Acts, "Persistence of a message that states none"}),
    mq({188, "NO=0 YES=1 DISABLED=2"},
       {DEFREADA, queue, oneOf("NO YES DISABLED"), "NO", Acts, "Read ahead by default; DISABLED forbids it"}),
    mq({4, "SHARED=2 EXCL=4"},
       {DEFSOPT, holder, oneOf("SHARED EXCL"), "SHARED", Acts, "Sharing for a reader that states none"}),
    mq({7, "TEMPDYN=3 PERMDYN=2"},
       {DEFTYPE, model, oneOf("TEMPDYN PERMDYN"), "TEMPDYN", Acts, "Whether its queues end with their creator"}),
    mq({7, "PREDEFINED=1 TEMPDYN=3 PERMDYN=2"},
       {DEFTYPE, local, oneOf("PREDEFINED TEMPDYN PERMDYN"), "PREDEFINED", Describes, "How it was made", ReadOnly}),
    mq({9, inhibitNumbers}, {GET, queue, enabled, "ENABLED", Acts, "Whether messages may be read"}),
    mq({15}, {MAXDEPTH, holder, count, "5000", Acts, "Most messages, unacknowledged ones included"}),
    mq({13}, {MAXMSGL, holder, length, "4194304", Acts, "Longest message, in bytes"}),
    mq({16, "PRIORITY=0 FIFO=1"}, {MSGDLVSQ, holder, oneOf("PRIORITY FIFO"), "PRIORITY", Acts, "Order of delivery"}),
    mq({190, "COMPAT=0 NONE=1 ALL=2 FORCE=3 V6COMPAT=4"},
       {PROPCTL, queue, oneOf("COMPAT NONE ALL FORCE V6COMPAT"), "COMPAT", Acts,
        "How a reader that states no wish gets message properties"}),
    mq({10, inhibitNumbers}, {PUT, queue | remote, enabled, "ENABLED", Acts, "Whether messages may be put"}),
    mq({23, yesNoNumbers}, {SHARE, holder, flag, "YES", Acts, "Whether several readers may have it open"}),
    mq({2002}, {TARGET, alias, name, "", Acts, "The queue or topic object that it stands for"}),
    mq({193, "QUEUE=1 TOPIC=8"}, {TARGTYPE, alias, oneOf("QUEUE TOPIC"), "QUEUE", Acts, "With TOPIC, a put publishes"}),
    mq({3}, {CURDEPTH, local, count, "0", Describes, "Messages on it, unacknowledged ones included", ReadOnly}),
    mq({17}, {IPPROCS, local, count, "0", Describes, "Handles open for input", ReadOnly}),
    mq({18}, {OPPROCS, local, count, "0", Describes, "Handles open for output", ReadOnly}),
    mq({2138}, {STREAMQ, holder, name, "", Acts, "Gets a copy of each message"}),
    mq({275, "BESTEF=0 MUSTDUP=1"},
       {STRMQOS, holder, oneOf("BESTEF MUSTDUP"), "BESTEF", Acts, "Whether the copy for STREAMQ must succeed"}),
    mq({134, "QMGR=-3 ON=1 OFF=0"}, {ACCTQ, holder, oneOf("QMGR ON OFF"), "QMGR", None, "Accounting"}),
    mq({276, "NOLIMIT=-1"}, {CAPEXPRY, queue | remote, number(1, largest, "NOLIMIT"), "NOLIMIT", Acts,
                             "Longest life of a new message, in tenths of a second"}),
    mq({2124}, {CLCHNAME, holder, text(20), "", None, "Cluster senders that use this transmission queue"}),
    mq({96}, {CLWLPRTY, local | alias | remote, digit, "0", None, "Priority in cluster workload balancing"}),
    mq({95}, {CLWLRANK, local | alias | remote, digit, "0", None, "Rank in cluster workload balancing"}),
    mq({98, "QMGR=-3 LOCAL=0 ANY=1"},
       {CLWLUSEQ, local, oneOf("QMGR LOCAL ANY"), "QMGR", None, "Whether the local instance is preferred"}),
    mq({61, "OPEN=0 NOTFIXED=1 GROUP=2"},
       {DEFBIND, local | alias | remote, oneOf("OPEN NOTFIXED GROUP"), "OPEN", None, "Binding to a cluster queue"}),
    mq({34, yesNoNumbers}, {DISTL, holder, yesNo, "NO", None, "The partner supports distribution lists"}),
    mq({8, yesNoNumbers}, {HARDENBO, holder, flag, "YES", None, "Keeps backout counts on disk"}),
    mq({272, "QMGR=2 YES=1 NO=0"},
       {IMGRCOVQ, holder, oneOf("QMGR YES NO"), "QMGR", None, "Can be recovered from a media image"}),
    mq({2008}, {INITQ, holder, name, "", Acts, "Takes trigger messages"}),
    mq({274, "DEFAULT=-1"},
       {MAXFSIZE, holder, number(20, 267386880, "DEFAULT"), "DEFAULT", None, "Largest queue file, in megabytes"}),
    mq({123, rateNumbers}, {MONQ, holder, rate, "QMGR", None, "Monitoring; status is always kept"}),
    mq({78, "NORMAL=0 HIGH=10"},
       {NPMCLASS, holder, oneOf("NORMAL HIGH"), "NORMAL", Acts, "HIGH stores non-persistent messages too"}),
    mq({279, "QMGR=0 MANUAL=1 AUTO=2"},
       {OTELPCTL, queue, oneOf("QMGR MANUAL AUTO"), "QMGR", None, "Propagation of OpenTelemetry context"}),
    mq({278, "QMGR=0 ON=2 OFF=1"}, {OTELTRAC, queue, oneOf("QMGR ON OFF"), "QMGR", None, "OpenTelemetry tracing"}),
    mq({2012}, {PROCESS, holder, name, "", Acts, "The process object that its trigger messages describe"}),
    mq({40}, {QDEPTHHI, holder, percent, "80", Acts, "Depth for a high event, in percent"}),
    mq({41}, {QDEPTHLO, holder, percent, "20", Acts, "Depth for a low event, in percent"}),
    mq({43, enabledNumbers}, {QDPHIEV, holder, enabled, "DISABLED", Acts, "Depth high events"}),
    mq({44, enabledNumbers}, {QDPLOEV, holder, enabled, "DISABLED", Acts, "Depth low events"}),
    mq({42, enabledNumbers}, {QDPMAXEV, holder, enabled, "ENABLED", Acts, "Queue full events"}),
    mq({46, "NONE=0 HIGH=1 OK=2"}, {QSVCIEV, holder, oneOf("NONE HIGH OK"), "NONE", None, "Service interval events"}),
    mq({54}, {QSVCINT, holder, count, "999999999", None, "Service interval, in milliseconds"}),
    mq({21}, {RETINTVL, holder, count, "999999999", Describes, "Hours for which the queue is needed"}),
    mq({45, "QMGR=1 CELL=2"},
       {SCOPE, local | alias | remote, oneOf("QMGR CELL"), "QMGR", None, "Listed in a cell directory"}),
    mq({128, "QMGR=-3 ON=1 OFF=0"}, {STATQ, holder, oneOf("QMGR ON OFF"), "QMGR", None, "Statistics"}),
    mq({2023}, {TRIGDATA, holder, text(64), "", Acts, "Data for trigger messages"}),
    mq({29}, {TRIGDPTH, holder, number(1, largest), "1", Acts, "Depth that triggers"}),
    mq({24, yesNoNumbers}, {TRIGGER, holder, flag, "NO", Acts, "Puts trigger messages on INITQ"}),
    mq({26}, {TRIGMPRI, holder, digit, "0", Acts, "Lowest priority that triggers"}),
    mq({28, "FIRST=1 EVERY=2 DEPTH=3 NONE=0"},
       {TRIGTYPE, holder, oneOf("FIRST EVERY DEPTH NONE"), "FIRST", Acts, "What triggers"}),

    // Topics
    mq({2094}, {TOPICSTR, topic, text(limits::topicLength), "", Acts, "Its place in the topic tree", Fixed}),
    mq({184, "ASPARENT=0 SYNC=1 ASYNC=2"},
       {DEFPRESP, topic, oneOf("ASPARENT SYNC ASYNC"), "ASPARENT", Acts, "Whether publishing waits, by default"}),
    mq({6, "ASPARENT=-2"},
       {DEFPRTY, topic, number(0, 9, "ASPARENT"), "ASPARENT", Acts, "Priority of a publication that states none"}),
    mq({185, "ASPARENT=-1 YES=1 NO=0"},
       {DEFPSIST, topic, oneOf("ASPARENT YES NO"), "ASPARENT", Acts, "Persistence of a publication that states none"}),
    mq({175, "ASPARENT=0 YES=1 NO=2"},
       {DURSUB, topic, oneOf("ASPARENT YES NO"), "ASPARENT", Acts, "Whether durable subscriptions may be made"}),
    mq({2096}, {MDURMDL, topic, name, "", Acts, "Model for the queues of managed durable subscriptions"}),
    mq({2097}, {MNDURMDL, topic, name, "", Acts, "Model for the queues of managed non-durable subscriptions"}),
    mq({196, "ASPARENT=0 ALL=1 ALLDUR=2 ALLAVAIL=3"},
       {NPMSGDLV, topic, delivery, "ASPARENT", Acts, "Who must get a non-persistent publication for it to succeed"}),
    mq({195, "ASPARENT=0 ALL=1 ALLDUR=2 ALLAVAIL=3"},
       {PMSGDLV, topic, delivery, "ASPARENT", Acts, "Who must get a persistent publication for it to succeed"}),
    mq({181, "ASPARENT=0 ENABLED=2 DISABLED=1"},
       {PUB, topic, oneOf("ASPARENT ENABLED DISABLED"), "ASPARENT", Acts, "Whether applications may publish"}),
    mq({182, "ASPARENT=0 ENABLED=2 DISABLED=1"},
       {SUB, topic, oneOf("ASPARENT ENABLED DISABLED"), "ASPARENT", Acts, "Whether applications may subscribe"}),
    mq({234, "ASPARENT=0 YES=2 NO=1"},
       {USEDLQ, topic, oneOf("ASPARENT YES NO"), "ASPARENT", Acts, "Whether an undeliverable copy goes to DEADQ"}),
    mq({216, "PASSTHRU=2 BLOCK=1"}, {WILDCARD, topic, oneOf("PASSTHRU BLOCK"), "PASSTHRU", Acts,
                                     "BLOCK hides it from wider wildcard subscriptions"}),
    mq({208, "LOCAL=0 CLUSTER=1 ALL=2"},
       {TYPE, topic, oneOf("LOCAL"), "LOCAL", Describes, "It is defined on this queue manager"}),
    mq({176, "ASPARENT=0 DISABLED=2 ENABLED=1 ONLY=3"},
       {MCAST, topic, oneOf("ASPARENT DISABLED ENABLED ONLY"), "ASPARENT", Acts, "Whether it travels by multicast"}),
    mq({276, "ASPARENT=-2 NOLIMIT=-1"}, {CAPEXPRY, topic, number(1, largest, "ASPARENT NOLIMIT"), "ASPARENT", Acts,
                                         "Longest life of a publication, in tenths of a second"}),
    mq({2110}, {COMMINFO, topic, name, "", Acts, "The object with its multicast settings"}),

    // Communication information
    mq({223, "MULTICAST=1"}, {TYPE, commInfo, oneOf("MULTICAST"), "MULTICAST", Describes, "It is for multicast"}),
    mq({3562}, {GRPADDR, commInfo, text(264), "239.0.0.0", Acts, "The group's IPv4 address or DNS name"}),
    mq({1522}, {PORT, commInfo, number(1, 65535), "1414", Acts, "The group's UDP port"}),
    mq({233, enabledNumbers},
       {BRIDGE, commInfo, enabled, "ENABLED", Acts, "Whether ordinary publications are carried out to the group"}),
    mq({2, "ASPUB=-4"},
       {CCSID, commInfo, number(1, 65535, "ASPUB"), "ASPUB", Acts, "The character set in which text travels"}),
    mq({1243, "ASPUB=-1 NORMAL=273 REVERSED=546"},
       {ENCODING, commInfo, oneOf("ASPUB NORMAL REVERSED"), "ASPUB", Acts, "The byte order in which numbers travel"}),
    mq({232, "DISABLED=0 ENABLED=1 EXCEPTION=2"},
       {COMMEV, commInfo, oneOf("DISABLED ENABLED EXCEPTION"), "DISABLED", Acts,
        "Events for no report, for each, or at 90% reliability or less"}),
    mq({81}, {MONINT, commInfo, count, "60", Acts, "Seconds between a client's reports; 0 for none"}),
    mq({1628}, {MCHBINT, commInfo, number(10, 999999), "2000", Acts,
                "Milliseconds between the heartbeats of an idle publisher"}),
    mq({1626, "ALL=-1 REPLY=2 USER=1 NONE=0"},
       {MCPROP, commInfo, oneOf("ALL REPLY USER NONE"), "ALL", Acts, "Which headers and properties travel"}),
    mq({1625},
       {MSGHIST, commInfo, count, "100", Acts, "Kilobytes that a publisher keeps for repairs and new subscribers"}),
    mq({1627, "NONE=0 ALL=-1"},
       {NSUBHIST, commInfo, oneOf("NONE ALL"), "NONE", Acts, "Whether a new subscriber is given that history"}),
    mq({1901},
       {MCHOPS, commInfo, number(0, 255), "1", Acts, "Time to live of datagrams; 1 keeps them on the local network"}),
    mq({3901}, {MCINTF, commInfo, text(64), "", Acts,
                "The network interface on the queue manager's machine, by name or address"}),
    mq({1902, "NOLIMIT=-1"}, {MCRATE, commInfo, number(1, largest, "NOLIMIT"), "100000", Acts,
                              "Most kilobytes a second that a publisher sends"}),

    // Subscriptions
    mq({2092}, {TOPICOBJ, sub, name, "", Acts, "The topic object whose string goes in front of TOPICSTR", Fixed}),
    mq({2094},
       {TOPICSTR, sub, text(limits::topicLength), "", Acts, "The topics that it takes; may hold wildcards", Fixed}),
    mq({2019}, {BOQNAME, sub, name, "", Acts, "Takes its messages that reach BOTHRESH; if blank, as for its queue"}),
    mq({22, "ASQDEF=-1"}, {BOTHRESH, sub, number(0, largest, "ASQDEF"), "ASQDEF", Acts,
                           "Failed deliveries after which one of its messages is set aside; 0 for never"}),
    mq({3154}, {DEST, sub, name, "", Acts, "The queue that gets its copies"}),
    mq({1273, "PROVIDED=2 MANAGED=1"},
       {DESTCLAS, sub, oneOf("PROVIDED MANAGED"), "PROVIDED", Acts, "MANAGED gives it a queue of its own", Fixed}),
    mq({7015},
       {DESTCORL, sub, bytes(24), "", Acts, "CorrelId of its copies: SUBID if not given, the publisher's if 0"}),
    mq({3153}, {DESTQMGR, sub, name, "", Acts, "The queue manager of DEST, if it is another one"}),
    mq({1244, "UNLIMITED=-1"}, {EXPIRY, sub, number(0, largest, "UNLIMITED"), "UNLIMITED", Acts,
                                "Its life from creation, in tenths of a second"}),
    mq({1903, "REJECT=0 DROPOLD=1"},
       {FULLACT, sub, oneOf("REJECT DROPOLD"), "REJECT", Acts, "DROPOLD drops its oldest message when DEST is full"}),
    mq({1904, "UNLIMITED=-1"}, {IDLETIME, sub, number(1, largest, "UNLIMITED"), "UNLIMITED", Acts,
                                "Seconds without a consumer after which it is removed"}),
    mq({1271, "MSGPROP=3 NONE=0 COMPAT=1 RFH2=2"}, {PSPROP, sub, oneOf("MSGPROP NONE COMPAT RFH2"), "MSGPROP", Acts,
                                                    "How the topic is added to its copies; COMPAT is an RFH1"}),
    mq({7010}, {PUBACCT, sub, bytes(32), "", Acts, "Accounting token of its copies"}),
    mq({3135}, {PUBAPPID, sub, text(32), "", Acts, "Application identity data of its copies"}),
    mq({1283, "ASPUB=-3 ASQDEF=-1"},
       {PUBPRTY, sub, number(0, 9, "ASPUB ASQDEF"), "ASPUB", Acts, "Priority of its copies"}),
    mq({1280, "YES=1 NO=2"}, {REQONLY, sub, yesNo, "NO", Acts, "Gets only the retained publications that it asks for"}),
    mq({3160}, {SELECTOR, sub, text(limits::topicLength), "", Acts, "Takes only the publications that match", Fixed}),
    mq({1307}, {SUBLEVEL, sub, digit, "1", Acts, "A higher level intercepts publications", Fixed}),
    mq({3156}, {SUBUSER, sub, text(64), "", Acts, "The user who owns it"}),
    mq({3159}, {USERDATA, sub, text(limits::userDataLength), "", Acts, "Added to its copies as a property"}),
    mq({1277, "ANY=2 FIXED=1"},
       {VARUSER, sub, oneOf("ANY FIXED"), "ANY", Acts, "With FIXED only SUBUSER may resume it"}),
    mq({1288, "TOPIC=2 CHAR=1"},
       {WSCHEMA, sub, oneOf("TOPIC CHAR"), "TOPIC", Acts, "Wildcards are # and +, or * and ?", Fixed}),
    mq({1274, "YES=1 NO=2 ALL=-1"},
       {DURABLE, sub, yesNo, "YES", Describes, "Whether it outlives its consumers", ReadOnly}),
    mq({1321, "NONE=0 STANDARD=1"},
       {SELTYPE, sub, oneOf("NONE STANDARD"), "NONE", Describes, "Whether it has a selector", ReadOnly}),
    mq({7016}, {SUBID, sub, bytes(24), "", Describes, "Identifies it for life", ReadOnly}),
    mq({1289, "ADMIN=2 API=1 PROXY=3 ALL=-1 USER=-2"},
       {SUBTYPE, sub, oneOf("ADMIN API PROXY"), "ADMIN", Describes, "Made by DEFINE SUB or by a program", ReadOnly}),

    // Channels
    mq({1511, channelTypeNumbers},
       {CHLTYPE, channel, oneOf("SVRCONN SDR RCVR CLUSSDR CLUSRCVR SVR RQSTR AMQP"), "SVRCONN", Acts,
        "Who is at the other end, and who connects; the last three cannot be used", Fixed}),
    mq({1576, compressionNumbers},
       actsOnlyFor(forClients, {COMPMSG, channel, compressions, "ANY", Acts,
                                "Compression that clients may ask for; Orchard has the ZLIB kinds"})),
    mq({1618}, only("SVRCONN AMQP", {MAXINST, channel, count, "999999999", Acts, "Most sockets at once"})),
    mq({1619},
       only(forClients, {MAXINSTC, channel, count, "999999999", Acts, "Most sockets at once from one address"})),
    mq({1615}, only(forClients, {SHARECNV, channel, count, "10", Acts, "Most conversations on one socket"})),
    mq({1563}, {HBINT, channel, number(0, 999999), "300", Acts, "Seconds between heartbeats"}),
    mq({1510}, {MAXMSGL, channel, length, "4194304", Acts, "Longest message, in bytes"}),
    mq({1501, "TCP=2 LU62=1 NETBIOS=3 SPX=4"},
       {TRPTYPE, channel | clientChannel | listener, oneOf("TCP LU62 NETBIOS SPX"), "TCP", Disables, "The transport"}),
    mq({3508}, {SCYEXIT, channel, text(128), "", Disables, "Security exit"}),
    mq({1575, "NONE=0 SYSTEM=8"},
       {COMPHDR, channel | clientChannel, anyOf("NONE SYSTEM"), "NONE", None, "Compression of headers"}),
    mq({1566, "AUTO=-1"},
       {KAINT, channel | clientChannel, number(0, 99999, "AUTO"), "AUTO", None, "Seconds between TCP keepalives"}),
    mq({122, rateNumbers}, {MONCHL, channel, rate, "QMGR", None, "Monitoring"}),
    mq({3516}, {RCVDATA, channel | clientChannel, text(999), "", None, "Data for the receive exit"}),
    mq({3511}, {RCVEXIT, channel, text(999), "", Disables, "Receive exit"}),
    mq({3513}, {SCYDATA, channel | clientChannel, text(32), "", None, "Data for the security exit"}),
    mq({3515}, {SENDDATA, channel | clientChannel, text(999), "", None, "Data for the send exit"}),
    mq({3510}, {SENDEXIT, channel, text(999), "", Disables, "Send exit"}),

    // Networks
    mq({2102}, {PARENT, qmgr, name, "", Acts, "Parent in a publish/subscribe hierarchy"}),
    mq({2035}, {REPOS, qmgr, name, "", Acts, "Cluster for which this is a full repository"}),
    mq({2036}, {REPOSNL, qmgr, name, "", Acts, "Namelist of clusters for which this is a full repository"}),
    mq({249, enabledNumbers},
       {PSCLUS, qmgr, enabled, "ENABLED", Acts, "Takes part in publish/subscribe in its clusters"}),
    mq({2025}, {DEFXMITQ, qmgr, name, "", Acts, "Transmission queue for queue managers that have no other route"}),
    mq({12, "NORMAL=0 XMITQ=1"},
       {USAGE, holder, oneOf("NORMAL XMITQ"), "NORMAL", Acts, "XMITQ makes it a transmission queue"}),
    mq({2018},
       {RNAME, remote, name, "", Acts, "The queue that it stands for; if blank, it stands for a queue manager"}),
    mq({2017}, {RQMNAME, remote, name, "", Acts, "The queue manager that it leads to; if blank, this one"}),
    mq({2024}, {XMITQ, remote, name, "", Acts, "Its transmission queue; if blank, the route to RQMNAME"}),
    mq({2029},
       {CLUSTER, local | alias | remote, name, "", None, "Cluster in which it is shared; Orchard shares only topics"}),
    mq({2030}, {CLUSNL, local | alias | remote, name, "", None, "Namelist of clusters in which it is shared"}),
    mq({2029}, {CLUSTER, topic, name, "", Acts, "Cluster in which it and the topics below it are shared"}),
    mq({255, "DIRECT=0 TOPICHOST=1"}, {CLROUTE, topic, oneOf("DIRECT TOPICHOST"), "DIRECT", Acts,
                                       "TOPICHOST routes through a member that defines it"}),
    mq({199, "FIRSTUSE=2 FORCE=1"},
       {PROXYSUB, topic, oneOf("FIRSTUSE FORCE"), "FIRSTUSE", Acts, "FORCE asks for all below it, with no subscriber"}),
    mq({219, "ASPARENT=1 ALL=0 QMGR=4"}, {PUBSCOPE, topic, oneOf("ASPARENT ALL QMGR"), "ASPARENT", Acts,
                                          "Whether publications go to other queue managers"}),
    mq({218, "ASPARENT=1 ALL=0 QMGR=4"}, {SUBSCOPE, topic, oneOf("ASPARENT ALL QMGR"), "ASPARENT", Acts,
                                          "Whether publications come from other queue managers"}),
    mq({1275, "ALL=2 QMGR=1"},
       {SUBSCOPE, sub, oneOf("ALL QMGR"), "ALL", Acts, "Whether it gets publications from other queue managers"}),
    mq({3506}, only(forCallers,
                    {CONNAME, channel, text(264), "", Acts, "The receiver's host(port); several are tried in turn"})),
    mq({3520}, only("SDR CLUSSDR CLUSRCVR SVR RQSTR AMQP",
                    {LOCLADDR, channel, text(48), "", Acts, "The address that the sender connects from"})),
    mq({3505}, only("SDR SVR", {XMITQ, channel, name, "", Acts, "The transmission queue that it empties"})),
    mq({1503}, actsOnlyFor(forSenders, only("SVRCONN SDR CLUSSDR CLUSRCVR SVR",
                                            {DISCINT, channel, seconds, "0", Acts,
                                             "Idle seconds after which it disconnects until it is needed"}))),
    mq({1505}, only(forSenders, {SHORTRTY, channel, count, "10", Acts, "Tries at intervals of SHORTTMR"})),
    mq({1504},
       only(forSenders, {SHORTTMR, channel, count, "60", Acts, "Seconds to which the first waits between tries grow"})),
    mq({1507}, only(forSenders, {LONGRTY, channel, count, "999999999", Acts, "Further tries, after which it stops"})),
    mq({1506}, only(forSenders, {LONGTMR, channel, count, "1200", Acts, "Seconds between those"})),
    mq({1502},
       only(forBothEnds, {BATCHSZ, channel, number(1, 9999), "50", Acts, "Most messages that are confirmed together"})),
    mq({1562, "FAST=2 NORMAL=1"}, only(forBothEnds, {NPMSPEED, channel, oneOf("FAST NORMAL"), "FAST", Acts,
                                                     "With FAST, a break can lose non-persistent messages"})),
    mq({1509}, only(forBothEnds, {SEQWRAP, channel, number(100, largest), "999999999", Acts,
                                  "Highest sequence number; equal at both ends"})),
    mq({234, "YES=2 NO=1"},
       only(forBothEnds, {USEDLQ, channel, yesNo, "YES", Acts, "Whether an undeliverable message goes to DEADQ"})),
    mq({1544}, only(forReceivers, {MRRTY, channel, count, "10", Acts,
                                   "Further tries to put a message on a full or inhibited queue"})),
    mq({1545}, only(forReceivers, {MRTMR, channel, count, "1000", Acts, "Milliseconds between those"})),
    mq({1508, "DEF=1 CTX=2"}, only(forReceivers, {PUTAUT, channel, oneOf("DEF CTX"), "DEF", Disables,
                                                  "Messages are put with the channel's authority"})),
    mq({2029}, only(forClusters, {CLUSTER, channel, name, "", Acts, "The cluster that it belongs to"})),
    mq({2030}, only(forClusters, {CLUSNL, channel, name, "", Acts, "Namelist of clusters that it belongs to"})),
    mq({3509}, only(forBothEnds, {MSGEXIT, channel, text(999), "", Disables, "Message exit"})),
    mq({3514}, only(forBothEnds, {MSGDATA, channel, text(999), "", None, "Data for the message exit"})),
    mq({3534}, only(forReceivers, {MREXIT, channel, text(128), "", Disables, "Exit that decides on further tries"})),
    mq({3535}, only(forReceivers, {MRDATA, channel, text(32), "", None, "Data for that exit"})),
    mq({3507}, only(forCallers, {MCANAME, channel, text(20), "", None, "Name of its agent"})),
    mq({3503}, only(forCallers, {MODENAME, channel | clientChannel, text(8), "", None, "Mode of LU 6.2"})),
    mq({3504},
       only(forCallers, {TPNAME, channel | clientChannel, text(64), "", None, "Transaction program of LU 6.2"})),
    mq({3517}, only(forCallers, {USERID, channel | clientChannel, text(12), "", None, "User for LU 6.2"})),
    mq({3518}, only(forCallers, {PASSWORD, channel | clientChannel, text(40), "", Discarded, "Password for LU 6.2"})),
    mq({1515, yesNoNumbers},
       only(forSenders, {CONVERT, channel, yesNo, "NO", Disables, "Converts messages before they are sent"})),
    mq({1567},
       only(forSenders, {BATCHHB, channel, seconds, "0", None, "Milliseconds of silence before a batch is checked"})),
    mq({1564}, only(forSenders, {BATCHINT, channel, count, "0", None, "Milliseconds for which a batch stays open"})),
    mq({1624},
       only(forSenders, {BATCHLIM, channel, seconds, "5000", None, "Kilobytes at which a batch ends; it is 1024"})),
    mq({190, "COMPAT=0 NONE=1 ALL=2"},
       only(forSenders, {PROPCTL, channel, oneOf("COMPAT NONE ALL"), "COMPAT", Acts,
                         "COMPAT and ALL send every property. With NONE the channel is refused"})),
    mq({1517, "PROCESS=1 THREAD=2"},
       only(forBothEnds, {MCATYPE, channel, oneOf("PROCESS THREAD"), "THREAD", None, "How its agent runs"})),
    mq({129, rateNumbers}, only(forBothEnds, {STATCHL, channel, rate, "QMGR", None, "Statistics"})),
    mq({1578}, only(forClusters, {CLWLPRTY, channel, digit, "0", None, "Priority in cluster workload balancing"})),
    mq({1577}, only(forClusters, {CLWLRANK, channel, digit, "0", None, "Rank in cluster workload balancing"})),
    mq({1579},
       only(forClusters, {CLWLWGHT, channel, number(1, 99), "50", None, "Weight in cluster workload balancing"})),
    mq({1565}, only("CLUSRCVR", {NETPRTY, channel, digit, "0", None, "Priority among several ways to it"})),
    mq({1644, "AUTO=-1"}, only("AMQP", {AMQPKA, channel, number(0, largest, "AUTO"), "AUTO", None,
                                        "Milliseconds between keep-alive frames"})),
    mq({1522}, only("AMQP", {PORT, channel, number(0, 65535), "5672", None, "TCP port"})),
    mq({3572}, only("AMQP", {TMPMODEL, channel, name, "", None, "Model for temporary queues"})),
    mq({3573}, only("AMQP", {TMPQPRFX, channel, text(32), "", None, "Start of their names"})),
    mq({3571}, only("AMQP", {TPROOT, channel, name, "SYSTEM.BASE.TOPIC", None, "Topic object for its clients"})),
    mq({1629, yesNoNumbers}, only("AMQP", {USECLTID, channel, yesNo, "NO", None, "Whether the client id is the user"})),

    // Client connections, which are only recorded: a client reads its own directory or a JSON channel table
    mq({1511, channelTypeNumbers},
       {CHLTYPE, clientChannel, oneOf("CLNTCONN"), "CLNTCONN", Describes, "The client's end of a SVRCONN", Fixed}),
    mq({1621, "PREFERRED=1 NONE=0"}, {AFFINITY, clientChannel, oneOf("PREFERRED NONE"), "PREFERRED", None,
                                      "Whether a client keeps to one definition"}),
    mq({2121}, {CERTLABL, clientChannel, text(64), "", None, "Label of the client's certificate"}),
    mq({1620}, {CLNTWGHT, clientChannel, number(0, 99), "0", None, "Weight among several definitions"}),
    mq({3506}, {CONNAME, clientChannel, text(264), "", None, "The queue manager's host(port)"}),
    mq({1576, compressionNumbers}, {COMPMSG, clientChannel, compressions, "NONE", None, "Compression of messages"}),
    mq({1640, "NO=0 YES=1 QMGR=2 DISABLED=3"},
       {DEFRECON, clientChannel, oneOf("NO YES QMGR DISABLED"), "NO", None, "Whether the client reconnects"}),
    mq({3520}, {LOCLADDR, clientChannel, text(48), "", None, "The address that the client connects from"}),
    mq({3511}, {RCVEXIT, clientChannel, text(999), "", None, "Receive exit"}),
    mq({3508}, {SCYEXIT, clientChannel, text(128), "", None, "Security exit"}),
    mq({3510}, {SENDEXIT, clientChannel, text(999), "", None, "Send exit"}),
    mq({1563}, {HBINT, clientChannel, seconds, "300", None, "Seconds between heartbeats"}),
    mq({1510}, {MAXMSGL, clientChannel, length, "4194304", None, "Longest message, in bytes"}),
    mq({2015}, {QMNAME, clientChannel, name, "", None, "The queue manager, or a group of them"}),
    mq({1615}, {SHARECNV, clientChannel, count, "10", None, "Most conversations on one socket"}),
    mq({3544}, {SSLCIPH, clientChannel, text(32), "", None, "The cipher"}),
    mq({3545}, {SSLPEER, clientChannel, text(1024), "", None, "Names that the queue manager's certificate must have"}),

    // Listeners
    mq({1601, "MANUAL=2 QMGR=0 STARTONLY=1"},
       {CONTROL, listener, control, "MANUAL", Acts, "Unless MANUAL, it starts with the queue manager"}),
    mq({3552}, {IPADDR, listener, text(264), "", Acts, "Address to listen on; if blank, the queue manager's own"}),
    mq({1522}, {PORT, listener, number(0, 65535), "0", Acts, "TCP port"}),
    mq({1602}, {BACKLOG, listener, count, "0", None, "Connections that may wait to be accepted"}),
    mq({3504}, only("LU62", {TPNAME, listener, text(64), "", None, "Transaction program"})),
    mq({1519}, only("NETBIOS", {ADAPTER, listener, count, "0", None, "Number of the adapter"})),
    mq({1520}, only("NETBIOS", {COMMANDS, listener, count, "0", None, "Commands that it may use"})),
    mq({3521}, only("NETBIOS", {LOCLNAME, listener, text(48), "", None, "Its own name"})),
    mq({1513}, only("NETBIOS", {NTBNAMES, listener, count, "0", None, "Names that it may use"})),
    mq({1518}, only("NETBIOS", {SESSIONS, listener, count, "0", None, "Sessions that it may use"})),
    mq({1521}, only("SPX", {SOCKET, listener, count, "0", None, "Number of the socket"})),

    // Security
    mq({248, enabledNumbers}, {CHLAUTH, qmgr, enabled, "ENABLED", Acts, "Applies the rules of SET CHLAUTH"}),
    mq({2125}, {CONNAUTH, qmgr, name, "", Acts, "Turns authentication on, with the settings of this AUTHINFO object"}),
    mq({2049},
       {SSLKEYR, qmgr, text(256), "", Acts, "The folder of its certificate, key and ca.crt, or a PKCS#12 file"}),
    mq({2121},
       {CERTLABL, qmgr, text(64), "", Acts, "The name of its files in SSLKEYR, tls if blank, or its key's label"}),
    mq({2121}, {CERTLABL, channel, text(64), "", None, "A certificate of its own; the queue manager's is always used"}),
    mq({3527}, {MCAUSER, channel, text(64), "", Acts, "The user that the other end acts as, unless it logs in"}),
    mq({3544}, {SSLCIPH, channel, text(32), "", Acts, "Requires TLS with this cipher, such as ANY_TLS12_OR_HIGHER"}),
    mq({3545},
       {SSLPEER, channel, text(1024), "", Acts, "Requires TLS, and this subject in the other end's certificate"}),
    mq({1568, "REQUIRED=0 OPTIONAL=1"}, {SSLCAUTH, channel, oneOf("REQUIRED OPTIONAL"), "REQUIRED", Acts,
                                         "With SSLCIPH, whether clients need a certificate"}),
    mq({66, "IDPWOS=3 IDPWLDAP=4 CRLLDAP=1 OCSP=2 ALL=0"},
       {AUTHTYPE, authInfo, oneOf("IDPWOS IDPWLDAP CRLLDAP OCSP"), "IDPWOS", Disables,
        "Passwords are those of `orchard user`", Fixed}),
    mq({260, yesNoNumbers}, only("IDPWOS IDPWLDAP", {ADOPTCTX, authInfo, yesNo, "YES", Acts,
                                                     "Whether a login takes the place of the channel's MCAUSER"})),
    mq({258, "NONE=1 OPTIONAL=0 REQUIRED=3 REQDADM=2"},
       only("IDPWOS IDPWLDAP", {CHCKCLNT, authInfo, loginCheck, "REQDADM", Acts, "Which clients must log in"})),
    mq({257, "NONE=1 OPTIONAL=0 REQUIRED=3 REQDADM=2"},
       only("IDPWOS IDPWLDAP", {CHCKLOCL, authInfo, loginCheck, "OPTIONAL", Acts,
                                "The same for its own system user on the local socket"})),
    mq({259}, only("IDPWOS IDPWLDAP", {FAILDLAY, authInfo, number(0, 60), "1", Acts,
                                       "Seconds for which the answer to a failed login is held back"})),
    mq({266, "OS=0 PAM=1"}, only("IDPWOS", {AUTHENMD, authInfo, oneOf("OS PAM"), "OS", None,
                                            "How the operating system would check a password"})),
    mq({2053}, only("IDPWLDAP CRLLDAP", {CONNAME, authInfo, text(264), "", None, "The LDAP server"})),
    mq({2047}, only("IDPWLDAP CRLLDAP", {LDAPUSER, authInfo, text(256), "", None, "The user for that server"})),
    mq({2048}, only("IDPWLDAP CRLLDAP", {LDAPPWD, authInfo, text(256), "", Discarded, "That user's password"})),
    mq({2109}, only("OCSP", {OCSPURL, authInfo, text(256), "", None, "The OCSP responder"})),
    mq({263, "OS=0 SEARCHGRP=1 SEARCHUSR=2 SRCHGRPSN=3"},
       only("IDPWLDAP",
            {AUTHORMD, authInfo, oneOf("OS SEARCHGRP SEARCHUSR SRCHGRPSN"), "OS", None, "How groups are found"})),
    mq({2132}, only("IDPWLDAP", {BASEDNG, authInfo, text(1024), "", None, "Where groups are looked for"})),
    mq({2126}, only("IDPWLDAP", {BASEDNU, authInfo, text(1024), "", None, "Where users are looked for"})),
    mq({2133}, only("IDPWLDAP", {CLASSGRP, authInfo, text(128), "", None, "Object class of groups"})),
    mq({2128}, only("IDPWLDAP", {CLASSUSR, authInfo, text(128), "", None, "Object class of users"})),
    mq({2135}, only("IDPWLDAP", {FINDGRP, authInfo, text(128), "", None, "Field that gives membership"})),
    mq({2134}, only("IDPWLDAP", {GRPFIELD, authInfo, text(128), "", None, "Field with a group's name"})),
    mq({264, yesNoNumbers}, only("IDPWLDAP", {NESTGRP, authInfo, yesNo, "NO", None, "Whether groups may hold groups"})),
    mq({261, "NO=0 YES=1 ANON=2"},
       only("IDPWLDAP", {SECCOMM, authInfo, oneOf("NO YES ANON"), "NO", None, "Whether the server is reached by TLS"})),
    mq({2127}, only("IDPWLDAP", {SHORTUSR, authInfo, text(128), "", None, "Field with a user's short name"})),
    mq({2129}, only("IDPWLDAP", {USRFIELD, authInfo, text(128), "", None, "Field with a user's name"})),
    {GROUPS, user, texts, "", Acts, "The groups that it is in; those in mqm are administrators"},
    mq({1352, "BLOCKUSER=1 BLOCKADDR=2 ADDRESSMAP=4 USERMAP=5 SSLPEERMAP=3 QMGRMAP=6 ALL=0"},
       {TYPE, rule, oneOf("BLOCKUSER BLOCKADDR ADDRESSMAP USERMAP SSLPEERMAP QMGRMAP"), "", Acts, "What it looks at",
        Fixed}),
    mq({3506}, {ADDRESS, rule, text(256), "", Acts, "The clients' IP address, which may hold * and ranges", Fixed}),
    mq({2017}, {QMNAME, rule, text(48), "", Acts, "The sending queue manager, which may hold *", Fixed}),
    mq({3567}, {CLNTUSER, rule, text(64), "", Acts, "The user who logs in", Fixed}),
    mq({3545}, {SSLPEER, rule, text(1024), "", Acts, "A pattern for the subject of the client's certificate", Fixed}),
    mq({2130}, {SSLCERTI, rule, text(1024), "", Acts, "A pattern for its issuer", Fixed}),
    mq({3566}, {ADDRLIST, rule, texts, "", Acts, "The addresses to block"}),
    mq({3568}, {USERLIST, rule, texts, "", Acts, "The users to block; *MQADMIN is all who may do everything"}),
    mq({1638, "MAP=0 NOACCESS=1 CHANNEL=2"},
       {USERSRC, rule, oneOf("MAP NOACCESS CHANNEL"), "MAP", Acts, "Makes them MCAUSER, blocks them, or lets them in"}),
    mq({3527}, {MCAUSER, rule, text(64), "", Acts, "The user that they act as"}),
    mq({258, "ASQMGR=4 REQUIRED=3 REQDADM=2"},
       {CHCKCLNT, rule, oneOf("ASQMGR REQUIRED REQDADM"), "ASQMGR", Acts, "Requires a login where CONNAUTH does not"}),
    mq({1639, yesNoNumbers}, {WARN, rule, yesNo, "NO", Acts, "Logs what it would block, and lets it pass"}),

    // Namelists
    mq({2020}, {NAMES, namelist, names, "", Acts, "The names in it: clusters, streams or subscription points"}),
    mq({19}, {NAMCOUNT, namelist, count, "0", Describes, "How many names it has", ReadOnly}),

    // Services and processes. The queue manager starts no program.
    mq({139, "MANUAL=2 QMGR=0 STARTONLY=1"}, {CONTROL, service, control, "MANUAL", None, "When it starts"}),
    mq({121, "COMMAND=0 SERVER=1"},
       {SERVTYPE, service, oneOf("COMMAND SERVER"), "COMMAND", None, "Whether it keeps running"}),
    mq({2080}, {STARTARG, service, text(255), "", None, "Arguments of STARTCMD"}),
    mq({2079}, {STARTCMD, service, text(255), "", None, "Program that starts it"}),
    mq({2084}, {STDERR, service, text(255), "", None, "File for its errors"}),
    mq({2083}, {STDOUT, service, text(255), "", None, "File for its output"}),
    mq({2082}, {STOPARG, service, text(255), "", None, "Arguments of STOPCMD"}),
    mq({2081}, {STOPCMD, service, text(255), "", None, "Program that stops it"}),
    mq({2001}, {APPLICID, process, text(256), "", Acts, "Program that a trigger monitor is to start"}),
    mq({1, "UNIX=6 DEF=6 WINDOWS=9 WINDOWSNT=11 CICS=1 DOS=5 IMS=3 MVS=2 OS2=4 OS400=8"},
       {APPLTYPE, process, number(0, largest, "UNIX DEF WINDOWS WINDOWSNT CICS DOS IMS MVS OS2 OS400"), "UNIX", Acts,
        "Kind of program"}),
    mq({2007}, {ENVRDATA, process, text(128), "", Acts, "Environment of the program"}),
    mq({2021}, {USERDATA, process, text(128), "", Acts, "Data for the program"}),
};

} // namespace rows

std::span<const Attribute> attributeTable() {
    return rows::table;
}

} // namespace orchard::core
