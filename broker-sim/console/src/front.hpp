#pragma once

#include "console/console.hpp"
#include "site.hpp"

namespace orchard::console {

/// Takes every request, and turns failures into responses. It passes requests to the site of the active queue manager,
/// and answers for a standby itself.
class Front final : public http::Handler {
public:
    Front(const ConsoleOptions& options, const server::ServerOptions& server)
        : hostNames_(options.hostNames), name_(server.name), isInsecure_(server.insecure),
          canStandBy_(server.takeoverAfter.has_value()) {}

    void show(Site& site);
    /// Returns once no request uses the site.
    void withdraw();

    http::Response answer(const http::Request& request) override;
    std::optional<net::TlsContext> tlsContext() override;

private:
    class Visit;
    struct Shown {
        Site* site = nullptr;
        int visits = 0;
    };

    http::Response answerAsStandby(const http::Request& request) const;

    const std::vector<std::string> hostNames_;
    const std::string name_;
    const bool isInsecure_;
    const bool canStandBy_;
    api::Guarded<Shown> shown_;
    std::condition_variable visitEnded_;
};

} // namespace orchard::console
