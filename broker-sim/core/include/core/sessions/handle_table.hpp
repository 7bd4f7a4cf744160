#pragma once

#include "core/sessions/handle.hpp"

namespace orchard::core {

/// The open handles of one session, by the numbers that its client knows them by. Methods throw Refusal.
class HandleTable {
public:
    HandleTable(Counters& counters, Allowance& memory) : counters_(counters), memory_(memory) {}

    const std::map<std::int32_t, Handle>& all() const { return handles_; }
    Handle& at(std::int32_t number);
    void requireRoom(std::size_t count, std::size_t most) const;
    /// Gives the handle its number.
    Handle& add(Handle handle);
    void erase(const Handle& handle);

    /// These two are for what its consumers have lent.
    std::size_t mayBeInHand() const;
    BatchNumber recallAll(Return how);
    /// Takes the handles back to where they stood in their message groups before that unit of work.
    void rewind(std::uint64_t work);

private:
    Counters& counters_;
    Allowance& memory_;
    std::map<std::int32_t, Handle> handles_;
    std::int32_t lastNumber_ = 0;
};

} // namespace orchard::core
