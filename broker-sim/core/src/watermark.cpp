#include "core/watermark.hpp"

namespace orchard::core {

BatchNumber Watermark::cover(std::int64_t sequence) {
    constexpr std::int64_t block = 256;
    if (sequence + block / 2 > current_.sequence) {
        journal_.add(Record{recordKind, std::to_string(queue_), std::to_string(sequence + block)});
        previous_ = current_;
        current_ = {sequence + block, journal_.latest()};
    }
    return sequence <= previous_.sequence ? previous_.batch : current_.batch;
}

void Watermark::clear() {
    if (current_.sequence != 0) {
        journal_.add(change::EraseRecord{recordKind, std::to_string(queue_)});
        current_ = previous_ = {};
    }
}

} // namespace orchard::core
