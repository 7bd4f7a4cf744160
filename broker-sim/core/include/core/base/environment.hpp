#pragma once

#include "core/base/clock.hpp"
#include "core/base/counters.hpp"
#include "core/base/memory_budget.hpp"
#include "core/base/refusal.hpp"
#include "wire/structures.hpp"

namespace orchard::core {

enum class Severity { Info, Warning, Error };
/// The text may hold anything that users typed.
using Log = std::function<void(Severity, const std::string&)>;

struct CoreOptions {
    std::string name;
    std::size_t memoryBudget = std::size_t{256} << 20;
    /// Random. Ids count up from it, so that they differ between runs without a clock or a sync.
    std::uint64_t seed = 0;
    /// The wall clock.
    Millis now = 0;
    Log log;
    /// Standard mode. As in IBM MQ, a rollback then only raises a message's backout count, and the client does the
    /// rest.
    bool isStandard = false;
};

/// The queue manager's name, time, log, memory budget and counters. It leads to no other part of the core.
class Environment {
public:
    explicit Environment(const CoreOptions& options)
        : name(options.name), isStandard(options.isStandard), clock{options.now}, log(options.log),
          memory(options.memoryBudget), lastNumber_(options.seed) {}

    Millis now() const { return clock.now; }
    Millis wallNow() const { return clock.wallNow(); }
    /// Never the same twice.
    std::uint64_t newNumber() { return ++lastNumber_; }
    /// `tag`, the start of the queue manager's name, and a new number.
    wire::Id newId(std::string_view tag = "AMQ ");

    template <class... Args>
    void info(fmt::format_string<const Args&...> text, const Args&... args) const {
        log(Severity::Info, fmt::format(text, args...));
    }
    template <class... Args>
    void warn(fmt::format_string<const Args&...> text, const Args&... args) const {
        log(Severity::Warning, fmt::format(text, args...));
    }

    const std::string name;
    const bool isStandard;
    Clock clock;
    /// By the wall clock.
    const Millis startedAt = clock.wallNow();
    Log log;
    MemoryBudget memory;
    Counters counters;

private:
    std::uint64_t lastNumber_;
};

} // namespace orchard::core
