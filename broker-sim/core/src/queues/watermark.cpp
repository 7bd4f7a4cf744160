#include "core/queues/watermark.hpp"

namespace orchard::core {

BatchNumber Watermark::cover(std::int64_t sequence) {
    constexpr std::int64_t block = 256;
    if (sequence + block / 2 > current_.sequence) {
        previous_ = current_;
        current_ = {sequence + block,
                    journal_.write(record::watermark, std::to_string(queue_), std::to_string(sequence + block))};
    }
    return sequence <= previous_.sequence ? previous_.batch : current_.batch;
}

BatchNumber Watermark::clear() {
    if (current_.sequence == 0) {
        return nothingToSync;
    }
    current_ = previous_ = {};
    return journal_.erase(record::watermark, std::to_string(queue_));
}

} // namespace orchard::core
