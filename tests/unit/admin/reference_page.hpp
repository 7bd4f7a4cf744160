#pragma once

#include <string>

namespace orchard::admin {

/// docs/mqsc.md, from the tables that the queue manager follows.
std::string referencePage();

} // namespace orchard::admin
