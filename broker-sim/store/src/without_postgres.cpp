#include <store/maintenance.hpp>
#include <store/postgres.hpp>

#include "contents.hpp"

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

CheckReport checkDatabase(const std::string&, const std::string&) {
    refuseDatabase();
}

std::unique_ptr<Contents> contentsOfDatabase(const std::string&, const std::string&) {
    refuseDatabase();
}

void buildInDatabase(const std::string&, const std::string&, const Filler&) {
    refuseDatabase();
}

struct Standby::Memory {};

Standby::Standby(DatabaseOptions) {
    refuseDatabase();
}

Standby::~Standby() = default;

std::unique_ptr<core::Store> Standby::takeOver(std::stop_token, const std::function<void(const Waiting&)>&) {
    refuseDatabase();
}

} // namespace orchard::store

#endif
