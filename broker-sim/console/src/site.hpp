#pragma once

#include "api/taps.hpp"
#include "history.hpp"
#include "logins.hpp"

namespace orchard::console {

/// Routes requests to pages and operations. Made and destroyed on the queue manager's thread.
class Site {
public:
    explicit Site(EngineCalls& engine)
        : engine_(engine), logins_(engine), taps_(engine.manager()), history_(engine.manager()) {}

    /// Throws http::Error or core::Refusal.
    http::Response answer(const http::Request& request);
    std::optional<net::TlsContext> tlsContext();

private:
    http::Response metrics(const http::Request& request);
    http::Response callApi(const http::Request& request);

    EngineCalls& engine_;
    Logins logins_;
    Taps taps_;
    History history_;
    /// Guards no data. It lets only one /metrics request run at a time, since each may take much memory.
    std::mutex scraping_;
};

} // namespace orchard::console
