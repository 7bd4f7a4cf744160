#pragma once

#include "check/probe.hpp"

#include <span>

namespace orchard::cli {

/// One row of `orchard ping --check`.
struct Feature {
    const char* name;
    void (*check)(Probe&);
};

std::span<const Feature> queueFeatures();
std::span<const Feature> topicFeatures();

} // namespace orchard::cli
