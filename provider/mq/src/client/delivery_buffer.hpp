#pragma once

#include "transport/common.hpp"

#include <wire/delivery.hpp>

namespace orchard::mq {

/// Deliveries end to end in one buffer, so that keeping one allocates nothing and handing many over is a swap.
class DeliveryBuffer {
public:
    struct Head {
        wire::Descriptor descriptor;
        wire::Octets<16> token;
        std::uint32_t index;
        std::uint32_t length;
        Deadline expiry;
    };

    bool empty() const { return read_ == bytes_.size(); }

    void add(const wire::Delivery& delivery) {
        const std::int32_t tenths = delivery.descriptor.expiry;
        const Head head{delivery.descriptor, delivery.token, delivery.prefix.index,
                        static_cast<std::uint32_t>(delivery.data.size()),
                        tenths > 0 ? Clock::now() + std::chrono::milliseconds{100} * tenths : never};
        bytes_.append(reinterpret_cast<const char*>(&head), sizeof head).append(delivery.data);
    }

    /// Removes the oldest delivery and returns its data, which is valid until the next add() or clear().
    std::string_view take(Head& head) {
        std::memcpy(&head, bytes_.data() + read_, sizeof head);
        const std::string_view data(bytes_.data() + read_ + sizeof head, head.length);
        read_ += sizeof head + head.length;
        return data;
    }

    void clear() {
        constexpr std::size_t largestKept = 8 << 20;
        bytes_.clear();
        read_ = 0;
        if (bytes_.capacity() > largestKept) {
            bytes_.shrink_to_fit();
        }
    }

private:
    std::string bytes_;
    std::size_t read_ = 0;
};

} // namespace orchard::mq
