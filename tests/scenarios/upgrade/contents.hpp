#pragma once

#include <orchard/jms.hpp>

/// What the maker puts in the folders and the test expects there. Released folders hold it, so it cannot change.
namespace orchard::test::contents {

constexpr std::chrono::hours millennium{24 * 365 * 1000};

/// Enough that the queue is paged under the smallest budget.
constexpr int deepBacklog = 7000;

inline jms::SubscriptionOptions sharedSubscription() {
    return {.name = "shared", .durable = true, .shared = true, .userData = "stated"};
}

/// It takes three chunks of the store, all different, and still compresses well.
inline jms::Bytes largeBody() {
    jms::Bytes bytes(600'000);
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        bytes[index] = static_cast<jms::Bytes::value_type>(index / 3001);
    }
    return bytes;
}

} // namespace orchard::test::contents
