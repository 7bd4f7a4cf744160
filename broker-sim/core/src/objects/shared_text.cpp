#include "core/objects/shared_text.hpp"

#include <new>

namespace orchard::core {

SharedText::Block* SharedText::allocate(std::string_view text) {
    if (text.empty()) {
        return nullptr;
    }
    auto* block = new (::operator new(sizeof(Block) + text.size())) Block{1, static_cast<std::uint32_t>(text.size())};
    text.copy(reinterpret_cast<char*>(block + 1), text.size());
    return block;
}

// Inlined, it can make g++ 12 suspect a use after free.
[[gnu::noinline]] SharedText::~SharedText() {
    if (block_ != nullptr && --block_->users == 0) {
        ::operator delete(block_);
    }
}

} // namespace orchard::core
