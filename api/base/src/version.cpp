#include <api/version.hpp>
#include <orchard/version.hpp>

namespace orchard::api {

std::string version() {
    return std::to_string(ORCHARD_VERSION_MAJOR) + '.' + std::to_string(ORCHARD_VERSION_MINOR) + '.' +
           std::to_string(ORCHARD_VERSION_PATCH);
}

} // namespace orchard::api
