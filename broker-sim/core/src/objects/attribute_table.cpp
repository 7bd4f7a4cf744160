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

constexpr Domain seconds = number(0, 999999);

/// A row that MQINQ serves under that number.
constexpr Attribute mq(MqNumbers numbers, Attribute row) {
    row.mq = numbers;
    return row;
}
constexpr std::string_view noYes = "NO=0 YES=1";
constexpr std::string_view allowedInhibited = "ENABLED=0 DISABLED=1";

/// A row that only some types of channel have.
constexpr Attribute only(std::string_view channelTypes, Attribute row) {
    row.channelTypes = channelTypes;
    return row;
}
// A CLUSRCVR has the attributes of both ends, because the senders to it are made from it.
constexpr std::string_view forClients = "SVRCONN";
constexpr std::string_view forSenders = "SDR CLUSSDR CLUSRCVR";
constexpr std::string_view forReceivers = "RCVR CLUSRCVR";
constexpr std::string_view forBothEnds = "SDR RCVR CLUSSDR CLUSRCVR";
constexpr std::string_view forClusters = "CLUSSDR CLUSRCVR";

constexpr Attribute table[] = {
    mq({2013}, {DESCR, queue | remote, text(64), "", Describes, "A description"}),
    mq({2014}, {DESCR, qmgr, text(64), "", Describes, "A description"}),
    {DESCR, every & ~(qmgr | queue | remote | sub), text(64), "", Describes, "A description"},
    {CUSTOM, qmgr | queue | topic | rule, text(128), "", None, "Settings for features that have no attribute"},
    mq({2004}, {CRDATE, qmgr | holder | sub, text(12), "", Describes, "Date of creation", ReadOnly}),
    mq({2005}, {CRTIME, qmgr | holder | sub, text(8), "", Describes, "Time of creation", ReadOnly}),
    mq({2027}, {ALTDATE, every, text(12), "", Describes, "Date of the last change", ReadOnly}),
    mq({2028}, {ALTTIME, every, text(8), "", Describes, "Time of the last change", ReadOnly}),

    // The queue manager
    mq({2006}, {DEADQ, qmgr, name, "", Acts, "Takes messages that cannot be delivered"}),
    mq({11}, {MAXHANDS, qmgr, count, "10000", Acts, "Most handles that one connection may have open"}),
    mq({13}, {MAXMSGL, qmgr, number(32768, limits::messageLength), "4194304", Acts, "Longest message, in bytes"}),
    {MAXPROPL, qmgr, number(0, limits::messageLength, "NOLIMIT"), "NOLIMIT", Acts, "Longest RFH2, in bytes"},
    mq({33}, {MAXUMSGS, qmgr, number(1, largest), "10000", Acts, "Most messages in one unit of work"}),
    mq({187, "DISABLED=0 COMPAT=1 ENABLED=2"},
       {PSMODE, qmgr, oneOf("ENABLED COMPAT DISABLED"), "ENABLED", Acts,
        "COMPAT stops queued publish/subscribe, and DISABLED all publishing and subscribing"}),
    mq({183}, {TREELIFE, qmgr, number(0, 604000), "1800", Acts, "Seconds for which an unused topic node is kept"}),
    mq({2032}, {QMID, qmgr, text(48), "", Describes, "Identifies this queue manager for life", ReadOnly}),
    mq({2003}, {COMMANDQ, qmgr, name, "SYSTEM.ADMIN.COMMAND.QUEUE", Describes, "Takes commands", ReadOnly}),
    // From 800, IBM's client offers JMS 2.0.
    mq({31}, {CMDLEVEL, qmgr, count, "900", Describes, "The level of MQ that it reports to clients", ReadOnly}),
    {VERSION, qmgr, text(8), "09000000", Describes, "The same level, as MQ writes its version", ReadOnly},
    mq({34, noYes}, {DISTL, qmgr, yesNo, "NO", Describes, "Distribution lists are not supported", ReadOnly}),
    mq({14}, {MAXPRTY, qmgr, digit, "9", Describes, "Highest priority", ReadOnly}),
    mq({32, "UNIX=3"}, {PLATFORM, qmgr, text(12), "UNIX", Describes, "Kind of operating system", ReadOnly}),
    mq({30, "AVAILABLE=1"}, {SYNCPT, qmgr, text(12), "AVAILABLE", Describes, "Units of work are supported", ReadOnly}),
    {SSLCRLNL, qmgr, name, "", Unsupported, "Where revoked certificates are listed"},
    {SSLFIPS, qmgr, yesNo, "NO", Unsupported, "Allows only FIPS ciphers"},
    {SUITEB, qmgr, anyOf("NONE 128_BIT 192_BIT"), "NONE", Unsupported, "Allows only Suite B ciphers"},
    {ACCTCONO, qmgr, enabled, "DISABLED", None, "Applications may override accounting"},
    {ACCTINT, qmgr, number(1, 604800), "1800", None, "Seconds between accounting records"},
    {ACCTMQI, qmgr, onOff, "OFF", None, "Accounting of calls"},
    {ACCTQ, qmgr, oneOf("ON OFF NONE"), "OFF", None, "Accounting of queues"},
    {ACTIVREC, qmgr, oneOf("MSG QUEUE DISABLED"), "MSG", None, "Activity reports"},
    {ACTVCONO, qmgr, enabled, "DISABLED", None, "Applications may override activity trace"},
    {ACTVTRC, qmgr, onOff, "OFF", None, "Activity trace"},
    {AUTHOREV, qmgr, enabled, "DISABLED", Acts, "Authority events"},
    {CCSID, qmgr, number(1, 65535), "1208", None, "Character set; Orchard always uses UTF-8"},
    {CERTVPOL, qmgr, oneOf("ANY RFC5280 NONE"), "ANY", None, "How certificates are validated"},
    {CHAD, qmgr, enabled, "DISABLED", None, "Defines channels on demand"},
    {CHADEV, qmgr, enabled, "DISABLED", None, "Events for channels defined on demand"},
    {CHADEXIT, qmgr, text(128), "", None, "Exit for channels defined on demand"},
    {CHLEV, qmgr, oneOf("ENABLED DISABLED EXCEPTION"), "DISABLED", Acts, "Channel events"},
    {CLWLDATA, qmgr, text(32), "", None, "Data for the cluster workload exit"},
    {CLWLEXIT, qmgr, text(128), "", None, "Cluster workload exit"},
    {CLWLLEN, qmgr, length, "100", None, "Bytes passed to the cluster workload exit"},
    {CLWLMRUC, qmgr, number(1, largest), "999999999", None, "Most cluster channels in use"},
    {CLWLUSEQ, qmgr, oneOf("LOCAL ANY"), "LOCAL", None, "Whether a local cluster queue is preferred"},
    {CMDEV, qmgr, oneOf("ENABLED DISABLED NODISPLAY"), "DISABLED", Acts, "Command events"},
    {CONFIGEV, qmgr, enabled, "DISABLED", None, "Configuration events"},
    {DEFCLXQ, qmgr, oneOf("SCTQ CHANNEL"), "SCTQ", None, "Transmission queues of cluster channels"},
    {IMGINTVL, qmgr, number(1, largest, "OFF"), "60", None, "Minutes between media images"},
    {IMGLOGLN, qmgr, number(1, largest, "OFF"), "OFF", None, "Megabytes of log between media images"},
    {IMGRCOVO, qmgr, yesNo, "YES", None, "Objects can be recovered from media images"},
    {IMGRCOVQ, qmgr, yesNo, "YES", None, "Queues can be recovered from media images"},
    {IMGSCHED, qmgr, oneOf("AUTO MANUAL"), "MANUAL", None, "When media images are written"},
    {INHIBTEV, qmgr, enabled, "DISABLED", Acts, "Inhibit events"},
    {IPADDRV, qmgr, oneOf("IPV4 IPV6"), "IPV4", None, "Preferred IP version"},
    {LOCALEV, qmgr, enabled, "DISABLED", Acts, "Local error events"},
    {LOGGEREV, qmgr, enabled, "DISABLED", None, "Recovery log events"},
    {MARKINT, qmgr, number(0, largest, "NOLIMIT"), "5000", None, "Milliseconds for which a browse mark lasts"},
    {MONACLS, qmgr, oneOf("QMGR OFF LOW MEDIUM HIGH"), "QMGR", None, "Monitoring of cluster senders"},
    {MONCHL, qmgr, oneOf("NONE OFF LOW MEDIUM HIGH"), "OFF", None, "Monitoring of channels"},
    {MONINT, qmgr, number(1, 86400), "10", Acts, "Seconds between publications on the $SYS monitor topics"},
    {MONQ, qmgr, oneOf("NONE OFF LOW MEDIUM HIGH"), "OFF", None, "Monitoring of queues; status is always kept"},
    {OTELPCTL, qmgr, oneOf("MANUAL AUTO"), "MANUAL", None, "Propagation of OpenTelemetry context"},
    {OTELTRAC, qmgr, oneOf("ON OFF NONE"), "OFF", None, "OpenTelemetry tracing"},
    {PERFMEV, qmgr, enabled, "DISABLED", Acts, "Performance events"},
    {PSNPMSG, qmgr, oneOf("DISCARD KEEP"), "DISCARD", Acts,
     "Whether a failed non-persistent queued command may be dropped"},
    {PSNPRES, qmgr, oneOf("NORMAL SAFE DISCARD KEEP"), "NORMAL", Acts,
     "What becomes of an undeliverable reply to a non-persistent queued command"},
    {PSRTYCNT, qmgr, count, "5", Acts, "How often a failed queued command is tried again"},
    {PSSYNCPT, qmgr, oneOf("IFPER YES"), "IFPER", Acts, "With YES, non-persistent queued commands are tried again too"},
    {REMOTEEV, qmgr, enabled, "DISABLED", Acts, "Remote error events"},
    {REVDNS, qmgr, enabled, "ENABLED", None, "Looks up the names of clients' addresses"},
    {ROUTEREC, qmgr, oneOf("MSG QUEUE DISABLED"), "MSG", None, "Trace-route recording"},
    {SCHINIT, qmgr, oneOf("QMGR MANUAL"), "QMGR", None, "Starts the channel initiator"},
    {SCMDSERV, qmgr, oneOf("QMGR MANUAL"), "QMGR", None, "Starts the command server; it always runs"},
    {SSLCRYP, qmgr, text(256), "", None, "Cryptographic hardware"},
    {SSLEV, qmgr, enabled, "DISABLED", Acts, "TLS events"},
    {SSLRKEYC, qmgr, count, "0", None, "Bytes between renewals of a TLS key"},
    {STATACLS, qmgr, rate, "QMGR", None, "Statistics of cluster senders"},
    {STATCHL, qmgr, oneOf("NONE OFF LOW MEDIUM HIGH"), "OFF", None, "Statistics of channels"},
    {STATINT, qmgr, number(1, 604800), "1800", None, "Seconds between statistics records"},
    {STATMQI, qmgr, onOff, "OFF", None, "Statistics of calls"},
    {STATQ, qmgr, oneOf("ON OFF NONE"), "OFF", None, "Statistics of queues"},
    {STRSTPEV, qmgr, enabled, "ENABLED", Acts, "Start and stop events"},
    {TRIGINT, qmgr, count, "999999999", None, "Milliseconds between trigger messages"},

    // Queues
    mq({2019}, {BOQNAME, holder, name, "", Acts, "Takes messages that reach BOTHRESH; if blank, DEADQ does"}),
    mq({22}, {BOTHRESH, holder, count, "0", Acts, "Failed deliveries after which a message is set aside; 0 for never"}),
    mq({184, "SYNC=1 ASYNC=2"}, {DEFPRESP, queue | remote, oneOf("SYNC ASYNC"), "SYNC", Acts,
                                 "Whether a put waits for its outcome, by default"}),
    mq({6}, {DEFPRTY, queue | remote, digit, "0", Acts, "Priority of a message that states none"}),
    mq({5, noYes}, {DEFPSIST, queue | remote, yesNo, "NO", Acts, "Persistence of a message that states none"}),
    mq({188, "NO=0 YES=1 DISABLED=2"},
       {DEFREADA, queue, oneOf("NO YES DISABLED"), "NO", Acts, "Read ahead by default; DISABLED forbids it"}),
    mq({4, "SHARED=2 EXCL=4"},
       {DEFSOPT, holder, oneOf("SHARED EXCL"), "SHARED", Acts, "Sharing for a reader that states none"}),
    {DEFTYPE, model, oneOf("TEMPDYN PERMDYN"), "TEMPDYN", Acts, "Whether its queues end with their creator"},
    mq({7, "PREDEFINED=1 PERMDYN=2 TEMPDYN=3"},
       {DEFTYPE, local, oneOf("PREDEFINED TEMPDYN PERMDYN"), "PREDEFINED", Describes, "How it was made", ReadOnly}),
    mq({9, allowedInhibited}, {GET, queue, enabled, "ENABLED", Acts, "Whether messages may be read"}),
    mq({15}, {MAXDEPTH, holder, count, "5000", Acts, "Most messages, unacknowledged ones included"}),
    mq({13}, {MAXMSGL, holder, length, "4194304", Acts, "Longest message, in bytes"}),
    mq({16, "PRIORITY=0 FIFO=1"}, {MSGDLVSQ, holder, oneOf("PRIORITY FIFO"), "PRIORITY", Acts, "Order of delivery"}),
    mq({190, "COMPAT=0 NONE=1 ALL=2 FORCE=3 V6COMPAT=4"},
       {PROPCTL, queue, oneOf("COMPAT NONE ALL FORCE V6COMPAT"), "COMPAT", Acts,
        "How a reader that states no wish gets message properties"}),
    mq({10, allowedInhibited}, {PUT, queue | remote, enabled, "ENABLED", Acts, "Whether messages may be put"}),
    mq({23, noYes}, {SHARE, holder, flag, "YES", Acts, "Whether several readers may have it open"}),
    mq({2002}, {TARGET, alias, name, "", Acts, "The queue or topic object that it stands for"}),
    {TARGTYPE, alias, oneOf("QUEUE TOPIC"), "QUEUE", Acts, "With TOPIC, a put publishes"},
    mq({3}, {CURDEPTH, local, count, "0", Describes, "Messages on it, unacknowledged ones included", ReadOnly}),
    mq({17}, {IPPROCS, local, count, "0", Describes, "Handles open for input", ReadOnly}),
    mq({18}, {OPPROCS, local, count, "0", Describes, "Handles open for output", ReadOnly}),
    {STREAMQ, holder, name, "", None, "Gets a copy of each message"},
    {STRMQOS, holder, oneOf("BESTEF MUSTDUP"), "BESTEF", None, "Whether the copy for STREAMQ must succeed"},
    {ACCTQ, holder, oneOf("QMGR ON OFF"), "QMGR", None, "Accounting"},
    {CAPEXPRY, queue, number(1, largest, "NOLIMIT"), "NOLIMIT", None, "Longest life of a message"},
    {CLCHNAME, holder, text(20), "", None, "Cluster senders that use this transmission queue"},
    {CLWLPRTY, local | alias | remote, digit, "0", None, "Priority in cluster workload balancing"},
    {CLWLRANK, local | alias | remote, digit, "0", None, "Rank in cluster workload balancing"},
    {CLWLUSEQ, local, oneOf("QMGR LOCAL ANY"), "QMGR", None, "Whether the local instance is preferred"},
    {DEFBIND, local | alias | remote, oneOf("OPEN NOTFIXED GROUP"), "OPEN", None, "Binding to a cluster queue"},
    {DISTL, holder, yesNo, "NO", None, "The partner supports distribution lists"},
    mq({8, noYes}, {HARDENBO, holder, flag, "YES", None, "Keeps backout counts on disk"}),
    {IMGRCOVQ, holder, oneOf("QMGR YES NO"), "QMGR", None, "Can be recovered from a media image"},
    {INITQ, holder, name, "", None, "Takes trigger messages"},
    {MAXFSIZE, holder, number(20, 267386880, "DEFAULT"), "DEFAULT", None, "Largest queue file, in megabytes"},
    {MONQ, holder, rate, "QMGR", None, "Monitoring; status is always kept"},
    {NPMCLASS, holder, oneOf("NORMAL HIGH"), "NORMAL", None, "Keeps non-persistent messages over a restart"},
    {OTELPCTL, queue, oneOf("QMGR MANUAL AUTO"), "QMGR", None, "Propagation of OpenTelemetry context"},
    {OTELTRAC, queue, oneOf("QMGR ON OFF"), "QMGR", None, "OpenTelemetry tracing"},
    {PROCESS, holder, name, "", None, "The process that triggering starts"},
    {QDEPTHHI, holder, percent, "80", Acts, "Depth for a high event, in percent"},
    {QDEPTHLO, holder, percent, "20", Acts, "Depth for a low event, in percent"},
    {QDPHIEV, holder, enabled, "DISABLED", Acts, "Depth high events"},
    {QDPLOEV, holder, enabled, "DISABLED", Acts, "Depth low events"},
    {QDPMAXEV, holder, enabled, "ENABLED", Acts, "Queue full events"},
    {QSVCIEV, holder, oneOf("NONE HIGH OK"), "NONE", None, "Service interval events"},
    {QSVCINT, holder, count, "999999999", None, "Service interval, in milliseconds"},
    {RETINTVL, holder, count, "999999999", Describes, "Hours for which the queue is needed"},
    {SCOPE, local | alias | remote, oneOf("QMGR CELL"), "QMGR", None, "Listed in a cell directory"},
    {STATQ, holder, oneOf("QMGR ON OFF"), "QMGR", None, "Statistics"},
    {TRIGDATA, holder, text(64), "", None, "Data for trigger messages"},
    {TRIGDPTH, holder, number(1, largest), "1", None, "Depth that triggers"},
    mq({24, noYes}, {TRIGGER, holder, flag, "NO", None, "Triggering"}),
    {TRIGMPRI, holder, digit, "0", None, "Lowest priority that triggers"},
    {TRIGTYPE, holder, oneOf("FIRST EVERY DEPTH NONE"), "FIRST", None, "What triggers"},

    // Topics
    {TOPICSTR, topic, text(limits::topicLength), "", Acts, "Its place in the topic tree", Fixed},
    {DEFPRESP, topic, oneOf("ASPARENT SYNC ASYNC"), "ASPARENT", Acts, "Whether publishing waits, by default"},
    {DEFPRTY, topic, number(0, 9, "ASPARENT"), "ASPARENT", Acts, "Priority of a publication that states none"},
    {DEFPSIST, topic, oneOf("ASPARENT YES NO"), "ASPARENT", Acts, "Persistence of a publication that states none"},
    {DURSUB, topic, oneOf("ASPARENT YES NO"), "ASPARENT", Acts, "Whether durable subscriptions may be made"},
    {MDURMDL, topic, name, "", Acts, "Model for the queues of managed durable subscriptions"},
    {MNDURMDL, topic, name, "", Acts, "Model for the queues of managed non-durable subscriptions"},
    {NPMSGDLV, topic, delivery, "ASPARENT", Acts, "Who must get a non-persistent publication for it to succeed"},
    {PMSGDLV, topic, delivery, "ASPARENT", Acts, "Who must get a persistent publication for it to succeed"},
    {PUB, topic, oneOf("ASPARENT ENABLED DISABLED"), "ASPARENT", Acts, "Whether applications may publish"},
    {SUB, topic, oneOf("ASPARENT ENABLED DISABLED"), "ASPARENT", Acts, "Whether applications may subscribe"},
    {USEDLQ, topic, oneOf("ASPARENT YES NO"), "ASPARENT", Acts, "Whether an undeliverable copy goes to DEADQ"},
    {WILDCARD, topic, oneOf("PASSTHRU BLOCK"), "PASSTHRU", Acts, "BLOCK hides it from wider wildcard subscriptions"},
    {TYPE, topic, oneOf("LOCAL"), "LOCAL", Describes, "It is defined on this queue manager"},
    {MCAST, topic, oneOf("ASPARENT DISABLED ENABLED ONLY"), "ASPARENT", Acts, "Whether it travels by multicast"},
    {CAPEXPRY, topic, number(1, largest, "ASPARENT NOLIMIT"), "ASPARENT", None, "Longest life of a publication"},
    {COMMINFO, topic, name, "", Acts, "The object with its multicast settings"},

    // Communication information
    {TYPE, commInfo, oneOf("MULTICAST"), "MULTICAST", Describes, "It is for multicast"},
    {GRPADDR, commInfo, text(264), "239.0.0.0", Acts, "The group's IPv4 address or DNS name"},
    {PORT, commInfo, number(1, 65535), "1414", Acts, "The group's UDP port"},
    {BRIDGE, commInfo, enabled, "ENABLED", Acts, "Whether ordinary publications are carried out to the group"},
    {CCSID, commInfo, number(1, 65535, "ASPUB"), "ASPUB", Acts, "The character set in which text travels"},
    {ENCODING, commInfo, oneOf("ASPUB NORMAL REVERSED"), "ASPUB", Acts, "The byte order in which numbers travel"},
    {COMMEV, commInfo, oneOf("DISABLED ENABLED EXCEPTION"), "DISABLED", Acts,
     "Events for no report, for each, or at 90% reliability or less"},
    {MONINT, commInfo, count, "60", Acts, "Seconds between a client's reports; 0 for none"},
    {MCHBINT, commInfo, number(10, 999999), "2000", Acts, "Milliseconds between the heartbeats of an idle publisher"},
    {MCPROP, commInfo, oneOf("ALL REPLY USER NONE"), "ALL", Acts, "Which headers and properties travel"},
    {MSGHIST, commInfo, count, "100", Acts, "Kilobytes that a publisher keeps for repairs and new subscribers"},
    {NSUBHIST, commInfo, oneOf("NONE ALL"), "NONE", Acts, "Whether a new subscriber is given that history"},
    {MCHOPS, commInfo, number(0, 255), "1", Acts, "Time to live of datagrams; 1 keeps them on the local network"},
    {MCINTF, commInfo, text(64), "", Acts, "The network interface on the queue manager's machine, by name or address"},
    {MCRATE, commInfo, number(1, largest, "NOLIMIT"), "100000", Acts, "Most kilobytes a second that a publisher sends"},

    // Subscriptions
    {TOPICOBJ, sub, name, "", Acts, "The topic object whose string goes in front of TOPICSTR", Fixed},
    {TOPICSTR, sub, text(limits::topicLength), "", Acts, "The topics that it takes; may hold wildcards", Fixed},
    {BOQNAME, sub, name, "", Acts, "Takes its messages that reach BOTHRESH; if blank, as for its queue"},
    {BOTHRESH, sub, number(0, largest, "ASQDEF"), "ASQDEF", Acts,
     "Failed deliveries after which one of its messages is set aside; 0 for never"},
    {DEST, sub, name, "", Acts, "The queue that gets its copies"},
    {DESTCLAS, sub, oneOf("PROVIDED MANAGED"), "PROVIDED", Acts, "MANAGED gives it a queue of its own", Fixed},
    {DESTCORL, sub, bytes(24), "", Acts, "CorrelId of its copies: SUBID if not given, the publisher's if 0"},
    {DESTQMGR, sub, name, "", Acts, "The queue manager of DEST, if it is another one"},
    {EXPIRY, sub, number(0, largest, "UNLIMITED"), "UNLIMITED", Acts, "Its life from creation, in tenths of a second"},
    {FULLACT, sub, oneOf("REJECT DROPOLD"), "REJECT", Acts, "DROPOLD drops its oldest message when DEST is full"},
    {IDLETIME, sub, number(1, largest, "UNLIMITED"), "UNLIMITED", Acts,
     "Seconds without a consumer after which it is removed"},
    {PSPROP, sub, oneOf("MSGPROP NONE COMPAT RFH2"), "MSGPROP", Acts,
     "How the topic is added to its copies; COMPAT is an RFH1"},
    {PUBACCT, sub, bytes(32), "", Acts, "Accounting token of its copies"},
    {PUBAPPID, sub, text(32), "", Acts, "Application identity data of its copies"},
    {PUBPRTY, sub, number(0, 9, "ASPUB ASQDEF"), "ASPUB", Acts, "Priority of its copies"},
    {REQONLY, sub, yesNo, "NO", Acts, "Gets only the retained publications that it asks for"},
    {SELECTOR, sub, text(limits::topicLength), "", Acts, "Takes only the publications that match", Fixed},
    {SUBLEVEL, sub, digit, "1", Acts, "A higher level intercepts publications", Fixed},
    {SUBUSER, sub, text(64), "", Acts, "The user who owns it"},
    {USERDATA, sub, text(limits::userDataLength), "", Acts, "Added to its copies as a property"},
    {VARUSER, sub, oneOf("ANY FIXED"), "ANY", Acts, "With FIXED only SUBUSER may resume it"},
    {WSCHEMA, sub, oneOf("TOPIC CHAR"), "TOPIC", Acts, "Wildcards are # and +, or * and ?", Fixed},
    {DURABLE, sub, yesNo, "YES", Describes, "Whether it outlives its consumers", ReadOnly},
    {SELTYPE, sub, oneOf("NONE STANDARD"), "NONE", Describes, "Whether it has a selector", ReadOnly},
    {SUBID, sub, bytes(24), "", Describes, "Identifies it for life", ReadOnly},
    {SUBTYPE, sub, oneOf("ADMIN API PROXY"), "ADMIN", Describes, "Made by DEFINE SUB or by a program", ReadOnly},

    // Channels
    {CHLTYPE, channel, oneOf("SVRCONN SDR RCVR CLUSSDR CLUSRCVR"), "SVRCONN", Acts,
     "Who is at the other end, and who connects", Fixed},
    only(forClients, {COMPMSG, channel, anyOf("ANY NONE RLE ZLIBFAST ZLIBHIGH LZ4FAST LZ4HIGH"), "ANY", Acts,
                      "Compression that clients may ask for; Orchard has the ZLIB kinds"}),
    only(forClients, {MAXINST, channel, count, "999999999", Acts, "Most sockets at once"}),
    only(forClients, {MAXINSTC, channel, count, "999999999", Acts, "Most sockets at once from one address"}),
    only(forClients, {SHARECNV, channel, count, "10", Acts, "Most conversations on one socket"}),
    {HBINT, channel, number(0, 999999), "300", Acts, "Seconds between heartbeats"},
    {MAXMSGL, channel, length, "4194304", Acts, "Longest message, in bytes"},
    {TRPTYPE, channel | clientChannel | listener, oneOf("TCP"), "TCP", Describes, "The transport"},
    {SCYEXIT, channel, text(128), "", Unsupported, "Security exit"},
    {COMPHDR, channel, anyOf("NONE SYSTEM"), "NONE", None, "Compression of headers"},
    {KAINT, channel, number(0, 99999, "AUTO"), "AUTO", None, "Seconds between TCP keepalives"},
    {MONCHL, channel, rate, "QMGR", None, "Monitoring"},
    {RCVDATA, channel, text(999), "", None, "Data for the receive exit"},
    {RCVEXIT, channel, text(999), "", None, "Receive exit"},
    {SCYDATA, channel, text(32), "", None, "Data for the security exit"},
    {SENDDATA, channel, text(999), "", None, "Data for the send exit"},
    {SENDEXIT, channel, text(999), "", None, "Send exit"},

    // Networks
    {PARENT, qmgr, name, "", Acts, "Parent in a publish/subscribe hierarchy"},
    {REPOS, qmgr, name, "", Acts, "Cluster for which this is a full repository"},
    {REPOSNL, qmgr, name, "", Acts, "Namelist of clusters for which this is a full repository"},
    {PSCLUS, qmgr, enabled, "ENABLED", Acts, "Takes part in publish/subscribe in its clusters"},
    {DEFXMITQ, qmgr, name, "", Acts, "Transmission queue for queue managers that have no other route"},
    mq({12, "NORMAL=0 XMITQ=1"},
       {USAGE, holder, oneOf("NORMAL XMITQ"), "NORMAL", Acts, "XMITQ makes it a transmission queue"}),
    {RNAME, remote, name, "", Acts, "The queue that it stands for; if blank, it stands for a queue manager"},
    {RQMNAME, remote, name, "", Acts, "The queue manager that it leads to; if blank, this one"},
    {XMITQ, remote, name, "", Acts, "Its transmission queue; if blank, the route to RQMNAME"},
    {CLUSTER, local | alias | remote, name, "", None, "Cluster in which it is shared; Orchard shares only topics"},
    {CLUSNL, local | alias | remote, name, "", None, "Namelist of clusters in which it is shared"},
    {CLUSTER, topic, name, "", Acts, "Cluster in which it and the topics below it are shared"},
    {CLROUTE, topic, oneOf("DIRECT TOPICHOST"), "DIRECT", Acts, "TOPICHOST routes through a member that defines it"},
    {PROXYSUB, topic, oneOf("FIRSTUSE FORCE"), "FIRSTUSE", Acts, "FORCE asks for all below it, with no subscriber"},
    {PUBSCOPE, topic, oneOf("ASPARENT ALL QMGR"), "ASPARENT", Acts, "Whether publications go to other queue managers"},
    {SUBSCOPE, topic, oneOf("ASPARENT ALL QMGR"), "ASPARENT", Acts,
     "Whether publications come from other queue managers"},
    {SUBSCOPE, sub, oneOf("ALL QMGR"), "ALL", Acts, "Whether it gets publications from other queue managers"},
    only(forSenders, {CONNAME, channel, text(264), "", Acts, "The receiver's host(port); several are tried in turn"}),
    only(forSenders, {LOCLADDR, channel, text(48), "", Acts, "The address that the sender connects from"}),
    only("SDR", {XMITQ, channel, name, "", Acts, "The transmission queue that it empties"}),
    only(forSenders,
         {DISCINT, channel, seconds, "0", Acts, "Idle seconds after which it disconnects until it is needed"}),
    only(forSenders, {SHORTRTY, channel, count, "10", Acts, "Tries at intervals of SHORTTMR"}),
    only(forSenders, {SHORTTMR, channel, count, "60", Acts, "Seconds to which the first waits between tries grow"}),
    only(forSenders, {LONGRTY, channel, count, "999999999", Acts, "Further tries, after which it stops"}),
    only(forSenders, {LONGTMR, channel, count, "1200", Acts, "Seconds between those"}),
    only(forBothEnds, {BATCHSZ, channel, number(1, 9999), "50", Acts, "Most messages that are confirmed together"}),
    only(forBothEnds, {NPMSPEED, channel, oneOf("FAST NORMAL"), "FAST", Acts,
                       "With FAST, a break can lose non-persistent messages"}),
    only(forBothEnds,
         {SEQWRAP, channel, number(100, largest), "999999999", Acts, "Highest sequence number; equal at both ends"}),
    only(forBothEnds, {USEDLQ, channel, yesNo, "YES", Acts, "Whether an undeliverable message goes to DEADQ"}),
    only(forReceivers,
         {MRRTY, channel, count, "10", Acts, "Further tries to put a message on a full or inhibited queue"}),
    only(forReceivers, {MRTMR, channel, count, "1000", Acts, "Milliseconds between those"}),
    only(forReceivers,
         {PUTAUT, channel, oneOf("DEF"), "DEF", Describes, "Messages are put with the channel's authority"}),
    only(forClusters, {CLUSTER, channel, name, "", Acts, "The cluster that it belongs to"}),
    only(forClusters, {CLUSNL, channel, name, "", Acts, "Namelist of clusters that it belongs to"}),
    only(forBothEnds, {MSGEXIT, channel, text(999), "", Unsupported, "Message exit"}),
    only(forSenders, {CONVERT, channel, yesNo, "NO", Unsupported, "Converts messages before they are sent"}),
    only(forSenders, {BATCHHB, channel, seconds, "0", None, "Milliseconds of silence before a batch is checked"}),
    only(forSenders, {BATCHINT, channel, count, "0", None, "Milliseconds for which a batch stays open"}),
    only(forSenders, {BATCHLIM, channel, seconds, "5000", None, "Kilobytes at which a batch ends; it is 1024"}),
    only(forSenders, {PROPCTL, channel, oneOf("COMPAT NONE ALL"), "COMPAT", None, "Properties; all are sent"}),
    only(forBothEnds, {MCATYPE, channel, oneOf("PROCESS THREAD"), "THREAD", None, "How its agent runs"}),
    only(forBothEnds, {STATCHL, channel, rate, "QMGR", None, "Statistics"}),
    only(forClusters, {CLWLPRTY, channel, digit, "0", None, "Priority in cluster workload balancing"}),
    only(forClusters, {CLWLRANK, channel, digit, "0", None, "Rank in cluster workload balancing"}),
    only(forClusters, {CLWLWGHT, channel, number(1, 99), "50", None, "Weight in cluster workload balancing"}),
    only("CLUSRCVR", {NETPRTY, channel, digit, "0", None, "Priority among several ways to it"}),

    // Client connections, which are only recorded: a client reads its own directory or a JSON channel table
    {CHLTYPE, clientChannel, oneOf("CLNTCONN"), "CLNTCONN", Describes, "The client's end of a SVRCONN", Fixed},
    {AFFINITY, clientChannel, oneOf("PREFERRED NONE"), "PREFERRED", None, "Whether a client keeps to one definition"},
    {CERTLABL, clientChannel, text(64), "", None, "Label of the client's certificate"},
    {CLNTWGHT, clientChannel, number(0, 99), "0", None, "Weight among several definitions"},
    {CONNAME, clientChannel, text(264), "", None, "The queue manager's host(port)"},
    {DEFRECON, clientChannel, oneOf("NO YES QMGR DISABLED"), "NO", None, "Whether the client reconnects"},
    {HBINT, clientChannel, seconds, "300", None, "Seconds between heartbeats"},
    {MAXMSGL, clientChannel, length, "4194304", None, "Longest message, in bytes"},
    {QMNAME, clientChannel, name, "", None, "The queue manager, or a group of them"},
    {SHARECNV, clientChannel, count, "10", None, "Most conversations on one socket"},
    {SSLCIPH, clientChannel, text(32), "", None, "The cipher"},
    {SSLPEER, clientChannel, text(1024), "", None, "Names that the queue manager's certificate must have"},

    // Listeners
    {CONTROL, listener, control, "MANUAL", Acts, "Unless MANUAL, it starts with the queue manager"},
    {IPADDR, listener, text(264), "", Acts, "Address to listen on; if blank, the queue manager's own"},
    {PORT, listener, number(0, 65535), "0", Acts, "TCP port"},
    {BACKLOG, listener, count, "0", None, "Connections that may wait to be accepted"},

    // Security
    {CHLAUTH, qmgr, enabled, "ENABLED", Acts, "Applies the rules of SET CHLAUTH"},
    {CONNAUTH, qmgr, name, "", Acts, "Turns authentication on, with the settings of this AUTHINFO object"},
    {SSLKEYR, qmgr, text(256), "", Acts, "The folder of its certificate, key and ca.crt, or a PKCS#12 file"},
    {CERTLABL, qmgr, text(64), "", Acts, "The name of its files in SSLKEYR, tls if blank, or its key's label"},
    {CERTLABL, channel, text(64), "", None, "A certificate of its own; the queue manager's is always used"},
    {MCAUSER, channel, text(64), "", Acts, "The user that the other end acts as, unless it logs in"},
    {SSLCIPH, channel, text(32), "", Acts, "Requires TLS with this cipher, such as ANY_TLS12_OR_HIGHER"},
    {SSLPEER, channel, text(1024), "", Acts, "Requires TLS, and this subject in the other end's certificate"},
    {SSLCAUTH, channel, oneOf("REQUIRED OPTIONAL"), "REQUIRED", Acts,
     "With SSLCIPH, whether clients need a certificate"},
    {AUTHTYPE, authInfo, oneOf("IDPWOS"), "IDPWOS", Acts, "Passwords are those of `orchard user`", Fixed},
    {ADOPTCTX, authInfo, yesNo, "YES", Acts, "Whether a login takes the place of the channel's MCAUSER"},
    {CHCKCLNT, authInfo, loginCheck, "REQDADM", Acts, "Which clients must log in"},
    {CHCKLOCL, authInfo, loginCheck, "OPTIONAL", Acts, "The same for its own system user on the local socket"},
    {FAILDLAY, authInfo, number(0, 60), "1", Acts, "Seconds for which the answer to a failed login is held back"},
    {AUTHENMD, authInfo, oneOf("OS PAM"), "OS", None, "How the operating system would check a password"},
    {GROUPS, user, texts, "", Acts, "The groups that it is in; those in mqm are administrators"},
    {TYPE, rule, oneOf("BLOCKUSER BLOCKADDR ADDRESSMAP USERMAP SSLPEERMAP QMGRMAP"), "", Acts, "What it looks at",
     Fixed},
    {ADDRESS, rule, text(256), "", Acts, "The clients' IP address, which may hold * and ranges", Fixed},
    {QMNAME, rule, text(48), "", Acts, "The sending queue manager, which may hold *", Fixed},
    {CLNTUSER, rule, text(64), "", Acts, "The user who logs in", Fixed},
    {SSLPEER, rule, text(1024), "", Acts, "A pattern for the subject of the client's certificate", Fixed},
    {SSLCERTI, rule, text(1024), "", Acts, "A pattern for its issuer", Fixed},
    {ADDRLIST, rule, texts, "", Acts, "The addresses to block"},
    {USERLIST, rule, texts, "", Acts, "The users to block; *MQADMIN is all who may do everything"},
    {USERSRC, rule, oneOf("MAP NOACCESS CHANNEL"), "MAP", Acts, "Makes them MCAUSER, blocks them, or lets them in"},
    {MCAUSER, rule, text(64), "", Acts, "The user that they act as"},
    {CHCKCLNT, rule, oneOf("ASQMGR REQUIRED REQDADM"), "ASQMGR", Acts, "Requires a login where CONNAUTH does not"},
    {WARN, rule, yesNo, "NO", Acts, "Logs what it would block, and lets it pass"},

    // Namelists
    {NAMES, namelist, names, "", Acts, "The names in it: clusters, streams or subscription points"},
    {NAMCOUNT, namelist, count, "0", Describes, "How many names it has", ReadOnly},

    // Services and processes, which are never started
    {CONTROL, service, control, "MANUAL", None, "When it starts"},
    {SERVTYPE, service, oneOf("COMMAND SERVER"), "COMMAND", None, "Whether it keeps running"},
    {STARTARG, service, text(255), "", None, "Arguments of STARTCMD"},
    {STARTCMD, service, text(255), "", None, "Program that starts it"},
    {STDERR, service, text(255), "", None, "File for its errors"},
    {STDOUT, service, text(255), "", None, "File for its output"},
    {STOPARG, service, text(255), "", None, "Arguments of STOPCMD"},
    {STOPCMD, service, text(255), "", None, "Program that stops it"},
    {APPLICID, process, text(256), "", None, "Program to start"},
    {APPLTYPE, process, number(0, largest, "DEF UNIX WINDOWS WINDOWSNT CICS DOS IMS MVS OS2 OS400"), "UNIX", None,
     "Kind of program"},
    {ENVRDATA, process, text(128), "", None, "Environment of the program"},
    {USERDATA, process, text(128), "", None, "Data for the program"},
};

} // namespace rows

std::span<const Attribute> attributeTable() {
    return rows::table;
}

} // namespace orchard::core
