#pragma once

#include <string>

namespace orchard::api {

/// Such as `1.1.0`.
std::string version();

} // namespace orchard::api
