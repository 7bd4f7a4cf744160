#include <api/version.hpp>

std::string orchard::api::version() {
    return ORCHARD_VERSION;
}
