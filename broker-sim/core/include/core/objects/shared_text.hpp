#pragma once

#include "core/base/memory_budget.hpp"

#include <atomic>
#include <concepts>
#include <cstdint>
#include <string>
#include <utility>

namespace orchard::core {

/// An immutable text that its copies share. It takes a quarter of a string's room, and views of it survive a move.
class SharedText {
public:
    SharedText() = default;
    template <class Text>
        requires(!std::same_as<Text, SharedText> && std::convertible_to<const Text&, std::string_view>)
    SharedText(const Text& text) : block_(allocate(text)) {}
    SharedText(const SharedText& other) : block_(other.block_) {
        if (block_ != nullptr) {
            ++block_->users;
        }
    }
    SharedText(SharedText&& other) noexcept : block_(std::exchange(other.block_, nullptr)) {}
    SharedText& operator=(SharedText other) noexcept {
        std::swap(block_, other.block_);
        return *this;
    }
    ~SharedText();

    bool empty() const { return block_ == nullptr; }
    std::string_view view() const {
        return empty() ? "" : std::string_view(reinterpret_cast<const char*>(block_ + 1), block_->size);
    }
    std::size_t heapBytes() const { return empty() ? 0 : heapCost(sizeof(Block) + block_->size); }
    operator std::string_view() const { return view(); }
    operator std::string() const { return std::string(view()); }
    friend bool operator==(std::string_view one, std::string_view other) { return one.compare(other) == 0; }

private:
    /// The characters follow it.
    struct Block {
        /// Atomic, because queue managers in one process share the system objects' values.
        std::atomic<std::uint32_t> users;
        std::uint32_t size;
    };
    static Block* allocate(std::string_view text);

    Block* block_ = nullptr;
};

} // namespace orchard::core
