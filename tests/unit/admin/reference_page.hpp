#pragma once

#include <string>

namespace orchard::admin {

/// docs/reference/mqsc.md, from the tables that the queue manager follows.
std::string referencePage();

} // namespace orchard::admin
