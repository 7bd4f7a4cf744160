#pragma once

#include "wire/calls.hpp"

#include <vector>

/// The SPI verbs that IBM's Java clients use in place of some calls of the MQ interface. Readers throw WireError.
///
/// A body is three words (verb, version, size of the reply), a block `SP?U` that goes both ways, and a block `SP?I`,
/// which the reply has as `SP?O`. A block starts with its eye-catcher, version and whole length.
namespace orchard::wire::spi {

enum class Verb : std::int32_t { Query = 1, Put = 2, Activate = 4, Reserve = 6, Subscribe = 7, Notify = 11, Open = 12 };

struct Block {
    Chars<4> id;
    std::int32_t version = 1;
    /// Into the segment.
    std::string_view content;
};

/// Any verb, with its blocks still unread.
struct Frame {
    Verb verb{};
    std::int32_t version = 1;
    std::int32_t replySize = 0;
    ByteOrder order = nativeOrder;
    Block shared;
    /// In a reply, the output.
    Block input;
    const Ebcdic* ebcdic = nullptr;
};
Frame readFrame(Reader& reader);
/// The reply to a verb that gives nothing back.
void writeEmptyReply(Writer& writer, const Frame& frame);

void writeQuery(Writer& writer);
/// Lists the verbs of this file.
void writeQueryReply(Writer& writer, const Frame& frame);

std::vector<Verb> readQueryReply(Reader& reader);

void writeOpen(Writer& writer, const OpenCall& call);
OpenCall readOpen(const Frame& frame);
void writeOpenReply(Writer& writer, const Frame& frame, const OpenCall& call);
struct OpenReply {
    ObjectDefaults defaults;
    /// Its policy names an algorithm for signing or encrypting.
    bool isProtected = false;
};
OpenReply readOpenReply(Reader& reader);

struct Subscribe {
    SubscribeCall call;
    /// More than one consumer may have it open: it is cloned or shared.
    bool admitsOthers = false;
    /// A shared subscription of JMS 2.0.
    bool isShared = false;
    /// It is durable or shared.
    bool isNamed = false;
    /// Those with which the managed queue is opened.
    std::int32_t openOptions = 0;
    /// For the reply: the wire::readAhead default of the queue to read.
    std::int32_t readAhead = readAhead::no;
};
void writeSubscribe(Writer& writer, const Subscribe& subscribe);
/// Reads a reply too.
Subscribe readSubscribe(const Frame& frame);
void writeSubscribeReply(Writer& writer, const Frame& frame, const Subscribe& subscribe);

struct Put {
    PutCall call;
    std::int32_t delayMillis = 0;
    /// It takes effect when the session ends, unless an Activation comes first.
    bool isDeferred = false;
};
/// `dataLength` bytes must follow.
void writePutHead(Writer& writer, const Descriptor& descriptor, const PutOptions& options, std::size_t dataLength,
                  std::int32_t delayMillis);
Put readPut(const Frame& frame);
void writePutReply(Writer& writer, const Frame& frame, const PutCall& call);
Descriptor readPutReply(Reader& reader);

struct Activation {
    /// Drops the deferred message, where otherwise it is put now.
    bool cancels = false;
    Id messageId;
};
Activation readActivation(const Frame& frame);

/// Grants message ids for asynchronous puts: the client counts up in the last `reservedBytes` of `first`, from zero.
constexpr std::size_t reservedBytes = 3;
void writeReserveReply(Writer& writer, const Frame& frame, const Id& first);

/// Asks that the conversation's waiting get should end, with this reason.
Reason readNotify(const Frame& frame);

} // namespace orchard::wire::spi
