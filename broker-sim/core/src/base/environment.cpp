#include "core/base/environment.hpp"

namespace orchard::core {

wire::Id Environment::newId(std::string_view tag) {
    wire::Id id = wire::Id::from(tag);
    std::ranges::copy(wire::Chars<12>(name).raw, id.raw.begin() + 4);
    const std::uint64_t number = newNumber();
    for (std::size_t byte = 0; byte < 8; ++byte) {
        id.raw[23 - byte] = static_cast<char>(number >> (8 * byte));
    }
    return id;
}

} // namespace orchard::core
