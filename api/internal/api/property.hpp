#pragma once

#include <cstdint>

namespace orchard::api {

enum class ObjectKind : std::uint8_t { Factory = 1, Queue = 2, Topic = 4 };

/// The properties of factories and destinations. Each has one row in the catalogue.
// clang-format off
enum class Property : std::uint8_t {
    // Where to connect
    Provider, Transport, QManager, HostName, Port, Channel, ConnectionNameList, CcdtUrl, LocalAddress,
    ApplicationName, ProviderVersion, ShareConvAllowed, CompHdr, CompMsg, ConnectTimeout, SendTimeout, TraceFile,
    ClientReconnectOptions, ClientReconnectTimeout,
    // Security
    UserId, Password, SslCaFile, SslCertFile, SslKeyFile, SslKeyPassword, SslCipherSuite, SslPeerName, OutboundSni,
    SslResetCount, SslCrl, SslFipsRequired, SecExit, SecExitInit, SendExit, SendExitInit, RecExit, RecExitInit,
    // Sessions and subscriptions
    ClientId, CloneSupp, SubChange, RedeliveryDelay, RedeliveryMaxDelay, SendCheckCount, AsyncException,
    TempModel, TempQPrefix, TempTopicPrefix, TargClientMatching, MapNameStyle,
    // Factories and destinations alike
    Description, Ccsid, FailIfQuiesce, WildcardFormat, BrokerPubQ, Multicast, MulticastInterface, Anchors,
    // Destinations
    Queue, Topic, Persistence, Priority, Expiry, Encoding, TargClient, PutAsyncAllowed, ReadAheadAllowed,
    ReadAheadClosePolicy, MdRead, MdWrite, MdMsgCtx, MsgBody, ReceiveCcsid, ReceiveConversion, ReplyToStyle,
    // Accepted, without effect
    SyncpointAllGets, UseConnPooling, MsgRetention, RescanInt, BrokerConQ, BrokerSubQ, BrokerCcSubQ, BrokerQMgr,
    BrokerVer, MsgSelection, SubStore, StatRefreshInt, Cleanup, CleanupInt, PubAckInt, SparseSubs, PollingInt,
    MsgBatchSz, BrokerDurSubQ, BrokerCcDurSubQ, BrokerPubQMgr, OptimisticPublication,
    OutcomeNotification, ProcessDuration, ReceiveIsolation, DirectAuth, ProxyHostName, ProxyPort, MaxBuffSize,
    ConnTag, ConnOpt, FactoryCcsid, UnmappableAction, UnmappableReplacement,
};
// clang-format on

// What Settings::choice() returns. The numbers are those of URIs and .bindings files.
enum class Transport { Bind = 0, Client = 1 };
enum class ReconnectOption { AsDefined = 0, Any = 16777216, Disabled = 33554432, QueueManager = 67108864 };
/// The numbers travel to the queue manager.
enum class SubChange { Replace = 0, Update = 1, IfEmpty = 2, Never = 3 };
enum class AsyncExceptions { All = -1, ConnectionBroken = 1 };
enum class WildcardFormat { TopicOnly = 0, CharOnly = 1 };
enum class MulticastUse { AsFactory = -1, Disabled = 0, NotReliable = 3, Reliable = 5, Enabled = 7 };
enum class Persistence { Application = -2, QueueDefault = -1, NonPersistent = 1, Persistent = 2, High = 3 };
enum class TargetClient { Jms = 0, Mq = 1 };
/// Of PUTASYNCALLOWED and READAHEADALLOWED.
enum class Allowed { AsDestination = -1, No = 0, Yes = 1 };
enum class ClosePolicy { DeliverCurrent = 1, DeliverAll = 2 };
enum class MessageContext { Default = 0, SetIdentity = 1, SetAll = 2 };
enum class MessageBody { Jms = 0, Mq = 1, Unspecified = 2 };
enum class ReceiveConversion { Client = 1, QueueManager = 2 };
enum class ReplyToStyle { Default = 0, Mqmd = 1, Rfh2 = 2 };

// What Settings::number() returns for a word.
constexpr std::int64_t asApplication = -2;  ///< APP, of PRIORITY and EXPIRY. EXPIRY's UNLIM is 0.
constexpr std::int64_t asQueueDefault = -1; ///< QDEF, of PRIORITY.
constexpr std::int64_t unlimited = -1;      ///< UNLIMITED, of CLIENTRECONNECTTIMEOUT.

} // namespace orchard::api
