#include "core/context.hpp"

namespace orchard::core {

Context::Context(Store& durableStore, const CoreOptions& options)
    : name(options.name), store(durableStore), log(options.log), now(options.now), lastUnique(options.seed),
      memory(options.memoryBudget), messages(store, journal, memory) {}

wire::Id Context::newId(std::string_view tag) {
    wire::Id id = wire::Id::from(tag);
    std::ranges::copy(wire::Chars<12>(name).raw, id.raw.begin() + 4);
    ++lastUnique;
    for (std::size_t byte = 0; byte < 8; ++byte) {
        id.raw[23 - byte] = static_cast<char>(lastUnique >> (8 * byte));
    }
    return id;
}

} // namespace orchard::core
