#include "handles/client_id.hpp"

#include <api/text.hpp>
#include <orchard/jms/exceptions.hpp>

#include <map>
#include <mutex>

#include <pthread.h>

namespace orchard::api {
namespace {

struct Holders {
    bool cloned;
    int count = 0;
};

struct Claims {
    std::mutex mutex;
    std::map<std::pair<std::string, std::string>, Holders> byKey;
};

/// Never destroyed: a connection may outlive main(). A child made by fork() starts afresh, over its parent's.
Claims& claims() {
    static auto* const all = new Claims;
    [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { std::construct_at(all); });
    return *all;
}

} // namespace

ClientIdClaim::ClientIdClaim(const std::string& broker, const std::string& clientId, bool cloned)
    : key_{broker, clientId} {
    const std::lock_guard lock(claims().mutex);
    Holders& holders = claims().byKey.try_emplace(key_, Holders{cloned}).first->second;
    if (holders.count > 0 && !(cloned && holders.cloned)) {
        throw jms::InvalidClientIDException("another connection of this process has the client id " + quote(clientId) +
                                            ": close it, choose another id, or set CLONESUP to ENABLED for both");
    }
    ++holders.count;
}

ClientIdClaim::~ClientIdClaim() {
    const std::lock_guard lock(claims().mutex);
    const auto found = claims().byKey.find(key_);
    if (--found->second.count == 0) {
        claims().byKey.erase(found);
    }
}

} // namespace orchard::api
