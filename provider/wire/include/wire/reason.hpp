#pragma once

#include <cstdint>
#include <string>

namespace orchard::wire {

// clang-format off
#define ORCHARD_REASONS(X) \
    X(0, None, "NONE") \
    X(2001, AliasBaseQTypeError, "ALIAS_BASE_Q_TYPE_ERROR") \
    X(2003, BackedOut, "BACKED_OUT") \
    X(2008, CharAttrsTooShort, "CHAR_ATTRS_TOO_SHORT") \
    X(2009, ConnectionBroken, "CONNECTION_BROKEN") \
    X(2011, DynamicQNameError, "DYNAMIC_Q_NAME_ERROR") \
    X(2013, ExpiryError, "EXPIRY_ERROR") \
    X(2016, GetInhibited, "GET_INHIBITED") \
    X(2017, HandleNotAvailable, "HANDLE_NOT_AVAILABLE") \
    X(2018, HconnError, "HCONN_ERROR") \
    X(2019, HobjError, "HOBJ_ERROR") \
    X(2022, IntAttrCountTooSmall, "INT_ATTR_COUNT_TOO_SMALL") \
    X(2024, SyncpointLimitReached, "SYNCPOINT_LIMIT_REACHED") \
    X(2027, MissingReplyToQ, "MISSING_REPLY_TO_Q") \
    X(2029, MsgTypeError, "MSG_TYPE_ERROR") \
    X(2030, MsgTooBigForQ, "MSG_TOO_BIG_FOR_Q") \
    X(2031, MsgTooBigForQMgr, "MSG_TOO_BIG_FOR_Q_MGR") \
    X(2033, NoMsgAvailable, "NO_MSG_AVAILABLE") \
    X(2034, NoMsgUnderCursor, "NO_MSG_UNDER_CURSOR") \
    X(2035, NotAuthorized, "NOT_AUTHORIZED") \
    X(2036, NotOpenForBrowse, "NOT_OPEN_FOR_BROWSE") \
    X(2037, NotOpenForInput, "NOT_OPEN_FOR_INPUT") \
    X(2038, NotOpenForInquire, "NOT_OPEN_FOR_INQUIRE") \
    X(2039, NotOpenForOutput, "NOT_OPEN_FOR_OUTPUT") \
    X(2040, NotOpenForSet, "NOT_OPEN_FOR_SET") \
    X(2041, ObjectChanged, "OBJECT_CHANGED") \
    X(2042, ObjectInUse, "OBJECT_IN_USE") \
    X(2043, ObjectTypeError, "OBJECT_TYPE_ERROR") \
    X(2045, OptionNotValidForType, "OPTION_NOT_VALID_FOR_TYPE") \
    X(2046, OptionsError, "OPTIONS_ERROR") \
    X(2047, PersistenceError, "PERSISTENCE_ERROR") \
    X(2048, PersistentNotAllowed, "PERSISTENT_NOT_ALLOWED") \
    X(2049, PriorityExceedsMaximum, "PRIORITY_EXCEEDS_MAXIMUM") \
    X(2050, PriorityError, "PRIORITY_ERROR") \
    X(2051, PutInhibited, "PUT_INHIBITED") \
    X(2052, QDeleted, "Q_DELETED") \
    X(2053, QFull, "Q_FULL") \
    X(2055, QNotEmpty, "Q_NOT_EMPTY") \
    X(2056, QSpaceNotAvailable, "Q_SPACE_NOT_AVAILABLE") \
    X(2057, QTypeError, "Q_TYPE_ERROR") \
    X(2058, QMgrNameError, "Q_MGR_NAME_ERROR") \
    X(2059, QMgrNotAvailable, "Q_MGR_NOT_AVAILABLE") \
    X(2067, SelectorError, "SELECTOR_ERROR") \
    X(2071, StorageNotAvailable, "STORAGE_NOT_AVAILABLE") \
    X(2079, TruncatedMsgAccepted, "TRUNCATED_MSG_ACCEPTED") \
    X(2080, TruncatedMsgFailed, "TRUNCATED_MSG_FAILED") \
    X(2082, UnknownAliasBaseQ, "UNKNOWN_ALIAS_BASE_Q") \
    X(2085, UnknownObjectName, "UNKNOWN_OBJECT_NAME") \
    X(2087, UnknownRemoteQMgr, "UNKNOWN_REMOTE_Q_MGR") \
    X(2092, XmitQUsageError, "XMIT_Q_USAGE_ERROR") \
    X(2100, ObjectAlreadyExists, "OBJECT_ALREADY_EXISTS") \
    X(2101, ObjectDamaged, "OBJECT_DAMAGED") \
    X(2102, ResourceProblem, "RESOURCE_PROBLEM") \
    X(2110, FormatError, "FORMAT_ERROR") \
    X(2111, SourceCcsidError, "SOURCE_CCSID_ERROR") \
    X(2115, TargetCcsidError, "TARGET_CCSID_ERROR") \
    X(2119, NotConverted, "NOT_CONVERTED") \
    X(2152, ObjectNameError, "OBJECT_NAME_ERROR") \
    X(2161, QMgrQuiescing, "Q_MGR_QUIESCING") \
    X(2162, QMgrStopping, "Q_MGR_STOPPING") \
    X(2184, RemoteQNameError, "REMOTE_Q_NAME_ERROR") \
    X(2195, UnexpectedError, "UNEXPECTED_ERROR") \
    X(2196, UnknownXmitQ, "UNKNOWN_XMIT_Q") \
    X(2209, NoMsgLocked, "NO_MSG_LOCKED") \
    X(2218, MsgTooBigForChannel, "MSG_TOO_BIG_FOR_CHANNEL") \
    X(2247, MatchOptionsError, "MATCH_OPTIONS_ERROR") \
    X(2260, XqhError, "XQH_ERROR") \
    X(2278, ClientConnError, "CLIENT_CONN_ERROR") \
    X(2298, FunctionNotSupported, "FUNCTION_NOT_SUPPORTED") \
    X(2334, RfhError, "RFH_ERROR") \
    X(2335, RfhStringError, "RFH_STRING_ERROR") \
    X(2336, RfhCommandError, "RFH_COMMAND_ERROR") \
    X(2337, RfhParmError, "RFH_PARM_ERROR") \
    X(2338, RfhDuplicateParm, "RFH_DUPLICATE_PARM") \
    X(2339, RfhParmMissing, "RFH_PARM_MISSING") \
    X(2362, BackoutThresholdReached, "BACKOUT_THRESHOLD_REACHED") \
    X(2393, SslInitializationError, "SSL_INITIALIZATION_ERROR") \
    X(2399, SslPeerNameError, "SSL_PEER_NAME_ERROR") \
    X(2400, UnsupportedCipherSuite, "UNSUPPORTED_CIPHER_SUITE") \
    X(2423, ClientChannelConflict, "CLIENT_CHANNEL_CONFLICT") \
    X(2425, TopicStringError, "TOPIC_STRING_ERROR") \
    X(2428, NoSubscription, "NO_SUBSCRIPTION") \
    X(2429, SubscriptionInUse, "SUBSCRIPTION_IN_USE") \
    X(2432, SubAlreadyExists, "SUB_ALREADY_EXISTS") \
    X(2434, IdentityMismatch, "IDENTITY_MISMATCH") \
    X(2436, DurabilityNotAllowed, "DURABILITY_NOT_ALLOWED") \
    X(2437, NoRetainedMsg, "NO_RETAINED_MSG") \
    X(2440, SubNameError, "SUB_NAME_ERROR") \
    X(2459, SelectorSyntaxError, "SELECTOR_SYNTAX_ERROR") \
    X(2478, PropertiesTooBig, "PROPERTIES_TOO_BIG") \
    X(2479, PutNotRetained, "PUT_NOT_RETAINED") \
    X(2480, AliasTargtypeChanged, "ALIAS_TARGTYPE_CHANGED") \
    X(2502, PublicationFailure, "PUBLICATION_FAILURE") \
    X(2503, SubInhibited, "SUB_INHIBITED") \
    X(2509, DurabilityNotAlterable, "DURABILITY_NOT_ALTERABLE") \
    X(2510, TopicNotAlterable, "TOPIC_NOT_ALTERABLE") \
    X(2512, SublevelNotAlterable, "SUBLEVEL_NOT_ALTERABLE") \
    X(2522, InvalidDestination, "INVALID_DESTINATION") \
    X(2524, SelectorNotAlterable, "SELECTOR_NOT_ALTERABLE") \
    X(2526, RetainedNotDelivered, "RETAINED_NOT_DELIVERED") \
    X(2531, PubsubInhibited, "PUBSUB_INHIBITED") \
    X(2533, DestClassNotAlterable, "DEST_CLASS_NOT_ALTERABLE") \
    X(2537, ChannelNotAvailable, "CHANNEL_NOT_AVAILABLE") \
    X(2538, HostNotAvailable, "HOST_NOT_AVAILABLE") \
    X(2539, ChannelConfigError, "CHANNEL_CONFIG_ERROR") \
    X(2540, UnknownChannelName, "UNKNOWN_CHANNEL_NAME") \
    X(2541, LoopingPublication, "LOOPING_PUBLICATION") \
    X(2543, StandbyQMgr, "STANDBY_Q_MGR") \
    X(2546, ReconnectQmidMismatch, "RECONNECT_QMID_MISMATCH") \
    X(2547, ReconnectIncompatible, "RECONNECT_INCOMPATIBLE") \
    X(2548, ReconnectFailed, "RECONNECT_FAILED") \
    X(2549, CallInterrupted, "CALL_INTERRUPTED") \
    X(2550, NoSubsMatched, "NO_SUBS_MATCHED") \
    X(2558, CommInfoError, "COMMINFO_ERROR") \
    X(2560, MulticastOnly, "MULTICAST_ONLY") \
    X(2565, MulticastInterfaceError, "MULTICAST_INTERFACE_ERROR") \
    X(2566, MulticastSendError, "MULTICAST_SEND_ERROR") \
    X(2571, McastPubStatus, "MCAST_PUB_STATUS") \
    X(2572, McastSubStatus, "MCAST_SUB_STATUS") \
    X(2598, AdminTopicStringError, "ADMIN_TOPIC_STRING_ERROR") \
    X(2600, CcdtUrlError, "CCDT_URL_ERROR") \
    X(3008, CommandFailed, "COMMAND_FAILED") \
    X(3071, StreamError, "STREAM_ERROR") \
    X(3072, TopicError, "TOPIC_ERROR") \
    X(3073, NotRegistered, "NOT_REGISTERED") \
    X(3074, CommandQMgrNameError, "Q_MGR_NAME_ERROR") \
    X(3075, IncorrectStream, "INCORRECT_STREAM") \
    X(3076, QNameError, "Q_NAME_ERROR") \
    X(3077, CommandNoRetainedMsg, "NO_RETAINED_MSG") \
    X(3078, DuplicateIdentity, "DUPLICATE_IDENTITY") \
    X(3079, IncorrectQ, "INCORRECT_Q") \
    X(3080, CorrelIdError, "CORREL_ID_ERROR") \
    X(3082, UnknownStream, "UNKNOWN_STREAM") \
    X(3083, RegOptionsError, "REG_OPTIONS_ERROR") \
    X(3084, PubOptionsError, "PUB_OPTIONS_ERROR") \
    X(3087, DelOptionsError, "DEL_OPTIONS_ERROR") \
    X(3150, FilterError, "FILTER_ERROR") \
    X(3152, DuplicateSubscription, "DUPLICATE_SUBSCRIPTION") \
    X(3153, CommandSubNameError, "SUB_NAME_ERROR") \
    X(3154, SubIdentityError, "SUB_IDENTITY_ERROR") \
    X(3155, CommandSubscriptionInUse, "SUBSCRIPTION_IN_USE") \
    X(3156, SubscriptionLocked, "SUBSCRIPTION_LOCKED") \
    X(3157, AlreadyJoined, "ALREADY_JOINED") \
    X(3300, TopicstrAlreadyExists, "TOPICSTR_ALREADY_EXISTS") \
    X(3308, TopicStringNotFound, "TOPIC_STRING_NOT_FOUND") \
    X(3359, PsclusDisabledTopdef, "PSCLUS_DISABLED_TOPDEF") \
    X(3360, PsclusTopicExists, "PSCLUS_TOPIC_EXISTS") \
    X(3367, ClrouteNotAlterable, "CLROUTE_NOT_ALTERABLE") \
    X(3368, ClusterTopicConflict, "CLUSTER_TOPIC_CONFLICT") \
    X(4025, ChannelInDoubt, "CHANNEL_INDOUBT")
// clang-format on

/// An MQ reason code. A peer may send values that are not listed.
enum class Reason : std::int32_t {
#define ORCHARD_ENUMERATOR(number, name, text) name = (number),
    ORCHARD_REASONS(ORCHARD_ENUMERATOR)
#undef ORCHARD_ENUMERATOR
};

/// Number and name, as in "2085 MQRC_UNKNOWN_OBJECT_NAME".
std::string describe(Reason reason);

} // namespace orchard::wire
