// Each piece of the input is taken as a datagram: by the seal, the parser, a subscriber's and a publisher's engine, and
// the reader of batches. Behind the seal, it is what a holder of the key could send.
#include "fuzz.hpp"

#include <multicast/interest.hpp>
#include <multicast/seal.hpp>
#include <multicast/shaper.hpp>
#include <multicast/sink.hpp>
#include <multicast/source.hpp>

namespace orchard::fuzz {
namespace {

using namespace multicast;
using namespace std::chrono_literals;

std::string encoded(const Datagram& datagram) {
    std::string bytes;
    encode(datagram, bytes);
    return bytes;
}

bool requireWellFormed(const Datagram& datagram) {
    // A key holder can push a stream to where no further datagram has a number.
    const std::string bytes = encoded(datagram);
    const std::optional<Datagram> again = parse(bytes);
    require(!again || encoded(*again) == bytes, "a datagram reads as it was written");
    return again.has_value();
}

void readBatch(std::string_view batch) try {
    Interest interest({"#", match::WildcardScheme::Topic}, "me");
    Shaper shaper({.propagation = wire::extension::Propagation::Reply, .encoding = wire::littleEndianEncoding});
    Unpacker unpacker;
    for (unpacker.open(batch); interest.seek(unpacker, "");) {
        const wire::Descriptor descriptor = unpacker.descriptor();
        const Publication message{descriptor, unpacker.topic(), unpacker.origin(), unpacker.data(), {}};
        Packer packer;
        packer.add(message, 0);
        const std::string repacked = packer.take();
        Unpacker again;
        again.open(repacked);
        require(again.next() && again.topic() == message.topic && again.data() == message.header,
                "a message packs again");
        shaper.shape(message);
    }
} catch (const wire::WireError&) {
    return; // Malformed, and refused.
}

struct Application final : Sink::Owner {
    void send(ReturnAddress, const Datagram& datagram) override { requireWellFormed(datagram); }
    bool deliver(std::string batch, Time) override {
        readBatch(batch);
        return batch.size() % 7 != 0;
    }
    void lose(std::uint64_t messages) override { require(messages > 0, "only a real loss is reported"); }
};

} // namespace

void test(std::string_view input) {
    static const std::string key(32, 'k');
    static Sealer sealer(key);
    static Opener opener(key);
    static Opener verifying(key, verifyingKeyOf(key));
    std::string raw(input);
    require(!verifying.open(raw.data(), raw.size()), "nothing opens that was not signed");
    raw = input;
    require(!opener.open(raw.data(), raw.size()), "nothing opens that was not sealed");
    readBatch(input);

    Time now{1h};
    Application application;
    Sink sink({.grant = 5, .subscribedAt = now, .wantsHistory = true}, application);
    Source source(
        {.payloadBytes = 100, .historyBytes = 2000, .bytesPerSecond = 1'000'000},
        [](const Datagram& datagram) {
            require(requireWellFormed(datagram), "a publisher sends what can be read");
            return true;
        },
        now);
    // A piece is a byte of choices, a byte of length, and the datagram.
    while (input.size() >= 2) {
        const auto choices = static_cast<unsigned char>(input[0]);
        const std::string_view piece = input.substr(2, static_cast<unsigned char>(input[1]));
        input.remove_prefix(2 + piece.size());
        now += (choices & 1) != 0 ? 3s : 3ms;
        sink.setHolding((choices & 2) != 0);
        if ((choices & 4) != 0) {
            source.add({{}, "t", {}, {}, piece}, now);
        }
        if (const std::optional<Datagram> datagram = parse(piece)) {
            std::string sealed(sealer.seal(*datagram));
            const auto opened = opener.open(sealed.data(), sealed.size());
            require(opened && encoded(opened->datagram) == encoded(*datagram), "what is sealed opens unchanged");
            sink.receive({.low = choices / 64U}, 0, *datagram, now);
            source.receive(*datagram, now);
        }
        require(sink.advance(now) > now, "a subscriber does not spin");
        require(source.advance(now) > now, "a publisher does not spin");
    }
}

} // namespace orchard::fuzz
