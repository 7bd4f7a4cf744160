#include <store/postgres.hpp>

#ifndef ORCHARD_HAS_POSTGRES

namespace orchard::store {
namespace {

[[noreturn]] void refuseDatabase() {
    throw core::StoreError("this build of Orchard cannot use PostgreSQL; build it with libpq and ORCHARD_POSTGRES=ON");
}

} // namespace

std::string describeDatabase(const std::string&) {
    refuseDatabase();
}

class Standby::Watch {};

// NOLINTBEGIN(performance-unnecessary-value-param): the real ones keep their arguments.
Standby::Standby(DatabaseOptions) {
    refuseDatabase();
}

Standby::~Standby() = default;

std::unique_ptr<core::Store> Standby::takeOver(std::stop_token, const std::function<void(const std::string&)>&) {
    refuseDatabase();
}
// NOLINTEND(performance-unnecessary-value-param)

} // namespace orchard::store

#endif
