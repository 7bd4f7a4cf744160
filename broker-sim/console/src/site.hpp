#pragma once

#include "api/taps.hpp"
#include "history.hpp"
#include "logins.hpp"

namespace orchard::console {

/// Routes requests to pages and operations. Made and destroyed on the queue manager's thread.
class Site final : public http::Handler {
public:
    Site(EngineCalls& engine, std::vector<std::string> hostNames)
        : engine_(engine), hostNames_(std::move(hostNames)), logins_(engine), taps_(engine.manager()),
          history_(engine.manager()) {}

    http::Response answer(const http::Request& request) override;
    std::optional<net::TlsContext> tlsContext() override;

private:
    http::Response route(const http::Request& request);
    http::Response metrics(const http::Request& request);
    http::Response callApi(const http::Request& request);

    EngineCalls& engine_;
    std::vector<std::string> hostNames_;
    Logins logins_;
    Taps taps_;
    History history_;
    /// Guards no data. It lets only one /metrics request run at a time, since each may take much memory.
    std::mutex scraping_;
};

} // namespace orchard::console
