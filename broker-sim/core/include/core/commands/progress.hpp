#pragma once

#include "core/base/refusal.hpp"

#include <optional>

namespace orchard::core {

/// How a command that may take long is carried out.
enum class Pace {
    AtOnce,   ///< it blocks, on the disk too, and keeps within the memory budget if QueueServices::syncNow is set
    InSlices, ///< it goes on to its end, whether or not the caller keeps its Progress
};

struct Progress {
    bool hasEnded = false;
    /// Set if it has failed.
    std::optional<Refusal> refusal;
};

} // namespace orchard::core
