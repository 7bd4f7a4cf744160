#include "pcf/commands.hpp"

#include "language/values.hpp"

namespace orchard::admin {
namespace pcf_table {

using Terms = std::vector<Term>;
using core::kindsOf, core::Kinds, wire::Reason;
using enum core::ObjectKind;
using enum Term::Shape;

constexpr Kinds manager = kindsOf(QueueManager), topic = kindsOf(Topic), subscription = kindsOf(Subscription),
                listener = kindsOf(Listener), namelist = kindsOf(Namelist), process = kindsOf(Process),
                service = kindsOf(Service), authInfo = kindsOf(AuthInfo), commInfo = kindsOf(CommInfo),
                rule = kindsOf(ChannelRule);
constexpr Kinds queues = kindsOf(LocalQueue) | kindsOf(ModelQueue) | kindsOf(AliasQueue) | kindsOf(RemoteQueue);
constexpr Kinds channels = kindsOf(Channel) | kindsOf(ClientChannel);

Terms joined(std::initializer_list<Terms> parts) {
    Terms all;
    for (const Terms& part : parts) {
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

/// Each comment gives MQ's name of the command.
std::vector<PcfCommand> make() {
    const Terms replace{{"REPLACE", {1006, "YES=1 NO=0"}, Flag}};
    const Terms force{{"FORCE", {1005, "YES=1 NO=0"}, Flag}};
    const Terms ignoreState{{"IGNSTATE", {1423, "YES=1 NO=0"}}};
    const Terms removeAuthority{{"AUTHREC", {1398, "YES=1 NO=0"}}};
    const Terms queueType{{"TYPE", {20, "QLOCAL=1 QMODEL=2 QALIAS=3 QREMOTE=6 QCLUSTER=7 ALL=1001"}}};
    const Terms channelType{
        {"CHLTYPE", {1511, "SDR=1 SVR=2 RCVR=3 RQSTR=4 ALL=5 CLNTCONN=6 SVRCONN=7 CLUSRCVR=8 CLUSSDR=9 AMQP=11"}}};
    const Terms channelState{
        {"STATUS", {1527, "INACTIVE=0 BINDING=1 RUNNING=3 STOPPING=4 RETRYING=5 STOPPED=6 PAUSED=8"}}};
    const Terms subscriptionId{{"SUBID", {7016}}};
    const Terms subscriptionChoice{{"SUBID", {7016}},
                                   {"DURABLE", {1274, "YES=1 NO=2 ALL=-1"}},
                                   {"SUBTYPE", {1289, "API=1 ADMIN=2 PROXY=3 ALL=-1 USER=-2"}}};
    const Terms subscriptionStatus{{"SUB", {3152}},      {"RESMDATE", {2098}},       {"RESMTIME", {2099}, Time},
                                   {"LMSGDATE", {3168}}, {"LMSGTIME", {3167}, Time}, {"ACTCONN", {7006}},
                                   {"NUMMSGS", {1290}},  {"MCASTREL", {1351}, Pair}};
    const Terms peer{
        {"APPLTAG", {3058}}, {"PID", {1024}}, {"USERID", {3025}}, {"CHANNEL", {3501}}, {"CONNAME", {3506}}};
    const Terms authorityObject{{"PROFILE", {3067}},
                                {"OBJTYPE",
                                 {1016, "AUTHINFO=7 CHANNEL=6 CLNTCONN=1014 COMMINFO=9 LISTENER=11 NAMELIST=2 "
                                        "PROCESS=3 QMGR=5 QUEUE=1 RQMNAME=1017 SERVICE=12 TOPIC=8 ALL=1001"}}};
    const Terms entities{{"PRINCIPAL", {3065}}, {"GROUP", {3066}}};
    const Terms entity{{"ENTITY", {3068}}, {"ENTTYPE", {1118, "PRINCIPAL=1 GROUP=2"}}};
    constexpr std::string_view authorities =
        "NONE=0 ALTUSR=1 BROWSE=2 CHG=3 CLR=4 CONNECT=5 CRT=6 DLT=7 DSP=8 GET=9 INQ=10 PUT=11 PASSALL=12 PASSID=13 "
        "SET=14 SETALL=15 SETID=16 CTRL=17 CTRLX=18 PUB=19 SUB=20 RESUME=21 SYSTEM=22 ALL=-1 ALLADM=-2 ALLMQI=-3";
    const Terms authorityList{{"AUTHLIST", {1115, authorities}}};
    const Terms authorityChanges{{"AUTHADD", {1116, authorities}}, {"AUTHRMV", {1117, authorities}}};
    return {
        // CHANGE_Q_MGR
        {.code = 1, .title = "ALTER QMGR", .kinds = manager, .options = force},
        // INQUIRE_Q_MGR
        {.code = 2, .title = "DISPLAY QMGR", .kinds = manager, .selection = 1001, .headings = {{"QMNAME", {2015}}}},
        // INQUIRE_Q_MGR_STATUS
        {.code = 161,
         .title = "DISPLAY QMSTATUS",
         .selection = 1229,
         .headings = {{"QMNAME", {2015}},
                      {"STATUS", {1149, "RUNNING=2"}},
                      {"CONNS", {1230}},
                      {"CHINIT", {1232, "RUNNING=2"}},
                      {"CMDSERV", {1233, "RUNNING=2"}},
                      {"STARTDA", {3175}},
                      {"STARTTI", {3176}, Time},
                      {"ARCHSZ", {1416}},
                      {"RECSZ", {1418}},
                      {"REUSESZ", {1419}}}},
        // PING_Q_MGR
        {.code = 40, .title = "PING QMGR"},
        // REFRESH_Q_MGR
        {.code = 16,
         .title = "REFRESH QMGR",
         .options = {{"TYPE", {1078, "CONFIGEV=1"}},
                     {"NAME", {3046}},
                     {"OBJECT",
                      {1016, "ALL=1001 AUTHINFO=7 CHANNEL=6 COMMINFO=9 LISTENER=11 NAMELIST=2 PROCESS=3 QALIAS=1002 "
                             "QLOCAL=1004 QMGR=5 QMODEL=1003 QREMOTE=1005 QUEUE=1 SERVICE=12 TOPIC=8"}}}},
        // RESET_Q_MGR
        {.code = 92, .title = "RESET QMGR", .options = {{"TYPE", {1086, "PUBSUB=4"}}, {"CHILD", {2101}}}},
        // REFRESH_SECURITY
        {.code = 78, .title = "REFRESH SECURITY", .options = {{"TYPE", {1106, "AUTHSERV=1 CONNAUTH=4 SSL=2"}}}},
        // INQUIRE_CONNECTION
        {.code = 85,
         .title = "DISPLAY CONN",
         .name = 7006,
         .selection = 1107,
         .options = {{"TYPE", {1110, "CONN=1111 HANDLE=1112 ALL=1113"}}},
         .headings = joined(
             {peer,
              {{"CONN", {7006}},
               {"TYPE", {1110, "CONN=1111 HANDLE=1112"}},
               {"CLIENTID", {3564}},
               {"UOWSTATE", {1128, "NONE=0 ACTIVE=1"}},
               {"OBJNAME", {3046}},
               {"OBJTYPE", {1016, "QUEUE=1 TOPIC=8 QMGR=5"}},
               {"OPENOPTS",
                {1022, "MQOO_INPUT_AS_Q_DEF=1 MQOO_INPUT_SHARED=2 MQOO_INPUT_EXCLUSIVE=4 MQOO_BROWSE=8 MQOO_OUTPUT=16 "
                       "MQOO_INQUIRE=32 MQOO_SET=64 MQOO_SET_IDENTITY_CONTEXT=1024 MQOO_SET_ALL_CONTEXT=2048 "
                       "MQOO_FAIL_IF_QUIESCING=8192 MQOO_NO_READ_AHEAD=524288 MQOO_READ_AHEAD=1048576"},
                Bits},
               {"HSTATE", {1028, "ACTIVE=1 INACTIVE=0"}},
               {"ASTATE", {1308, "ACTIVE=6 INACTIVE=7 NONE=0"}},
               {"READA", {189, "YES=1 NO=0"}},
               {"TOPICSTR", {2094}},
               {"SUBNAME", {3152}},
               {"SUBID", {7016}},
               {"DEST", {3154}}}}),
         .ifNone = Reason::ConnectionIdError},
        // STOP_CONNECTION
        {.code = 86, .title = "STOP CONN", .name = 7006, .ifNone = Reason::ConnectionIdError},
        // CREATE_Q
        {.code = 11, .title = "DEFINE QUEUE", .kinds = queues, .name = 2016, .options = joined({queueType, replace})},
        // COPY_Q
        {.code = 10,
         .title = "DEFINE QUEUE",
         .kinds = queues,
         .name = 3002,
         .options = joined({queueType, replace, {{"LIKE", {3001}}}})},
        // CHANGE_Q
        {.code = 8, .title = "ALTER QUEUE", .kinds = queues, .name = 2016, .options = joined({queueType, force})},
        // DELETE_Q
        {.code = 12,
         .title = "DELETE QUEUE",
         .name = 2016,
         .options = joined({queueType, ignoreState, removeAuthority, {{"PURGE", {1007, "YES=1 NO=0"}, Flag}}})},
        // INQUIRE_Q
        {.code = 13,
         .title = "DISPLAY QUEUE",
         .kinds = queues,
         .name = 2016,
         .selection = 1002,
         .options = queueType,
         .headings = joined({queueType, {{"QUEUE", {2016}}}})},
        // INQUIRE_Q_NAMES
        {.code = 18,
         .title = "DISPLAY QUEUE",
         .name = 2016,
         .options = queueType,
         .lists = {{"QUEUE", {3011}}, {"TYPE", {1261, "QLOCAL=1 QMODEL=2 QALIAS=3 QREMOTE=6"}}}},
        // CREATE_TOPIC
        {.code = 172, .title = "DEFINE TOPIC", .kinds = topic, .name = 2092, .options = replace},
        // COPY_TOPIC
        {.code = 171,
         .title = "DEFINE TOPIC",
         .kinds = topic,
         .name = 3149,
         .options = joined({replace, {{"LIKE", {3150}}}})},
        // CHANGE_TOPIC
        {.code = 170, .title = "ALTER TOPIC", .kinds = topic, .name = 2092},
        // DELETE_TOPIC
        {.code = 173, .title = "DELETE TOPIC", .name = 2092, .options = joined({ignoreState, removeAuthority})},
        // INQUIRE_TOPIC
        {.code = 174,
         .title = "DISPLAY TOPIC",
         .kinds = topic,
         .name = 2092,
         .selection = 1269,
         .options = {{"TYPE", {208, "LOCAL=0 CLUSTER=1 ALL=2"}}},
         .headings = {{"TOPIC", {2092}}, {"CLUSQMGR", {2031}}, {"CLSTATE", {256, "ACTIVE=0 PENDING=1 INVALID=2"}}}},
        // INQUIRE_TOPIC_NAMES
        {.code = 175,
         .title = "DISPLAY TOPIC",
         .name = 2092,
         .options = {{"TYPE", {208, "LOCAL=0 CLUSTER=1 ALL=2"}}},
         .lists = {{"TOPIC", {3151}}}},
        // CREATE_CHANNEL
        {.code = 23,
         .title = "DEFINE CHANNEL",
         .kinds = channels,
         .name = 3501,
         .options = replace,
         .ifNone = Reason::ChannelNotFound},
        // COPY_CHANNEL
        {.code = 22,
         .title = "DEFINE CHANNEL",
         .kinds = channels,
         .name = 3008,
         .options = joined({replace, {{"LIKE", {3007}}}}),
         .ifNone = Reason::ChannelNotFound},
        // CHANGE_CHANNEL
        {.code = 21, .title = "ALTER CHANNEL", .kinds = channels, .name = 3501, .ifNone = Reason::ChannelNotFound},
        // DELETE_CHANNEL
        {.code = 24,
         .title = "DELETE CHANNEL",
         .name = 3501,
         .options = joined({ignoreState, removeAuthority, channelType, {{"CHLTABLE", {1526, "QMGRTBL=1 CLNTTBL=2"}}}}),
         .ifNone = Reason::ChannelNotFound},
        // INQUIRE_CHANNEL
        {.code = 25,
         .title = "DISPLAY CHANNEL",
         .kinds = channels,
         .name = 3501,
         .selection = 1015,
         .options = channelType,
         .headings = {{"CHANNEL", {3501}}}},
        // INQUIRE_CHANNEL_NAMES
        {.code = 20,
         .title = "DISPLAY CHANNEL",
         .name = 3501,
         .options = channelType,
         .lists = {{"CHANNEL", {3512}},
                   {"CHLTYPE",
                    {1582, "SDR=1 SVR=2 RCVR=3 RQSTR=4 ALL=5 CLNTCONN=6 SVRCONN=7 CLUSRCVR=8 CLUSSDR=9 AMQP=11"}}}},
        // CREATE_LISTENER
        {.code = 95, .title = "DEFINE LISTENER", .kinds = listener, .name = 3554, .options = replace},
        // COPY_LISTENER
        {.code = 94,
         .title = "DEFINE LISTENER",
         .kinds = listener,
         .name = 3125,
         .options = joined({replace, {{"LIKE", {3124}}}})},
        // CHANGE_LISTENER
        {.code = 93, .title = "ALTER LISTENER", .kinds = listener, .name = 3554},
        // DELETE_LISTENER
        {.code = 96, .title = "DELETE LISTENER", .name = 3554, .options = joined({ignoreState, removeAuthority})},
        // INQUIRE_LISTENER
        {.code = 97,
         .title = "DISPLAY LISTENER",
         .kinds = listener,
         .name = 3554,
         .selection = 1222,
         .options = {{"TRPTYPE", {1501, "ALL=-1 TCP=2 LU62=1 NETBIOS=3 SPX=4"}}},
         .headings = {{"LISTENER", {3554}}}},
        // CREATE_NAMELIST
        {.code = 34, .title = "DEFINE NAMELIST", .kinds = namelist, .name = 2010, .options = replace},
        // COPY_NAMELIST
        {.code = 33,
         .title = "DEFINE NAMELIST",
         .kinds = namelist,
         .name = 3006,
         .options = joined({replace, {{"LIKE", {3005}}}})},
        // CHANGE_NAMELIST
        {.code = 32, .title = "ALTER NAMELIST", .kinds = namelist, .name = 2010},
        // DELETE_NAMELIST
        {.code = 35, .title = "DELETE NAMELIST", .name = 2010, .options = joined({ignoreState, removeAuthority})},
        // INQUIRE_NAMELIST
        {.code = 36,
         .title = "DISPLAY NAMELIST",
         .kinds = namelist,
         .name = 2010,
         .selection = 1004,
         .headings = {{"NAMELIST", {2010}}}},
        // INQUIRE_NAMELIST_NAMES
        {.code = 37, .title = "DISPLAY NAMELIST", .name = 2010, .lists = {{"NAMELIST", {3013}}}},
        // CREATE_PROCESS
        {.code = 5, .title = "DEFINE PROCESS", .kinds = process, .name = 2012, .options = replace},
        // COPY_PROCESS
        {.code = 4,
         .title = "DEFINE PROCESS",
         .kinds = process,
         .name = 3004,
         .options = joined({replace, {{"LIKE", {3003}}}})},
        // CHANGE_PROCESS
        {.code = 3, .title = "ALTER PROCESS", .kinds = process, .name = 2012},
        // DELETE_PROCESS
        {.code = 6, .title = "DELETE PROCESS", .name = 2012, .options = joined({ignoreState, removeAuthority})},
        // INQUIRE_PROCESS
        {.code = 7,
         .title = "DISPLAY PROCESS",
         .kinds = process,
         .name = 2012,
         .selection = 1003,
         .headings = {{"PROCESS", {2012}}}},
        // INQUIRE_PROCESS_NAMES
        {.code = 19, .title = "DISPLAY PROCESS", .name = 2012, .lists = {{"PROCESS", {3012}}}},
        // CREATE_SERVICE
        {.code = 151, .title = "DEFINE SERVICE", .kinds = service, .name = 2077, .options = replace},
        // COPY_SERVICE
        {.code = 150,
         .title = "DEFINE SERVICE",
         .kinds = service,
         .name = 3127,
         .options = joined({replace, {{"LIKE", {3126}}}})},
        // CHANGE_SERVICE
        {.code = 149, .title = "ALTER SERVICE", .kinds = service, .name = 2077},
        // DELETE_SERVICE
        {.code = 152, .title = "DELETE SERVICE", .name = 2077, .options = joined({ignoreState, removeAuthority})},
        // INQUIRE_SERVICE
        {.code = 153,
         .title = "DISPLAY SERVICE",
         .kinds = service,
         .name = 2077,
         .selection = 1224,
         .headings = {{"SERVICE", {2077}}}},
        // CREATE_AUTH_INFO
        {.code = 81, .title = "DEFINE AUTHINFO", .kinds = authInfo, .name = 2045, .options = replace},
        // COPY_AUTH_INFO
        {.code = 80,
         .title = "DEFINE AUTHINFO",
         .kinds = authInfo,
         .name = 3010,
         .options = joined({replace, {{"LIKE", {3009}}}})},
        // CHANGE_AUTH_INFO
        {.code = 79, .title = "ALTER AUTHINFO", .kinds = authInfo, .name = 2045},
        // DELETE_AUTH_INFO
        {.code = 82, .title = "DELETE AUTHINFO", .name = 2045, .options = joined({ignoreState, removeAuthority})},
        // INQUIRE_AUTH_INFO
        {.code = 83,
         .title = "DISPLAY AUTHINFO",
         .kinds = authInfo,
         .name = 2045,
         .selection = 1019,
         .options = {{"AUTHTYPE", {66, "ALL=0 IDPWOS=3 IDPWLDAP=4 CRLLDAP=1 OCSP=2"}}},
         .headings = {{"AUTHINFO", {2045}}}},
        // INQUIRE_AUTH_INFO_NAMES
        {.code = 84,
         .title = "DISPLAY AUTHINFO",
         .name = 2045,
         .options = {{"AUTHTYPE", {66, "ALL=0 IDPWOS=3 IDPWLDAP=4 CRLLDAP=1 OCSP=2"}}},
         .lists = {{"AUTHINFO", {3048}}}},
        // CREATE_COMM_INFO
        {.code = 190, .title = "DEFINE COMMINFO", .kinds = commInfo, .name = 2110, .options = replace},
        // COPY_COMM_INFO
        {.code = 193,
         .title = "DEFINE COMMINFO",
         .kinds = commInfo,
         .name = 3178,
         .options = joined({replace, {{"LIKE", {3177}}}})},
        // CHANGE_COMM_INFO
        {.code = 192, .title = "ALTER COMMINFO", .kinds = commInfo, .name = 2110},
        // DELETE_COMM_INFO
        {.code = 194, .title = "DELETE COMMINFO", .name = 2110, .options = joined({ignoreState, removeAuthority})},
        // INQUIRE_COMM_INFO
        {.code = 191,
         .title = "DISPLAY COMMINFO",
         .kinds = commInfo,
         .name = 2110,
         .selection = 1327,
         .headings = {{"COMMINFO", {2110}}}},
        // CREATE_SUBSCRIPTION
        {.code = 177,
         .title = "DEFINE SUB",
         .kinds = subscription,
         .name = 3152,
         .options = replace,
         .ifNone = Reason::NoSubscription},
        // COPY_SUBSCRIPTION
        {.code = 181,
         .title = "DEFINE SUB",
         .kinds = subscription,
         .name = 3164,
         .options = joined({replace, {{"LIKE", {3163}}}}),
         .ifNone = Reason::NoSubscription},
        // CHANGE_SUBSCRIPTION
        {.code = 178,
         .title = "ALTER SUB",
         .kinds = subscription,
         .name = 3152,
         .options = subscriptionId,
         .ifNone = Reason::NoSubscription},
        // DELETE_SUBSCRIPTION
        {.code = 179,
         .title = "DELETE SUB",
         .name = 3152,
         .options = joined({ignoreState, subscriptionId}),
         .ifNone = Reason::NoSubscription},
        // INQUIRE_SUBSCRIPTION
        {.code = 176,
         .title = "DISPLAY SUB",
         .kinds = subscription,
         .name = 3152,
         .selection = 1287,
         .options = joined({subscriptionChoice, {{"DISTYPE", {262, "RESOLVED=0 DEFINED=1"}}}}),
         .headings = {{"SUB", {3152}}, {"DISTYPE", {262, "RESOLVED=0 DEFINED=1"}}},
         .ifNone = Reason::NoSubscription},
        // CLEAR_Q
        {.code = 9, .title = "CLEAR QLOCAL", .name = 2016},
        // MOVE_Q
        {.code = 127,
         .title = "MOVE QLOCAL",
         .name = 3001,
         .options = {{"TOQLOCAL", {3002}}, {"TYPE", {1145, "MOVE=1146 ADD=1147"}}}},
        // RESET_Q_STATS
        {.code = 17,
         .title = "RESET QSTATS",
         .name = 2016,
         .headings = {{"QSTATS", {2016}}, {"RESETINT", {35}}, {"HIQDEPTH", {36}}, {"MSGSIN", {37}}, {"MSGSOUT", {38}}}},
        // INQUIRE_Q_STATUS
        {.code = 41,
         .title = "DISPLAY QSTATUS",
         .kinds = queues,
         .name = 2016,
         .selection = 1026,
         .options = {{"TYPE", {1103, "QUEUE=1105 HANDLE=1104"}}, {"OPENTYPE", {1023, "ALL=1 INPUT=2 OUTPUT=3"}}},
         .headings = joined({peer,
                             {{"QUEUE", {2016}},
                              {"TYPE", {1103, "QUEUE=1105 HANDLE=1104"}},
                              {"UNCOM", {1027, "NO=0"}},
                              {"LGETDATE", {3130}},
                              {"LGETTIME", {3131}, Time},
                              {"LPUTDATE", {3128}},
                              {"LPUTTIME", {3129}, Time},
                              {"MSGAGE", {1227}},
                              {"EXPIRED", {1172}},
                              {"QTIME", {1226}, Pair},
                              {"CURFSIZE", {1437}},
                              {"CURMAXFS", {1438}},
                              {"INPUT", {1098, "NO=0 SHARED=1 EXCL=2"}},
                              {"OUTPUT", {1099, "NO=0 YES=1"}},
                              {"BROWSE", {1102, "NO=0 YES=1"}},
                              {"INQUIRE", {1101, "NO=0 YES=1"}},
                              {"SET", {1100, "NO=0 YES=1"}}}})},
        // CLEAR_TOPIC_STRING
        {.code = 184,
         .title = "CLEAR TOPICSTR",
         .name = 2094,
         .options = {{"CLRTYPE", {1305, "RETAINED=1"}}, {"SCOPE", {1306, "LOCAL=1"}}}},
        // INQUIRE_TOPIC_STATUS
        {.code = 183,
         .title = "DISPLAY TPSTATUS",
         .kinds = topic | subscription,
         .name = 2094,
         .selection = 1301,
         .options = {{"TYPE", {1302, "TOPIC=1295 SUB=1296 PUB=1297"}}},
         .headings = joined({subscriptionStatus,
                             {{"ADMIN", {2105}},
                              {"RETAINED", {1300, "YES=1 NO=0"}},
                              {"PUBCOUNT", {215}},
                              {"SUBCOUNT", {204}},
                              {"LPUBDATE", {3161}},
                              {"LPUBTIME", {3162}, Time},
                              {"NUMPUBS", {1304}}}})},
        // INQUIRE_SUB_STATUS
        {.code = 182,
         .title = "DISPLAY SBSTATUS",
         .kinds = subscription,
         .name = 3152,
         .selection = 1294,
         .options = subscriptionChoice,
         .headings = subscriptionStatus,
         .ifNone = Reason::NoSubscription},
        // INQUIRE_PUBSUB_STATUS
        {.code = 185,
         .title = "DISPLAY PUBSUB",
         .selection = 1318,
         .options = {{"TYPE", {1314, "LOCAL=1 PARENT=2 CHILD=3 ALL=0"}}},
         .headings = {{"QMNAME", {2015}},
                      {"TYPE", {1314, "LOCAL=1 PARENT=2 CHILD=3 ALL=0"}},
                      {"STATUS", {1311, "ACTIVE=3 COMPAT=4 INACTIVE=0 STARTING=1 REFUSED=6 ERROR=5"}},
                      {"SUBCOUNT", {204}},
                      {"TPCOUNT", {253}}},
         .ifNone = Reason::NoneFound},
        // START_CHANNEL
        {.code = 28, .title = "START CHANNEL", .name = 3501, .options = ignoreState, .ifNone = Reason::ChannelNotFound},
        // STOP_CHANNEL
        {.code = 29,
         .title = "STOP CHANNEL",
         .name = 3501,
         .options = joined({ignoreState, channelState, {{"MODE", {1008, "FORCE=0 QUIESCE=1 TERMINATE=2"}}}}),
         .ifNone = Reason::ChannelNotFound},
        // PING_CHANNEL
        {.code = 26,
         .title = "PING CHANNEL",
         .name = 3501,
         .options = {{"DATALEN", {1512}}},
         .ifNone = Reason::ChannelNotFound},
        // RESET_CHANNEL
        {.code = 27,
         .title = "RESET CHANNEL",
         .name = 3501,
         .options = {{"SEQNUM", {1514}}},
         .ifNone = Reason::ChannelNotFound},
        // RESOLVE_CHANNEL
        {.code = 39,
         .title = "RESOLVE CHANNEL",
         .name = 3501,
         .options = {{"ACTION", {1516, "COMMIT=1 BACKOUT=2"}}},
         .ifNone = Reason::ChannelNotFound},
        // INQUIRE_CHANNEL_STATUS
        {.code = 42,
         .title = "DISPLAY CHSTATUS",
         .kinds = channels,
         .name = 3501,
         .selection = 1524,
         .options = {{"CURRENT", {1523, "CURRENT=1011"}, Default}},
         .headings = joined({channelState, {{"CHANNEL", {3501}},       {"RQMNAME", {2017}},
                                            {"BATCHES", {1537}},       {"BUFSRCVD", {1539}},
                                            {"BUFSSENT", {1538}},      {"BYTSRCVD", {1536}},
                                            {"BYTSSENT", {1535}},      {"CURMSGS", {1531}},
                                            {"CURSEQNO", {1532}},      {"INDOUBT", {1528, "YES=1 NO=0"}},
                                            {"LONGRTS", {1540}},       {"LSTSEQNO", {1529}},
                                            {"MSGS", {1534}},          {"SHORTRTS", {1541}},
                                            {"XQMSGSA", {1608}},       {"CHSTADA", {3529}},
                                            {"CHSTATI", {3528}, Time}, {"CURSHCNV", {1617}},
                                            {"MAXSHCNV", {1616}},      {"JOBNAME", {3530}},
                                            {"RAPPLTAG", {3548}}}}),
         .ifNone = Reason::ChlStatusNotFound},
        // START_CHANNEL_LISTENER
        {.code = 31, .title = "START LISTENER", .name = 3554, .options = ignoreState},
        // STOP_CHANNEL_LISTENER
        {.code = 142, .title = "STOP LISTENER", .name = 3554, .options = ignoreState},
        // INQUIRE_LISTENER_STATUS
        {.code = 98,
         .title = "DISPLAY LSSTATUS",
         .kinds = listener,
         .name = 3554,
         .selection = 1223,
         .headings = {{"LISTENER", {3554}}, {"STATUS", {1599, "RUNNING=2"}}},
         .ifNone = Reason::LstrStatusNotFound},
        // START_SERVICE
        {.code = 155, .title = "START SERVICE", .name = 2077, .options = ignoreState},
        // STOP_SERVICE
        {.code = 156, .title = "STOP SERVICE", .name = 2077, .options = ignoreState},
        // INQUIRE_SERVICE_STATUS
        {.code = 154,
         .title = "DISPLAY SVSTATUS",
         .name = 2077,
         .selection = 1225,
         .headings = {{"SERVICE", {2077}}},
         .ifNone = Reason::ServStatusNotFound},
        // INQUIRE_CLUSTER_Q_MGR
        {.code = 70,
         .title = "DISPLAY CLUSQMGR",
         .kinds = channels,
         .name = 2031,
         .selection = 1093,
         .options = {{"CLUSTER", {2029}}, {"CHANNEL", {3501}}},
         .headings = joined({channelState,
                             {{"CLUSQMGR", {2031}},
                              {"CHANNEL", {3501}},
                              {"QMID", {2032}},
                              {"QMTYPE", {1085, "NORMAL=0 REPOS=1"}},
                              {"DEFTYPE", {1084, "CLUSSDR=1 CLUSSDRA=2 CLUSSDRB=4 CLUSRCVR=3"}}}})},
        // REFRESH_CLUSTER
        {.code = 73, .title = "REFRESH CLUSTER", .name = 2029, .options = {{"REPOS", {1095, "NO=0"}, Default}}},
        // RESET_CLUSTER
        {.code = 74,
         .title = "RESET CLUSTER",
         .name = 2029,
         .options = {{"QMNAME", {2015}}, {"ACTION", {1086, "FORCEREMOVE=1"}}, {"QUEUES", {1096, "NO=0"}, Default}}},
        // SET_AUTH_REC
        {.code = 90, .title = "SET AUTHREC", .options = joined({authorityObject, entities, authorityChanges})},
        // DELETE_AUTH_REC
        {.code = 89, .title = "DELETE AUTHREC", .options = joined({authorityObject, entities, ignoreState})},
        // INQUIRE_AUTH_RECS
        {.code = 87,
         .title = "DISPLAY AUTHREC",
         .selection = 1114,
         .options = joined({authorityObject, entity, {{"MATCH", {1228}}}}),
         .headings = joined({authorityObject, entity, authorityList}),
         .ifNone = Reason::NoneFound},
        // INQUIRE_ENTITY_AUTH
        {.code = 88,
         .title = "DISPLAY ENTAUTH",
         .selection = 1114,
         .options =
             joined({authorityObject, entity, {{"OBJNAME", {3046}}, {"OPTIONS", {1228, "CUMULATIVE=256"}, Default}}}),
         .headings = joined({authorityObject, entity, authorityList, {{"OBJNAME", {3046}}}})},
        // SET_CHLAUTH_REC
        {.code = 203,
         .title = "SET CHLAUTH",
         .kinds = rule,
         .name = 3501,
         .options = {{"ACTION", {1086, "ADD=5 REPLACE=6 REMOVE=7 REMOVEALL=8"}}},
         .ifNone = Reason::ChlauthNotFound},
        // INQUIRE_CHLAUTH_RECS
        {.code = 204,
         .title = "DISPLAY CHLAUTH",
         .kinds = rule,
         .name = 3501,
         .selection = 1355,
         .options = {{"TYPE", {1352, "ALL=0 BLOCKUSER=1 BLOCKADDR=2 ADDRESSMAP=4 USERMAP=5 SSLPEERMAP=3 QMGRMAP=6"}},
                     {"MATCH", {1637, "GENERIC=0 RUNCHECK=1 EXACT=2 ALL=3"}}},
         .headings = {{"CHLAUTH", {3501}}},
         .ifNone = Reason::ChlauthNotFound},
    };
}

} // namespace pcf_table

const std::vector<PcfCommand>& pcfCommands() {
    // Never destroyed: an embedded queue manager may still run while the program exits.
    static const auto* const commands = new std::vector<PcfCommand>(pcf_table::make());
    return *commands;
}

std::int32_t codeOf(const Form& form) {
    const bool isOfQueue = isKeywordOf("QLOCAL QMODEL QALIAS QREMOTE", form.object());
    const auto found = std::ranges::find_if(pcfCommands(), [&](const PcfCommand& each) {
        return each.title == form.title || (isOfQueue && each.verb() == form.verb() && each.object() == "QUEUE");
    });
    return found != pcfCommands().end() ? found->code : 0;
}

} // namespace orchard::admin
