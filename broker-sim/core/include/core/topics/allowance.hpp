#pragma once

#include "core/base/environment.hpp"

namespace orchard::core {

/// What one kind of thing, such as topics, has of the memory budget. The more it has, the sooner it is refused more.
class Allowance {
public:
    /// `things` names them, and `remedy` tells how to have fewer.
    Allowance(Environment& env, const char* things, const char* remedy)
        : env_(env), things_(things), remedy_(remedy), share_(env.memory) {}

    void add(std::size_t bytes);
    void remove(std::size_t bytes);
    std::size_t count() const { return count_; }
    std::size_t bytes() const { return bytes_; }

    /// Whether it has a quarter of the budget.
    bool isLarge() const { return bytes_ >= env_.memory.total() / 4; }
    bool isSizeable() const { return bytes_ >= env_.memory.total() / 16; }
    /// Whether it has more than a trifle, and deep queues will soon be refused.
    bool isInTheWay() const { return !isTrifle() && !leavesRoom(env_.memory.total() / 16); }
    /// Throws Refusal unless there may be more.
    void requireRoom();

private:
    bool isTrifle() const { return bytes_ < env_.memory.total() / 128; }
    bool leavesRoom(std::size_t bytes) const;

    Environment& env_;
    const char* things_;
    const char* remedy_;
    MemoryShare share_;
    std::size_t count_ = 0;
    std::size_t bytes_ = 0;
    std::uint64_t refusals_ = 0;
};

} // namespace orchard::core
