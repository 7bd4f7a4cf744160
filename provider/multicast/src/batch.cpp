#include "multicast/batch.hpp"

#include "multicast/datagram.hpp"

#include <utility>

namespace orchard::multicast {
namespace {

constexpr std::size_t wordSize = 8;
/// A buffer that one huge message has stretched is not kept.
constexpr std::size_t largestKept = 1 << 20;

std::size_t groupsOfEight(std::size_t count) {
    return (count + 7) / 8;
}

void writeLength(std::string& out, std::size_t length) {
    for (; length >= 0x80; length >>= 7) {
        out.push_back(static_cast<char>(length | 0x80));
    }
    out.push_back(static_cast<char>(length));
}

std::size_t readLength(wire::Reader& reader) {
    std::size_t length = 0;
    for (int shift = 0; shift < 35; shift += 7) {
        const auto byte = reader.integer<std::uint8_t>(byteOrder);
        length |= std::size_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            return length;
        }
    }
    throw wire::WireError("a length in a batch is too long");
}

/// With the fields of every version, so that what follows keeps its place.
void writeWhole(std::string& out, wire::Descriptor descriptor) {
    if constexpr (byteOrder != wire::nativeOrder) {
        wire::swapIntegers(descriptor);
    }
    out.assign(reinterpret_cast<const char*>(&descriptor), sizeof descriptor);
}

} // namespace

bool Packer::add(const Publication& publication, std::size_t most) {
    if (count_ == 0) {
        writeWhole(previous_, {});
        batch_.reserve(most);
    } else if (batch_.size() + publication.body.size() > most) {
        return false;
    }
    writeWhole(head_, publication.descriptor);
    for (const std::string_view text : {publication.topic, publication.origin}) {
        writeLength(head_, text.size());
        head_.append(text);
    }
    head_.append(publication.header);

    const std::size_t start = batch_.size();
    const std::size_t words = groupsOfEight(head_.size());
    writeLength(batch_, head_.size());
    head_.resize(words * wordSize);
    previous_.resize(words * wordSize);
    const std::size_t mask = batch_.size();
    batch_.append(groupsOfEight(words), '\0');
    for (std::size_t word = 0; word < words; ++word) {
        const char* bytes = head_.data() + word * wordSize;
        if (std::memcmp(bytes, previous_.data() + word * wordSize, wordSize) != 0) {
            batch_[mask + word / 8] = static_cast<char>(batch_[mask + word / 8] | (1 << (word % 8)));
            batch_.append(bytes, wordSize);
        }
    }
    writeLength(batch_, publication.body.size());
    if (count_ > 0 && batch_.size() + publication.body.size() > most) {
        batch_.resize(start);
        return false;
    }
    batch_.append(publication.body);
    std::swap(head_, previous_);
    ++count_;
    return true;
}

std::string Packer::take() {
    count_ = 0;
    if (batch_.size() < batch_.capacity() / 2) { // It may stay in the history for long.
        std::string exact = batch_;
        batch_.clear();
        return exact;
    }
    return std::exchange(batch_, {});
}

void Unpacker::open(std::string_view batch) {
    reader_ = {batch, byteOrder};
    writeWhole(head_, {});
    if (joined_.capacity() > largestKept) {
        std::string().swap(joined_);
    }
}

bool Unpacker::next() {
    if (reader_.rest().empty()) {
        return false;
    }
    const std::size_t length = readLength(reader_);
    const std::size_t words = groupsOfEight(length);
    const std::string_view mask = reader_.bytes(groupsOfEight(words));
    head_.resize(words * wordSize);
    for (std::size_t group = 0; group < mask.size(); ++group) {
        for (unsigned bits = static_cast<unsigned char>(mask[group]); bits != 0; bits &= bits - 1) {
            const std::size_t word = group * 8 + static_cast<std::size_t>(std::countr_zero(bits));
            if (word >= words) {
                throw wire::WireError("a batch changes a word beyond its head");
            }
            std::memcpy(head_.data() + word * wordSize, reader_.bytes(wordSize).data(), wordSize);
        }
    }
    wire::Reader head({head_.data(), length}, byteOrder);
    head.bytes(sizeof(wire::Descriptor));
    topic_ = head.bytes(readLength(head));
    origin_ = head.bytes(readLength(head));
    header_ = head.rest();
    body_ = reader_.bytes(readLength(reader_));
    return true;
}

wire::Descriptor Unpacker::descriptor() const {
    std::array<char, sizeof(wire::Descriptor)> bytes;
    std::memcpy(bytes.data(), head_.data(), bytes.size());
    auto descriptor = std::bit_cast<wire::Descriptor>(bytes);
    if constexpr (byteOrder != wire::nativeOrder) {
        wire::swapIntegers(descriptor);
    }
    return descriptor;
}

std::string_view Unpacker::data() {
    return header_.empty() ? body_ : std::string_view(joined_.assign(header_).append(body_));
}

} // namespace orchard::multicast
