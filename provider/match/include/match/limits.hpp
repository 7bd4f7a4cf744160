#pragma once

#include <cstddef>

namespace orchard::match {

constexpr std::size_t maxSelectorBytes = 65536;
/// Brackets, NOT and signs inside one another. A chain of AND, OR or arithmetic is not nesting.
constexpr int maxSelectorNesting = 100;

} // namespace orchard::match
