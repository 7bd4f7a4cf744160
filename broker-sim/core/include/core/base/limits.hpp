#pragma once

#include <cstddef>

/// Limits that no attribute changes.
namespace orchard::core::limits {

constexpr std::size_t topicLength = 10240;
constexpr std::size_t topicLevels = 256;
constexpr std::size_t subscriptionNameLength = 10240;
constexpr std::size_t userDataLength = 10240;
constexpr std::size_t properties = 16384;
constexpr std::size_t messageLength = 100 << 20;
/// Into which the queue manager cuts one message.
constexpr std::size_t segments = 2048;
/// Of XA transactions, prepared or not.
constexpr std::size_t branches = 10'000;

} // namespace orchard::core::limits
