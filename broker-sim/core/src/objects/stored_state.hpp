#pragma once

#include "core/objects/object_state.hpp"
#include "wire/bytes.hpp"

namespace orchard::core {

/// The state is stored among the attributes, under names that start with `_`. Members with their default are left out.
void writeState(wire::Writer& writer, const ObjectState& state);
/// Does nothing for a name that it does not know.
void readState(ObjectState& state, std::string_view name, std::string_view value);

} // namespace orchard::core
