#pragma once

#include "wire/structures.hpp"

namespace orchard::wire {

/// In these strings IBM's client writes a character beyond 16 bits as its two surrogates, of three bytes each.
std::string withSurrogates(std::string_view text);
std::string withoutSurrogates(std::string_view text);

/// Reads the strings that a structure points to.
class StringSource {
public:
    /// `bytes` runs from the start of the structure to the end of the segment.
    explicit StringSource(std::string_view bytes) : bytes_(bytes) {}

    std::string at(const StringPlace& place) {
        if (place.length <= 0) {
            return {};
        }
        Reader reader(bytes_, nativeOrder);
        reader.bytes(static_cast<std::uint32_t>(place.offset));
        std::string text = withoutSurrogates(reader.bytes(static_cast<std::size_t>(place.length)));
        end_ = std::max(end_, bytes_.size() - reader.rest().size());
        return text;
    }

    /// Where the last string read so far ends.
    std::size_t end() const { return end_; }

private:
    std::string_view bytes_;
    std::size_t end_ = 0;
};

/// Collects the strings that will be written at `offset` from the start of a structure.
class StringSink {
public:
    explicit StringSink(std::size_t offset) : offset_(offset) {}

    void add(StringPlace& place, std::string_view given) {
        const std::string text = withSurrogates(given);
        place.offset = static_cast<std::int32_t>(offset_ + bytes_.size());
        place.length = static_cast<std::int32_t>(text.size());
        place.bufferSize = std::max(place.bufferSize, place.length);
        place.ccsid = utf8;
        bytes_.append(text);
        Writer(bytes_, nativeOrder).align(0);
    }

    const std::string& bytes() const { return bytes_; }

private:
    std::size_t offset_;
    std::string bytes_;
};

} // namespace orchard::wire
