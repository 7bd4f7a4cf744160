// cpp-httplib parses the request line and writes the answer, but on our socket. Its own sockets would put no limit on
// the size or the time of a request's head, and would fail once clients have taken the descriptors below 1024.

#include "http/connection.hpp"

#include "http/head.hpp"

#include <api/text.hpp>

#include <httplib.h>

namespace orchard::console::http {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t longestBody = 1 << 20;
constexpr auto idleTime = 30s, requestTime = 10s, responseTime = 30s;

/// What the library is given to read. It would pass over header lines that are malformed, overflow the stack on a long
/// Range, and use Brotli at its slowest, so it sees only the few headers that it has to act on.
std::string abridged(const Head& head) {
    std::string text = head.requestLine + "\r\n";
    for (const auto& [name, word] : {std::pair("CONNECTION", "close"),
                                     {"CONNECTION", "Keep-Alive"},
                                     {"EXPECT", "100-continue"},
                                     {"ACCEPT-ENCODING", "gzip"}}) {
        const auto field = head.fields.find(name);
        if (field != head.fields.end() &&
            api::upperCased(field->second).find(api::upperCased(word)) != std::string::npos) {
            text.append(name).append(": ").append(word).append("\r\n");
        }
    }
    return text + "\r\n";
}

/// One request's head as the library reads it, and the answer as it writes it.
class Passage final : public httplib::Stream {
public:
    Passage(TimedSocket& socket, std::string input) : socket_(socket), input_(std::move(input)) {}

    bool is_readable() const override { return true; }
    bool is_writable() const override { return true; }
    void get_remote_ip_and_port(std::string&, int&) const override {}
    void get_local_ip_and_port(std::string&, int&) const override {}
    socket_t socket() const override { return INVALID_SOCKET; }

    ssize_t read(char* into, std::size_t size) override {
        const std::size_t count = input_.copy(into, size, taken_);
        taken_ += count;
        return static_cast<ssize_t>(count);
    }

    ssize_t write(const char* bytes, std::size_t size) override {
        output_.append(bytes, size);
        return static_cast<ssize_t>(size);
    }

    void flush() { socket_.write(std::exchange(output_, {})); }

private:
    TimedSocket& socket_;
    std::string input_;
    std::size_t taken_ = 0;
    std::string output_;
};

/// Refuses a body whose size is not known in advance, or is too great.
std::size_t lengthOfBody(const Request& request) {
    if (request.headers.contains("TRANSFER-ENCODING")) {
        throw Error(LengthRequired, "a body needs a Content-Length, and cannot be chunked");
    }
    if (request.headers.contains("CONTENT-ENCODING")) {
        throw Error(UnsupportedMediaType, "a body cannot be compressed");
    }
    const std::optional<std::int64_t> length =
        request.headers.contains("CONTENT-LENGTH") ? api::parseInteger(request.header("CONTENT-LENGTH")) : 0;
    if (!length || request.header("CONTENT-LENGTH").find_first_not_of("0123456789") != std::string_view::npos) {
        throw Error(BadRequest, "Content-Length is not a length");
    }
    if (static_cast<std::size_t>(*length) > longestBody) {
        throw Error(ContentTooLarge, "a request's body may have 1 MiB at most");
    }
    return static_cast<std::size_t>(*length);
}

class Connection final : httplib::Server {
public:
    Connection(TimedSocket& socket, http::Handler& handler)
        : socket_(socket), handler_(handler), peer_(net::peerAddress(socket.stream().descriptor())) {
        set_keep_alive_timeout(idleTime.count());
        set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
            answer(request, response);
            return HandlerResponse::Handled;
        });
        set_post_routing_handler([this](const httplib::Request&, httplib::Response& response) {
            response.headers.erase("Keep-Alive");
            if (!isInStep_ && !response.has_header("Connection")) {
                response.set_header("Connection", "close");
            }
        });
    }

    /// Returns whether another request may follow.
    bool serveOne() {
        socket_.allow(idleTime);
        socket_.peek();
        socket_.allow(requestTime);
        isInStep_ = false;
        try {
            head_ = readHead(socket_);
        } catch (const http::Error& error) {
            socket_.write("HTTP/1.1 " + std::to_string(error.status()) +
                          " Refused\r\nContent-Type: text/plain\r\nConnection: close\r\n\r\n" + error.what() + '\n');
            return false;
        }
        passage_.emplace(socket_, abridged(head_));
        bool isLast = false;
        process_request(*passage_, false, isLast, nullptr);
        socket_.allow(responseTime);
        passage_->flush();
        return isInStep_ && !isLast;
    }

private:
    Request read(const httplib::Request& head) {
        Request request{.method = head.method,
                        .path = head.path,
                        .query = {head.params.begin(), head.params.end()},
                        .headers = std::move(head_.fields),
                        .peer = peer_,
                        .tls = socket_.stream().tlsFacts()};
        const std::size_t length = lengthOfBody(request);
        passage_->flush(); // 100 Continue
        while (request.body.size() < length) {
            const std::string_view piece = socket_.peek().substr(0, length - request.body.size());
            request.body += piece;
            socket_.skip(piece.size());
        }
        isInStep_ = true;
        return request;
    }

    void answer(const httplib::Request& head, httplib::Response& out) {
        Response response;
        try {
            response = handler_.answer(read(head));
        } catch (const http::Error& error) {
            response = {.status = error.status(), .body = error.what() + std::string("\n")};
        } catch (const net::NetworkError&) {
            response = {.status = BadRequest, .body = "the body did not arrive in time\n"};
        }
        out.status = response.status;
        out.headers.insert(response.headers.begin(), response.headers.end());
        out.set_header("Content-Type", response.type);
        out.body = std::move(response.body);
    }

    TimedSocket& socket_;
    http::Handler& handler_;
    net::Address peer_;
    Head head_;
    std::optional<Passage> passage_;
    /// The whole request has been read, so that the next byte starts another.
    bool isInStep_ = false;
};

} // namespace

void serveConnection(TimedSocket& socket, Handler& handler) try {
    socket.allow(requestTime);
    if (socket.opensWithTls()) {
        const std::optional<net::TlsContext> context = handler.tlsContext();
        if (!context) {
            socket.stream().declineTls();
            socket.linger();
            return;
        }
        socket.stream().acceptTls(*context);
    }
    for (Connection connection(socket, handler); connection.serveOne();) {
    }
    socket.linger();
} catch (const std::exception&) {
    return; // There is nobody left to tell.
}

} // namespace orchard::console::http
