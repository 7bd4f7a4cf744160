// The only source that includes Boost.Beast, which is slow to compile.

#include "http/connection.hpp"

#include <api/text.hpp>

#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/serializer.hpp>
#include <fmt/core.h>
#include <zlib.h>

namespace orchard::console::http {
namespace {

using namespace std::chrono_literals;
namespace beast = boost::beast::http;
using RequestHead = beast::request<beast::empty_body>;

constexpr std::size_t longestHead = 32 << 10, longestBody = 1 << 20;
constexpr auto idleTime = 30s, requestTime = 10s, responseTime = 30s;

RequestHead readHead(Socket& socket) {
    std::string text;
    while (!text.ends_with("\n\r\n") && text != "\r\n") {
        if (text.size() >= longestHead) {
            throw Error(HeadTooLarge, "a request's head may have 32 KiB at most");
        }
        // Beast would join a folded line to the one before, and a proxy in front might not.
        const bool isFolded = text.ends_with('\n') && (socket.peek() == ' ' || socket.peek() == '\t');
        text += socket.readLine(longestHead - text.size());
        if (isFolded || (text.ends_with('\n') && !text.ends_with("\r\n"))) {
            throw Error(BadRequest, "each line of a request's head must end in CR LF, and not start with a blank");
        }
    }
    beast::request_parser<beast::empty_body> parser;
    parser.header_limit(longestHead + 1);
    parser.body_limit(UINT64_MAX); // lengthOfBody() applies ours.
    boost::beast::error_code error;
    parser.put(boost::asio::buffer(text), error);
    if (error) {
        throw Error(BadRequest, "the request's head is malformed: " + error.message());
    }
    return parser.release();
}

/// Fills in the method, the path, the query and the headers.
void copyHead(const RequestHead& head, Request& request) {
    request.method = std::string(head.method_string());
    std::string target(head.target());
    const std::size_t pathEnd = std::min(target.find('?'), target.size());
    request.path = api::percentDecoded(target.substr(0, pathEnd));
    std::ranges::replace(target.erase(0, pathEnd + 1), '+', ' ');
    for (const std::string& pair : api::split(target, "&")) {
        const std::size_t equals = pair.find('=');
        request.query.emplace(api::percentDecoded(pair.substr(0, equals)),
                              equals == std::string::npos ? "" : api::percentDecoded(pair.substr(equals + 1)));
    }
    for (const auto& field : head) {
        const auto [header, isNew] = request.headers.try_emplace(api::upperCased(std::string(field.name_string())));
        header->second.append(isNew ? "" : ",").append(std::string(field.value()));
    }
}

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
    if (!length) {
        throw Error(BadRequest, "Content-Length is not a length");
    }
    if (static_cast<std::size_t>(*length) > longestBody) {
        throw Error(ContentTooLarge, "a request's body may have 1 MiB at most");
    }
    return static_cast<std::size_t>(*length);
}

std::string readBody(Socket& socket, const Request& request) try {
    const std::size_t length = lengthOfBody(request);
    if (api::equalsIgnoringCase(request.header("EXPECT"), "100-continue")) {
        socket.write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    return socket.readExactly(length);
} catch (const net::NetworkError&) {
    throw Error(BadRequest, "the body did not arrive in time");
}

bool acceptsGzip(const RequestHead& head) {
    return std::ranges::any_of(
        api::split(std::string(head[beast::field::accept_encoding]), ","), [](const std::string& coding) {
            const std::vector<std::string> words = api::split(api::upperCased(coding), ";="); // as in GZIP, Q, 0.5
            const bool hasZeroWeight = words.size() == 3 && words[2].find_first_not_of("0.") == std::string::npos;
            return !words.empty() && words[0] == "GZIP" && !hasZeroWeight;
        });
}

std::string gzipped(std::string& text) {
    constexpr int windowWithGzipHeader = 15 + 16, memoryLevel = 8;
    z_stream stream{.next_in = reinterpret_cast<Bytef*>(text.data()), .avail_in = static_cast<uInt>(text.size())};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, windowWithGzipHeader, memoryLevel,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> guard(&stream, &deflateEnd);
    std::string packed(deflateBound(&stream, text.size()), '\0');
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    packed.resize(stream.total_out);
    return packed;
}

void writeResponse(Socket& socket, const RequestHead& request, Response response, bool keepsAlive) {
    beast::response<beast::empty_body> head;
    head.result(static_cast<unsigned>(response.status));
    for (const auto& [name, value] : response.headers) {
        head.set(name, value);
    }
    head.set(beast::field::connection, keepsAlive ? "keep-alive" : "close");
    head.set(beast::field::content_type, response.type);
    head.set(beast::field::vary, "Accept-Encoding");
    if (!response.body.empty() && acceptsGzip(request)) {
        head.set(beast::field::content_encoding, "gzip");
        response.body = gzipped(response.body);
    }
    if (response.status != NotModified) {
        head.content_length(response.body.size());
    }
    socket.setTimeout(responseTime);
    boost::beast::error_code unused; // Only a body can fail to serialize.
    beast::response_serializer<beast::empty_body>(head).next(
        unused, [&socket](auto&, const auto& buffers) { socket.write(boost::beast::buffers_to_string(buffers)); });
    if (request.method() != beast::verb::head) {
        socket.write(response.body);
    }
}

/// `request` has only what is known of the connection. Returns whether another request may follow.
bool serveRequest(Socket& socket, Request request, Handler& handler) {
    socket.setTimeout(idleTime);
    socket.peek();
    socket.setTimeout(requestTime);
    RequestHead head;
    try {
        head = readHead(socket);
        copyHead(head, request);
        request.body = readBody(socket, request);
    } catch (const Error& error) {
        // Where the next request would start is unknown, so the connection ends.
        writeResponse(socket, head, {.status = error.status(), .body = fmt::format("{}\n", error.what())}, false);
        return false;
    }
    writeResponse(socket, head, handler.answer(request), head.keep_alive());
    return head.keep_alive();
}

} // namespace

void serveConnection(Socket& socket, const net::Address& peer, Handler& handler) {
    constexpr char handshakeRecord = 0x16;
    constexpr std::string_view handshakeFailureAlert("\x15\x03\x03\x00\x02\x02\x28", 7);
    Request connection{.peer = peer};
    socket.setTimeout(requestTime);
    if (socket.peek() == handshakeRecord) {
        const std::optional<net::TlsContext> context = handler.tlsContext();
        if (!context) {
            socket.write(handshakeFailureAlert);
            socket.linger();
        }
        try {
            connection.tls = socket.acceptTls(*context);
        } catch (const net::TlsError& error) {
            writeResponse(socket, {}, {.status = Forbidden, .body = fmt::format("{}\n", error.what())}, false);
            socket.linger();
        }
    }
    while (serveRequest(socket, connection, handler)) {
    }
    socket.linger();
}

} // namespace orchard::console::http
