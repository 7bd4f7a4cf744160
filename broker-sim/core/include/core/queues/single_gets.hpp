#pragma once

#include "core/queues/backout.hpp"

namespace orchard::core {

/// The messages of a session that its application acknowledges one by one, in any order.
class SingleGets {
public:
    /// They all go back in one turn when the session ends.
    static constexpr std::size_t most = 50'000;

    explicit SingleGets(Environment& env) : env_(env), memory_(env.memory) {}

    std::size_t size() const { return gets_.size(); }
    void add(Taken taken);
    std::optional<Taken> extract(ConsumerId consumer, EntryKey key);
    std::vector<Taken> extractAll();
    /// When the consumer's oldest one came here. Absent if it has none.
    std::optional<Millis> oldestOf(ConsumerId consumer) const;

private:
    struct Get {
        Taken taken;
        Millis since;
    };
    using Gets = std::map<std::pair<ConsumerId, EntryKey>, Get>;

    Environment& env_;
    Gets gets_;
    MemoryShare memory_;
};

} // namespace orchard::core
