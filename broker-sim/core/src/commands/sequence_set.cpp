#include "commands/sequence_set.hpp"

namespace orchard::core {

SequenceSet::Words& SequenceSet::wordsOf(Block block) {
    Words& words = blocks_[block];
    memory_.resize(blocks_.size() * treeNodeCost<std::pair<Block, Words>>);
    return words;
}

void SequenceSet::insert(std::int64_t sequence) {
    const std::size_t slot = slotOf(sequence);
    wordsOf(blockOf(sequence))[slot / wordSize] |= std::uint64_t{1} << slot % wordSize;
}

bool SequenceSet::erase(std::int64_t sequence) {
    const auto block = blocks_.find(blockOf(sequence));
    if (block == blocks_.end()) {
        return false;
    }
    std::uint64_t& word = block->second[slotOf(sequence) / wordSize];
    const std::uint64_t bit = std::uint64_t{1} << slotOf(sequence) % wordSize;
    return (std::exchange(word, word & ~bit) & bit) != 0;
}

/// A full block, as most are, is just the complement of its number.
std::string SequenceSet::encode() const {
    std::string bytes;
    wire::Writer writer(bytes, wire::ByteOrder::Little);
    for (const auto& [block, words] : blocks_) {
        if (std::ranges::min(words) == UINT64_MAX) {
            writer.int64(~block);
            continue;
        }
        writer.int64(block);
        for (const std::uint64_t word : words) {
            writer.int64(static_cast<std::int64_t>(word));
        }
    }
    return bytes;
}

void SequenceSet::decode(std::string_view bytes) {
    for (wire::Reader reader(bytes, wire::ByteOrder::Little); !reader.rest().empty();) {
        const std::int64_t block = reader.int64();
        for (std::uint64_t& word : wordsOf(block < 0 ? ~block : block)) {
            word = block < 0 ? UINT64_MAX : static_cast<std::uint64_t>(reader.int64());
        }
    }
}

} // namespace orchard::core
