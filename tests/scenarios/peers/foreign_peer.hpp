#pragma once

#include "../client/fixture.hpp"
#include "mock_listener.hpp"
#include "translation.hpp"

#include <wire/handshake.hpp>

#include <set>

namespace orchard::test {

/// How a queue manager differs from ours.
struct Habits {
    wire::ByteOrder order = wire::ByteOrder::Little;
    /// With CCSID 500.
    bool isEbcdic = false;
    bool refusesOtherCcsids = false;
    /// It states a level above the client's as it is.
    std::uint8_t level = wire::protocolLevel;
    std::int32_t maxSegment = wire::defaultSegmentSize;
    int counterOffers = 1;
    bool addsTrailingFields = false;
    /// Has the last word on each answer to an offer.
    std::function<void(wire::InitialData&)> amend = [](wire::InitialData&) {};
};

/// Stands in front of a standard broker, and makes it look like a queue manager with those habits.
class ForeignPeer {
public:
    ForeignPeer(std::uint16_t brokerPort, Habits habits) : brokerPort_{brokerPort}, habits_{std::move(habits)} {}

    std::uint16_t port() const { return listener_.port(); }
    jms::ConnectionFactory factory() const { return listener_.factory(); }
    /// The first thing that a client did which such a queue manager might not stand; empty if there was none.
    std::string complaint() const { return complaints_.all().empty() ? "" : complaints_.all().front(); }
    std::ptrdiff_t count(wire::SegmentType fromClients) const { return std::ranges::count(types_.all(), fromClients); }

private:
    using Type = wire::SegmentType;
    using Code = Translation::Code;

    /// One client's socket, and ours to the broker.
    class Relay {
    public:
        Relay(ForeignPeer& peer, MockSocket& client)
            : peer_{peer}, habits_{peer.habits_}, client_{client},
              broker_{net::connectTcp({"127.0.0.1", peer.brokerPort_}, net::Deadline::clock::now() + patience)} {}

        void run() {
            for (;;) {
                std::array<pollfd, 2> wanted{{{client_.descriptor(), POLLIN, 0}, {broker_.descriptor(), POLLIN, 0}}};
                net::pollUntil(wanted, net::Deadline::max());
                // The client goes first, so that what it sends too early is seen.
                if (wanted[0].revents != 0) {
                    takeRequest(client_.readSegment());
                } else if (wanted[1].revents != 0) {
                    takeReply(broker_.readSegment());
                }
            }
        }

    private:
        void require(bool condition, const std::string& complaint) {
            if (!condition) {
                peer_.complaints_.add(complaint);
            }
        }

        static std::string framed(const wire::Framing& framing, const wire::SegmentHeader& header,
                                  std::string_view body) {
            std::string bytes;
            wire::SegmentWriter writer{bytes, framing, header};
            writer.bytes(body);
            writer.finish();
            return bytes;
        }

        void checkHeader(std::string_view part) {
            const std::size_t size = part.starts_with("TSHM") ? 36 : 28;
            wire::Reader ccsid{part.substr(size - 4), habits_.order};
            require(part[size - 20] == static_cast<char>(habits_.order), "the wrong byte order");
            require(ccsid.integer<std::uint16_t>(habits_.order) == (habits_.isEbcdic ? 500 : 819), "the wrong CCSID");
            require(part.starts_with("TSH ") != isShared_, "the wrong kind of header");
            require(std::ssize(part) <= habits_.maxSegment, "a segment that is too long");
            require(!isShared_ || part.size() % 4 == 0, "a segment that is not padded");
        }

        void takeRequest(const std::string& part) {
            if (offers_ > 0) {
                checkHeader(part);
            }
            const std::optional<wire::Segment> segment = assemble(requests_, part);
            if (!segment) {
                return;
            }
            const auto& header = segment->header;
            peer_.types_.add(header.type);
            std::string body{segment->body};
            Translation{body, segment->order, false,
                        habits_.isEbcdic && offers_ > 0 ? Code::FromEbcdic : Code::Unchanged}
                .run(header.type);
            if (header.type == Type::InitialData) {
                body = lowered(wire::Reader{body, segment->order});
            } else if (header.type == Type::SocketAction) {
                if (const auto action = segment->reader().read<wire::SocketAction>(); action.action == 1) {
                    require(action.conversation % 2 == 1, "an even conversation");
                    unanswered_.insert(action.conversation);
                }
            } else if (header.kind != wire::HeaderKind::Control) {
                require(!unanswered_.contains(header.conversation), "it did not wait for an answer");
            }
            if (header.type == Type::Credentials) {
                unanswered_.insert(header.conversation);
            } else if (header.type == Type::Connect) {
                require(body.size() == 16 + (habits_.level < 10 ? 260 : 332), "an MQCONN of another level");
                body.resize(16 + 332);
            }
            for (const char* name : {"FOPA", "LPOO"}) {
                if (const std::size_t at = body.substr(0, 500).find(name); at != std::string::npos) {
                    const bool isShort = wire::Reader{body.substr(at + 4), segment->order}.int32() == 1;
                    require(isShort == (habits_.level < 12), "an open of another level");
                }
            }
            broker_.write(framed({.order = segment->order}, header, body));
        }

        std::string lowered(wire::Reader reader) {
            auto offer = wire::readInitialData(reader);
            require(offers_ == 0 || !isShared_ || offer.level == std::min(habits_.level, wire::protocolLevel),
                    "an offer of another level");
            offer.level = std::min(offer.level, habits_.level);
            offer.ccsid = wire::latin1;
            // Each counter-offer asks for shorter segments than the last.
            offer.maxSegment = habits_.maxSegment + 4 * std::max(habits_.counterOffers - ++offers_, 0);
            std::string body;
            wire::Writer{body, reader.order()}.write(offer);
            return body;
        }

        std::string amended(wire::Reader reader, wire::SegmentHeader& header) {
            auto answer = wire::readInitialData(reader);
            const bool refusesCcsid = habits_.refusesOtherCcsids && offers_ == 1;
            answer.level = habits_.level;
            answer.ccsid = habits_.isEbcdic ? 500 : 819;
            answer.refused |= refusesCcsid ? wire::refusal::ccsid : 0;
            habits_.amend(answer);
            header.flags = offers_ <= habits_.counterOffers ? wire::flag::error : 0;
            isShared_ = answer.conversations > 0 && !refusesCcsid;
            std::string body;
            wire::Writer{body, reader.order()}.write(answer);
            return body.substr(0, habits_.level < 10 ? 160 : habits_.level < 13 ? 208 : 240);
        }

        void takeReply(const std::string& part) {
            const std::optional<wire::Segment> segment = assemble(replies_, part);
            if (!segment) {
                return;
            }
            wire::SegmentHeader header = segment->header;
            std::string body{segment->body};
            if (header.type == Type::InitialData) {
                body = amended(segment->reader(), header);
            } else if (header.type == Type::SocketAction || header.type == Type::Status) {
                unanswered_.erase(header.conversation);
            } else if (header.type == Type::AsyncMessage) {
                body.replace(16, 4, body.substr(28, 4)); // It is one part now.
            } else if (header.type == replyTo(Type::Connect) && habits_.level < 10) {
                body.resize(std::min<std::size_t>(body.size(), 16 + 260));
            }
            if (wire::isCall(header.type) || header.type == Type::AsyncMessage) {
                header.flags |= wire::flag::whole;
            }
            const Code code = habits_.isEbcdic ? Code::ToEbcdic : Code::Unchanged;
            Translation{body, segment->order, segment->order != habits_.order, code}.run(header.type);
            if (habits_.addsTrailingFields) {
                body += "\x01\x02\x03\x04more";
            }
            std::string bytes = framed({.order = habits_.order,
                                        .maxSegment = static_cast<std::size_t>(habits_.maxSegment),
                                        .ccsid = static_cast<std::uint16_t>(habits_.isEbcdic ? 500 : 819)},
                                       header, body);
            for (std::size_t at = 0; at < bytes.size();) {
                bytes.replace(at, 4, Translation::converted(bytes.substr(at, 4), code));
                at += wire::Reader{bytes.substr(at + 4, 4), {}}.integer<std::uint32_t>(wire::ByteOrder::Big);
            }
            client_.write(bytes);
        }

        ForeignPeer& peer_;
        const Habits& habits_;
        MockSocket& client_;
        MockSocket broker_;
        wire::SegmentReader requests_{8 << 20};
        wire::SegmentReader replies_{8 << 20};
        int offers_ = 0;
        bool isShared_ = false;
        /// Conversations whose start or credentials the client must wait to have answered.
        std::set<std::uint32_t> unanswered_;
    };

    const std::uint16_t brokerPort_;
    const Habits habits_;
    Collected<std::string> complaints_;
    Collected<Type> types_;
    MockListener listener_{[this](MockSocket& client) { Relay{*this, client}.run(); }};
};

} // namespace orchard::test
