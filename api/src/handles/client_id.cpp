#include "handles/client_id.hpp"

#include <api/guarded.hpp>
#include <api/text.hpp>
#include <orchard/jms/exceptions.hpp>

#include <map>

#include <pthread.h>

namespace orchard::api {
namespace {

struct Holders {
    bool cloned;
    int count = 0;
};

/// By broker and client id.
using Claims = Guarded<std::map<std::pair<std::string, std::string>, Holders>>;

/// Never destroyed, because a connection may outlive main(). A child made by fork() starts with an empty one.
Claims& claims() {
    static auto* const all = new Claims;
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { std::construct_at(all); });
    return *all;
}

} // namespace

ClientIdClaim::ClientIdClaim(const std::string& broker, const std::string& clientId, bool cloned)
    : key_{broker, clientId} {
    const auto all = claims().lock();
    Holders& holders = all->try_emplace(key_, Holders{cloned}).first->second;
    if (holders.count > 0 && !(cloned && holders.cloned)) {
        throw jms::InvalidClientIDException("another connection of this process has the client id " + quote(clientId) +
                                            ": close it, choose another id, or set CLONESUP to ENABLED for both");
    }
    ++holders.count;
}

ClientIdClaim::~ClientIdClaim() {
    const auto all = claims().lock();
    const auto found = all->find(key_);
    if (--found->second.count == 0) {
        all->erase(found);
    }
}

} // namespace orchard::api
