#pragma once

#include <memory>
#include <string>

namespace orchard::api {

/// Holds a client id on one broker for a connection of this process, for as long as it lives.
class ClientIdClaim {
public:
    /// Throws InvalidClientIDException if the id is held, unless this connection and its holders all have CLONESUP.
    ClientIdClaim(const std::string& broker, const std::string& clientId, bool cloned);
    ClientIdClaim(const ClientIdClaim&) = delete;
    ClientIdClaim& operator=(const ClientIdClaim&) = delete;
    ~ClientIdClaim();

private:
    std::pair<std::string, std::string> key_;
};

} // namespace orchard::api
