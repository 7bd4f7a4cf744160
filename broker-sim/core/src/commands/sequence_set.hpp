#pragma once

#include "core/queues/page.hpp"

namespace orchard::core {

/// Some of a queue's sequence numbers, at about two bits each where they lie close together.
class SequenceSet {
public:
    explicit SequenceSet(MemoryBudget& memory) : memory_(memory) {}

    void insert(std::int64_t sequence);
    /// False if it was not there.
    bool erase(std::int64_t sequence);

    std::string encode() const;
    /// Adds what encode() gave. Throws wire::WireError.
    void decode(std::string_view bytes);

private:
    static constexpr std::size_t wordSize = 64;
    using Words = std::array<std::uint64_t, blockSize / wordSize>;

    Words& wordsOf(Block block);

    std::map<Block, Words> blocks_;
    MemoryShare memory_;
};

} // namespace orchard::core
