#include "admission.hpp"

#include "engine.hpp"

namespace orchard::server {

void Admission::requireMayListen(const net::Address& address) const {
    if (!net::isLoopback(address) && !engine_.options().insecure) {
        throw core::Refusal(wire::Reason::NotAuthorized,
                            address.host + " is not a loopback address, and nobody would be asked to log in; " +
                                "switch authentication on, or start with --insecure");
    }
}

void Admission::admit(const Applicant& applicant, const std::function<void(const Verdict&)>& then) {
    then(core::Principal{applicant.credentials ? applicant.credentials->user : applicant.assertedUser});
}

} // namespace orchard::server
