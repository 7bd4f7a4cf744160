#include "multicast/datagram.hpp"

namespace orchard::multicast {
namespace {

/// Leaves room to add to any number in a datagram.
constexpr std::uint64_t largest = std::uint64_t{1} << 62;

template <class T>
void writeField(wire::Writer& writer, T field) {
    writer.integer(static_cast<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>(field), byteOrder);
}

template <class T>
void readField(wire::Reader& reader, T& field) {
    field = static_cast<T>(reader.integer<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>(byteOrder));
}

bool isSound(const Place& place) {
    return place.sequence > 0 && place.sequence < largest && place.message < largest;
}
bool isSound(const Data& data) {
    return isSound(Place{data.sequence, data.firstMessage}) && data.oldest <= data.sequence;
}
bool isSound(const Heartbeat& heartbeat) {
    return isSound(heartbeat.next) && heartbeat.oldest <= heartbeat.next.sequence;
}
bool isSound(const Join& join) {
    return join.listeningMicros < largest / 1000;
}
bool isSound(const Welcome& welcome) {
    return isSound(welcome.start);
}
bool isSound(const Status& status) {
    return status.position < largest && status.released <= status.position;
}

template <class T>
std::optional<Datagram> read(wire::Reader& reader) {
    T body;
    body.fields([&reader](auto&... field) { (readField(reader, field), ...); });
    if constexpr (std::is_same_v<T, Data>) {
        body.payload = reader.rest();
    }
    return isSound(body) ? std::optional<Datagram>(body) : std::nullopt;
}

constexpr std::array readers{read<Data>, read<Heartbeat>, read<Join>, read<Welcome>, read<Status>};

} // namespace

void encode(Datagram datagram, std::string& out) {
    wire::Writer writer(out, byteOrder);
    writeField(writer, static_cast<std::uint8_t>(datagram.index() + 1));
    std::visit([&](auto& body) { body.fields([&](auto... field) { (writeField(writer, field), ...); }); }, datagram);
    if (const auto* data = std::get_if<Data>(&datagram)) {
        writer.bytes(data->payload);
    }
}

std::optional<Datagram> parse(std::string_view bytes) try {
    wire::Reader reader(bytes, byteOrder);
    const std::size_t type = reader.integer<std::uint8_t>(byteOrder);
    return type >= 1 && type <= readers.size() ? readers[type - 1](reader) : std::nullopt;
} catch (const wire::WireError&) {
    return std::nullopt;
}

} // namespace orchard::multicast
