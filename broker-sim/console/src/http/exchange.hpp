#pragma once

#include <net/tls.hpp>

#include <map>

namespace orchard::console::http {

enum Status {
    Ok = 200,
    NotModified = 304,
    BadRequest = 400,
    Unauthorized = 401,
    Forbidden = 403,
    NotFound = 404,
    MethodNotAllowed = 405,
    Conflict = 409,
    LengthRequired = 411,
    ContentTooLarge = 413,
    UnsupportedMediaType = 415,
    HeadTooLarge = 431,
    InternalError = 500,
    Unavailable = 503,
};

using Fields = std::map<std::string, std::string, std::less<>>;

struct Request {
    std::string method;
    std::string path;
    Fields query;
    /// By their names in upper case. One that is repeated has its values joined by commas.
    Fields headers;
    std::string body;
    net::Address peer;
    std::optional<net::TlsFacts> tls;

    /// Empty if it is absent.
    std::string_view header(std::string_view name) const {
        const auto found = headers.find(name);
        return found != headers.end() ? found->second : std::string_view();
    }
};

struct Response {
    int status = Ok;
    std::string type = "text/plain; charset=utf-8";
    std::string body;
    Fields headers;
};

/// A request that is not carried out. The text is for whoever sent it.
class Error : public std::runtime_error {
public:
    Error(Status status, const std::string& text) : runtime_error(text), status_(status) {}
    Status status() const { return status_; }

private:
    Status status_;
};

/// Called on the threads of the connections.
class Handler {
public:
    virtual ~Handler() = default;

    virtual Response answer(const Request& request) = 0;
    /// Empty declines the handshake.
    virtual std::optional<net::TlsContext> tlsContext() = 0;
};

} // namespace orchard::console::http
