// Drives the queue manager's end of a client channel with no socket, on a made-up clock.

#include <clients/channel_protocol.hpp>

#include <QTest>

#include <random>

using namespace orchard;
using wire::SegmentType;
using wire::StatusCode;
using Texts = std::vector<std::string>;

namespace {

std::string segment(const wire::SegmentHeader& header, const auto&... body) {
    std::string bytes;
    wire::SegmentWriter writer(bytes, {}, header);
    (writer.write(body), ...);
    writer.finish();
    return bytes;
}

wire::InitialData usualOffer() {
    wire::InitialData offer;
    offer.channel = "APP";
    offer.maxMessage = 1 << 20;
    offer.heartbeatSeconds = 5;
    offer.conversations = 2;
    return offer;
}

std::string offering(const wire::InitialData& offer = usualOffer()) {
    return segment({.type = SegmentType::InitialData, .kind = wire::HeaderKind::Plain}, offer);
}

std::string socketAction(std::int32_t action, std::uint32_t conversation) {
    return segment({.type = SegmentType::SocketAction, .kind = wire::HeaderKind::Control},
                   wire::SocketAction{.conversation = conversation, .action = action});
}

std::string heartbeat(std::uint8_t flags) {
    return segment({.type = SegmentType::Heartbeat, .flags = flags, .kind = wire::HeaderKind::Control});
}

std::string put(std::uint32_t conversation, std::size_t length) {
    std::string bytes;
    wire::SegmentWriter writer(bytes, {}, {.type = SegmentType::Put, .conversation = conversation}, {});
    writer.bytes(std::string(length, 'x'));
    writer.finish();
    return bytes;
}

struct Reply {
    wire::SegmentHeader header;
    std::string body;

    wire::InitialData answer() const { return wire::Reader(body, wire::nativeOrder).read<wire::InitialData>(); }
    wire::Status status() const {
        wire::Reader reader(body, wire::nativeOrder);
        return wire::readStatus(reader);
    }
};

/// Stands in for the socket and the conversations, and has the one channel APP.
class Channel final : server::ChannelProtocol::Host {
public:
    server::Applicant applicant;
    server::ChannelProtocol protocol{*this, applicant, 0};
    /// What the protocol has asked of its host.
    Texts events;
    bool isPaused = false;

    void feed(std::string_view bytes) {
        while (!bytes.empty()) {
            const std::span<char> space = protocol.input().space();
            const std::size_t count = bytes.copy(space.data(), space.size());
            bytes.remove_prefix(count);
            protocol.received(count, now_);
            while (protocol.handleNext()) {
            }
        }
    }

    /// Makes the handshake, and drops its replies and events.
    void connect(const wire::InitialData& offer = usualOffer()) {
        feed(offering(offer));
        protocol.noteConnected();
        due_ = protocol.keepTime(now_, isPaused);
        output_.clear();
        events.clear();
    }

    /// Calls the protocol at each time that it has asked for, up to this one.
    void advanceTo(core::Millis time) {
        while (due_ && *due_ <= time) {
            due_ = protocol.keepTime(*due_, isPaused);
        }
        now_ = time;
    }

    std::string& output() override { return output_; }

    std::vector<Reply> takeReplies() {
        wire::SegmentReader reader(1 << 20);
        reader.filled(output_.copy(reader.space(output_.size()).data(), output_.size()));
        output_.clear();
        std::vector<Reply> replies;
        while (const std::optional<wire::Segment> next = reader.next()) {
            replies.push_back({next->header, std::string(next->body)});
        }
        return replies;
    }

    /// Empty unless the last reply closes the channel.
    std::optional<StatusCode> closingCode() {
        const std::vector<Reply> replies = takeReplies();
        const bool closes = !replies.empty() && (replies.back().header.flags & wire::flag::closeChannel) != 0;
        return closes && protocol.ending() ? std::optional(replies.back().status().code) : std::nullopt;
    }

private:
    std::variant<server::ChannelSettings, wire::Status> admit() override {
        if (applicant.channel != channel_.name) {
            return wire::Status{StatusCode::NoSuchChannel, "no such channel"};
        }
        return server::ChannelSettings{channel_, manager_, 4 << 20};
    }
    void handOver(const wire::InitialData& offer) override { events.push_back("hand over " + offer.channel.str()); }
    void openConversation(std::uint32_t number) override { events.push_back("open " + std::to_string(number)); }
    void closeConversation(std::uint32_t number) override { events.push_back("close " + std::to_string(number)); }
    void handle(const wire::Segment& call) override {
        wire::Reader reader = call.reader();
        wire::readCallHeader(reader);
        events.push_back(std::to_string(reader.rest().size()) + " bytes for " +
                         std::to_string(call.header.conversation));
    }
    void onEnd(const std::string& fault) override { events.push_back("end: " + fault); }

    const core::Definition channel_{
        core::ObjectKind::Channel, "APP", {{Attr::HBINT, "300"}, {Attr::SHARECNV, "10"}, {Attr::MAXMSGL, "2000000"}}};
    const core::Definition manager_{core::ObjectKind::QueueManager, "QM1", {}};
    std::string output_;
    core::Millis now_ = 0;
    std::optional<core::Millis> due_ = protocol.keepTime(0, false);
};

} // namespace

class ProtocolTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void anAcceptableOfferOpensTheFirstConversation() {
        Channel channel;
        wire::UserIdData user;
        user.longUser = "alice";
        channel.feed(offering() + segment({.type = SegmentType::UserId}, user));
        const std::vector<Reply> replies = channel.takeReplies();
        QCOMPARE(replies.size(), 1U);
        QCOMPARE(replies[0].header.flags & wire::flag::error, 0);
        QCOMPARE(replies[0].answer().queueManager.str(), "QM1");
        QCOMPARE(channel.protocol.terms().channel, "APP");
        QCOMPARE(channel.applicant.assertedUser, "alice");
        QCOMPARE(channel.events, Texts{"open 1"});
    }

    void anOfferAboveTheLimitsGetsACounterOffer() {
        Channel channel;
        wire::InitialData offer = usualOffer();
        offer.maxMessage = 100 << 20;
        channel.feed(offering(offer));
        const Reply counterOffer = channel.takeReplies().at(0);
        QCOMPARE(counterOffer.header.flags & wire::flag::error, wire::flag::error);
        QCOMPARE(counterOffer.answer().refused, wire::refusal::messageSize);
        QCOMPARE(counterOffer.answer().maxMessage, 2'000'000);

        offer.maxMessage = 2'000'000;
        channel.feed(offering(offer));
        QCOMPARE(channel.takeReplies().at(0).header.flags & wire::flag::error, 0);
        QCOMPARE(channel.events, Texts{"open 1"});
    }

    void onlyOrchardsClientGetsTheTextOfARefusal() {
        for (const bool isOrchard : {true, false}) {
            Channel channel;
            wire::InitialData offer = usualOffer();
            offer.channel = "OTHER";
            offer.product = isOrchard ? wire::orchardProductId : "MQJB09000000";
            channel.feed(offering(offer) + offering());
            const std::vector<Reply> replies = channel.takeReplies();
            QCOMPARE(replies.size(), 1U);
            QCOMPARE(replies[0].status().code, StatusCode::NoSuchChannel);
            QCOMPARE(replies[0].status().text, isOrchard ? "no such channel" : "");
            QCOMPARE(channel.events, Texts{"end: "});
        }
    }

    void theLibraryOfRelease10IsToldToUpgrade() {
        Channel channel;
        wire::InitialData offer = usualOffer();
        offer.product = "ORCH01000000";
        channel.feed(offering(offer));
        QVERIFY(channel.takeReplies().at(0).status().text.find("upgrade") != std::string::npos);
        QCOMPARE(channel.events, Texts{"end: "});
    }

    void aQueueManagerIsHandedOverUnanswered() {
        Channel channel;
        wire::InitialData offer = usualOffer();
        offer.capabilities = 0;
        channel.feed(offering(offer));
        QCOMPARE(channel.output(), "");
        QCOMPARE(channel.events, (Texts{"end: ", "hand over APP"}));
    }

    void aBreachOfTheProtocolEndsTheChannel() {
        wire::InitialData other = usualOffer();
        other.channel = "OTHER";
        wire::InitialData tiny = usualOffer();
        tiny.maxSegment = 100;
        const std::string second = offering() + socketAction(wire::SocketAction::start, 2);
        const std::pair<std::string, std::string> cases[] = {
            {"GET / HTTP/1.1\r\n\r\n", "not an MQ segment"},
            {put(1, 1), "came before the initial data"},
            {offering(tiny), "too short"},
            {offering() + offering(other), "came again"},
            {offering() + put(2, 1), "which is not open"},
            {offering() + put(1, 100'000), "longer than the limit"},
            {offering() + socketAction(77, 2), "is unknown"},
            {offering() + socketAction(wire::SocketAction::start, 1), "is open already"},
            {second + socketAction(wire::SocketAction::start, 3), "than the agreed 2"},
            {second + socketAction(wire::SocketAction::end, 2) + put(2, 1), "which is not open"}};
        for (const auto& [bytes, fault] : cases) {
            Channel channel;
            channel.feed(bytes);
            QVERIFY2(channel.closingCode() == StatusCode::ProtocolError, fault.c_str());
            QVERIFY2(channel.events.back().find(fault) != std::string::npos, channel.events.back().c_str());
        }
    }

    void theTermsCannotChangeAfterAConnect() {
        Channel channel;
        channel.connect();
        channel.feed(offering());
        QVERIFY(channel.closingCode() == StatusCode::ProtocolError);
    }

    void theThirdRefusedLoginEndsOnlyAChannelWithoutAConnection() {
        Channel stranger;
        Channel known;
        stranger.feed(offering());
        known.connect();
        for (int tries = 0; tries < 3; ++tries) {
            QVERIFY(!stranger.protocol.ending());
            stranger.protocol.noteRefused();
            known.protocol.noteRefused();
        }
        QVERIFY(stranger.closingCode() == StatusCode::Security);
        QVERIFY(!known.protocol.ending());
    }

    void aClientHasTenSecondsToConnectHoweverMuchItSends() {
        Channel channel;
        channel.advanceTo(9'999);
        channel.feed(offering());
        QVERIFY(!channel.protocol.ending());
        channel.advanceTo(10'000);
        QVERIFY(channel.closingCode() == StatusCode::Timeout);
    }

    void silenceGetsAHeartbeatAndThenEndsTheChannel() {
        Channel channel;
        channel.connect();
        channel.advanceTo(4'999);
        QCOMPARE(channel.output(), "");
        channel.advanceTo(9'999);
        QCOMPARE(channel.output(), heartbeat(wire::flag::confirmRequest));
        channel.feed(heartbeat(0));
        channel.advanceTo(19'998);
        QVERIFY(!channel.protocol.ending());
        channel.advanceTo(19'999);
        QVERIFY(channel.protocol.ending() == core::Ending::Lost);
        QCOMPARE(channel.events, Texts{"end: it was silent for 10 seconds"});
    }

    void aHeartbeatIsAnsweredOnlyIfItAsks() {
        Channel channel;
        channel.connect();
        channel.feed(heartbeat(0) + heartbeat(wire::flag::confirmRequest));
        QCOMPARE(channel.output(), heartbeat(0));
    }

    void aPauseOfTheHostDoesNotCountAgainstTheClient() {
        Channel channel;
        channel.isPaused = true;
        channel.advanceTo(60'000);
        channel.connect();
        channel.advanceTo(120'000);
        QCOMPARE(channel.takeReplies().size(), 12U);
        QVERIFY(!channel.protocol.ending());
        channel.isPaused = false;
        channel.advanceTo(125'000);
        QVERIFY(channel.protocol.ending() == core::Ending::Lost);
    }

    void withoutHeartbeatsSilenceIsAllowed() {
        Channel channel;
        wire::InitialData offer = usualOffer();
        offer.product = "MQJB09000000";
        offer.heartbeatSeconds = 0;
        channel.connect(offer);
        channel.advanceTo(86'400'000);
        QCOMPARE(channel.output(), "");
        QVERIFY(!channel.protocol.ending());
    }

    void bytesMayComeInAnyPieces() {
        const std::string bytes = offering() + socketAction(wire::SocketAction::start, 2) + put(2, 50'000) +
                                  heartbeat(wire::flag::confirmRequest) + put(1, 7) +
                                  socketAction(wire::SocketAction::end, 2) + heartbeat(wire::flag::closeChannel) +
                                  put(1, 8);
        Channel whole;
        whole.feed(bytes);
        QCOMPARE(whole.events, (Texts{"open 1", "open 2", "50000 bytes for 2", "7 bytes for 1", "close 2", "end: "}));
        std::mt19937 random(1);
        for (std::size_t longest = 1; longest < bytes.size(); longest *= 2) {
            Channel channel;
            for (std::string_view rest = bytes; !rest.empty();) {
                const std::string_view piece = rest.substr(0, 1 + random() % longest);
                channel.feed(piece);
                rest.remove_prefix(piece.size());
            }
            QCOMPARE(channel.events, whole.events);
            QCOMPARE(channel.output(), whole.output());
        }
    }
};

QTEST_APPLESS_MAIN(ProtocolTest)
#include "protocol_test.moc"
