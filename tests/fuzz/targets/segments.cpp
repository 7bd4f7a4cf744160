// Input: the choices of a client, which become segments for a real queue manager on the other end of a socket pair.
// Most are well-formed calls with a few bytes changed; some are the input's own bytes.

#include "fuzz.hpp"
#include "memory_store.hpp"
#include "patch.hpp"

#include <clients/client_socket.hpp>
#include <engine.hpp>
#include <wire/delivery.hpp>
#include <wire/extension.hpp>
#include <wire/frame.hpp>
#include <wire/rfh2.hpp>
#include <wire/xa.hpp>

#include <QCoreApplication>

#include <sys/socket.h>

namespace orchard::fuzz {
namespace {

using wire::SegmentType;
namespace extension = wire::extension;

constexpr std::string_view objects = R"(
DEFINE QLOCAL(Q) MAXDEPTH(3) BOTHRESH(1) BOQNAME(R)
DEFINE QLOCAL(R) STREAMQ(Q) CAPEXPRY(600)
DEFINE TOPIC(T) TOPICSTR('a')
DEFINE QALIAS(A) TARGET(T) TARGTYPE(TOPIC)
DEFINE SUB(S) TOPICSTR('a/#') DEST(Q)
ALTER QMGR DEADQ(R)
)";

class Client {
public:
    explicit Client(FuzzedDataProvider& choices) : choices_(choices) {}

    std::string talk() {
        framing_ = {.order = choices_.ConsumeBool() ? wire::ByteOrder::Big : wire::ByteOrder::Little,
                    .maxSegment = choices_.ConsumeBool() ? 1024 : wire::defaultSegmentSize,
                    .compression = choices_.ConsumeBool()};
        wire::InitialData offer{.maxMessage = 1 << 20, .channel = "SYSTEM.DEF.SVRCONN", .conversations = 10};
        offer.product = choices_.ConsumeBool() ? "MQJB09000000" : wire::orchardProductId;
        segment({.type = SegmentType::InitialData, .kind = wire::HeaderKind::Plain}, offer);
        segment({.type = SegmentType::UserId}, wire::UserIdData{.user = "fuzz"});
        connect();
        while (choices_.remaining_bytes() > 0 && out_.size() < (100 << 10)) {
            const std::size_t start = out_.size();
            act();
            patch(choosePatches(choices_), std::span(out_).subspan(start));
        }
        return std::move(out_);
    }

private:
    std::int32_t any() { return choices_.ConsumeIntegral<std::int32_t>(); }
    std::int32_t upTo(std::int32_t most) { return choices_.ConsumeIntegralInRange(0, most); }
    std::int32_t someOf(std::initializer_list<std::int32_t> bits) {
        std::int32_t chosen = 0;
        std::uint32_t mask = choices_.ConsumeIntegral<std::uint16_t>();
        for (const std::int32_t bit : bits) {
            chosen |= (mask & 1) != 0 ? bit : 0;
            mask >>= 1;
        }
        return chosen;
    }
    std::string text(std::initializer_list<const char*> usual) {
        const auto index = static_cast<std::size_t>(upTo(static_cast<std::int32_t>(usual.size())));
        return index < usual.size() ? usual.begin()[index] : choices_.ConsumeRandomLengthString(2000);
    }

    void segment(const wire::SegmentHeader& header, const auto& body) {
        wire::SegmentWriter writer(out_, framing_, header);
        writer.write(body);
        writer.finish();
    }
    void call(SegmentType type, auto writeBody) {
        wire::SegmentWriter writer(out_, framing_, {type, conversation_}, {.handle = 2 * upTo(4)});
        writeBody(writer);
        writer.finish();
    }
    void verb(auto body) {
        call(SegmentType::Spi, [&](wire::Writer& writer) { extension::write(writer, body); });
    }
    void connect() {
        call(SegmentType::Connect, [](wire::Writer& writer) { writer.write(wire::ConnectCall()); });
    }

    wire::ObjectName object() {
        if (choices_.ConsumeBool()) {
            return {{.type = wire::object::topic, .name = text({"", "T"})}, text({"a", "a/b", "b"})};
        }
        return {{.name = text({"Q", "R", "A", "SYSTEM.DEFAULT.MODEL.QUEUE", "SYSTEM.RETAINED.PUB.QUEUE"})},
                "",
                text({"", "a = 1", "JMSCorrelationID = 'c'"})};
    }

    void writeMessage(wire::Writer& writer) {
        using namespace wire::putOption;
        std::string data;
        wire::Rfh2Writer(data, wire::ByteOrder::Big, {})
            .addFolder(text({"<usr><a dt='i4'>1</a></usr>", "<jms><Gid>g</Gid><Exp>1</Exp></jms>",
                             "<mqext><Dtm>9999999999999</Dtm></mqext>"}));
        data.append(static_cast<std::size_t>(upTo(3)) * 500, 'x');
        const wire::Descriptor descriptor{.version = 2,
                                          .report = upTo(1) == 0 ? 0 : any(),
                                          .expiry = choices_.ConsumeBool() ? 1 : wire::unlimited,
                                          .format = wire::format::rfh2,
                                          .priority = upTo(9),
                                          .persistence = upTo(2),
                                          .correlationId = wire::Id::from(text({"", "c"})),
                                          .replyToQueue = text({"", "R"}),
                                          .groupId = wire::Id::from(text({"", "g"})),
                                          .sequenceNumber = 1 + upTo(2),
                                          .flags = upTo(31)};
        const std::int32_t options =
            someOf({syncpoint, asyncResponse, retain, notOwnSubscriptions, setAllContext, logicalOrder});
        writePutHead(writer, descriptor, {.version = 3, .options = options}, data.size());
        writer.bytes(data);
    }

    void writeFrame(wire::Writer& writer) {
        std::string header;
        wire::Rfh2Writer(header, wire::ByteOrder::Big, {}).addFolder("<mcd><Msd>jms_bytes</Msd></mcd>");
        extension::write(writer, extension::PutFrame{someOf({wire::putOption::syncpoint, wire::putOption::retain})});
        writeFrameHead(writer, {.format = wire::format::rfh2, .priority = upTo(9), .persistence = upTo(1)}, header);
        const std::string body(static_cast<std::size_t>(upTo(3)) * 500, 'x');
        for (std::int32_t count = upTo(3); count > 0; --count) {
            wire::FrameItem{wire::Id::from("m"), text({"", "<usr><a dt='i4'>1</a></usr>"}), body}.write(
                writer.buffer());
        }
    }

    void writeSubscribe(wire::Writer& writer) {
        using namespace wire::subscribeOption;
        const std::int32_t options = someOf({create, managed, resume, durable, alter, group, onRequest,
                                             characterWildcards, setCorrelationId, newPublicationsOnly});
        write(writer, wire::SubscribeCall{.descriptor = {.options = options, .level = upTo(2)},
                                          .topic = text({"a", "a/#", "+/b", "*"}),
                                          .name = text({"", "S", "JMS:QM1:c:n"}),
                                          .selector = text({"", "a = 1"})});
    }

    std::int32_t getOptions() {
        using namespace wire::getOption;
        return someOf({wait, syncpoint, browseFirst, browseNext, underCursor, acceptTruncated, noProperties, lock,
                       convert, logicalOrder, completeMessage, allMessages, markForHandle, markForAll, unmarked});
    }

    void callXa() {
        using namespace wire::xa::flag;
        const auto type = static_cast<SegmentType>(static_cast<int>(SegmentType::XaStart) + upTo(9));
        const auto flags = static_cast<wire::Reason>(
            choices_.PickValueInArray({0, success, fail, suspend, resume, join, onePhase, startScan}));
        wire::SegmentWriter writer(out_, framing_, {type, conversation_}, {.reason = flags});
        wire::xa::Xid{1, text({"a", "b"}).substr(0, 64), "1"}.write(writer);
        writer.finish();
    }

    void switchConversation() {
        conversation_ = 1 + static_cast<std::uint32_t>(upTo(2));
        if (const std::int32_t action = upTo(2); action != 0) {
            segment({.type = SegmentType::SocketAction, .kind = wire::HeaderKind::Control},
                    wire::SocketAction{.conversation = conversation_, .action = action});
            if (action == wire::SocketAction::start) {
                connect();
            }
        }
    }

    void act() {
        using Writer = wire::Writer;
        using namespace wire::openOption;
        switch (upTo(18)) {
        case 0:
            return call(SegmentType::Open, [&](Writer& writer) {
                write(writer, wire::OpenCall{object(), someOf({output, inputShared, browse, inquire, set,
                                                               inputExclusive, cooperate})});
            });
        case 1:
            return call(SegmentType::Put, [&](Writer& writer) { writeMessage(writer); });
        case 2:
            return call(SegmentType::Put1, [&](Writer& writer) {
                write(writer, object());
                writeMessage(writer);
            });
        case 3:
            return call(SegmentType::Get, [&](Writer& writer) {
                write(writer, wire::GetCall{{}, {.options = getOptions(), .waitMillis = upTo(2) - 1}, upTo(2000)});
            });
        case 4:
            return call(SegmentType::Subscribe, [&](Writer& writer) { writeSubscribe(writer); });
        case 5:
            return call(choices_.PickValueInArray(
                            {SegmentType::Commit, SegmentType::Backout, SegmentType::Close, SegmentType::Disconnect}),
                        [&](Writer& writer) { writer.int32(upTo(15)); });
        case 6:
            return segment(
                {SegmentType::RequestMessages, conversation_},
                wire::MessageRequest{.handle = 2 * upTo(4), .bytesRequested = any(), .getOptions = getOptions()});
        case 7:
            return verb(extension::Consume{static_cast<extension::ReadAhead>(upTo(2)), upTo(3), any(), any(), any()});
        case 8:
            return verb(extension::Progress{static_cast<std::uint32_t>(upTo(4)), choices_.ConsumeBool()});
        case 9:
            return verb(extension::Fence{static_cast<extension::FenceAction>(upTo(2))});
        case 10:
            return verb(extension::Terms{static_cast<extension::Sharing>(upTo(2)), upTo(1) == 1,
                                         static_cast<extension::Change>(upTo(3))});
        case 11:
            return switchConversation();
        case 12:
            return call(SegmentType::Spi, [&](Writer& writer) {
                extension::writeVerb(writer, static_cast<extension::Verb>(upTo(15) + (upTo(1) == 1 ? 0x4F01 : 0)));
                writer.bytes(text({}));
            });
        case 13:
            return call(static_cast<SegmentType>(0x81 + upTo(0x2A)), [&](Writer& writer) {
                for (std::int32_t count = upTo(8); count > 0; --count) {
                    writer.int32(upTo(3) == 0 ? any() : upTo(4));
                }
                writer.bytes(text({}));
            });
        case 14: {
            wire::SegmentWriter writer(out_, framing_, {static_cast<SegmentType>(upTo(15)), conversation_});
            writer.bytes(text({}));
            return writer.finish();
        }
        case 15:
            return verb(extension::Identify{"key", text({"", "c"})});
        case 16:
            return call(SegmentType::Spi, [&](Writer& writer) { writeFrame(writer); });
        case 17:
            return callXa();
        default:
            out_.insert(choices_.ConsumeBool() ? 0 : out_.size(), text({}));
        }
    }

    FuzzedDataProvider& choices_;
    wire::Framing framing_;
    std::uint32_t conversation_ = 1;
    std::string out_;
};

/// Returns false once the queue manager has nothing more to say for now.
bool readAnswers(net::Stream& socket, wire::SegmentReader& answers) {
    const std::size_t count = socket.read(answers.space());
    answers.filled(count);
    while (answers.next()) { // throws if the queue manager's own segments are malformed
    }
    return count > 0;
}

} // namespace

void test(std::string_view input) {
    static int argumentCount = 0;
    static const QCoreApplication application(argumentCount, nullptr);
    FuzzedDataProvider choices(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    const std::string script = Client(choices).talk();

    server::Engine engine({.log = [](core::Severity, const std::string&) {}}, std::make_unique<MemoryStore>());
    require(engine.administrator().runScript({.isSystem = true}, objects).exitCode == 0, "the objects are defined");
    engine.manager().onCommand = nullptr; // or an input could start a listener

    std::array<int, 2> ends{};
    require(::socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends.data()) == 0, "there is a socket pair");
    net::Stream socket{net::Descriptor(ends[0])};
    auto link = std::make_unique<server::ClientSocket>(engine, 1, net::Descriptor(ends[1]));
    wire::SegmentReader answers(2 << 20);
    std::string_view unsent = script;
    // The end of the input comes two turns late, so that consumers are served first.
    int turnsUntilEnd = 2;
    std::function<void()> takeTurn = [&] {
        if (link->isFinished()) {
            engine.loop().quit();
            return;
        }
        if (!unsent.empty()) {
            unsent.remove_prefix(socket.write(unsent.substr(0, 2000)));
        } else if (turnsUntilEnd-- == 0) {
            ::shutdown(socket.descriptor(), SHUT_WR);
        }
        while (readAnswers(socket, answers)) {
        }
        engine.loop().post(takeTurn);
    };
    engine.loop().post(takeTurn);
    engine.run();
    link.reset(); // not sooner: the turn's events may still name it

    require(engine.manager().sessions().empty(), "sessions end with their socket");
    if (!engine.manager().branches().all().empty()) { // Prepared work keeps its messages.
        return;
    }
    for (const char* name : {"Q", "R"}) {
        const core::QueueStatus& status = engine.manager().queues().find(name)->status();
        require(status.held == 0 && status.uncommittedPuts == 0 && status.handles == 0, "nothing stays held");
    }
}

} // namespace orchard::fuzz
