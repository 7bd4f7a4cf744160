#include "responses.hpp"

#include "assets.hpp"

namespace orchard::console {
namespace {

using http::Request;
using http::Response;

constexpr std::pair<std::string_view, const char*> mediaTypes[] = {{".html", "text/html; charset=utf-8"},
                                                                   {".css", "text/css; charset=utf-8"},
                                                                   {".js", "text/javascript; charset=utf-8"},
                                                                   {".svg", "image/svg+xml"}};

} // namespace

void requireMethod(const Request& request, bool mayGet, bool mayPost) {
    const bool gets = request.method == "GET" || request.method == "HEAD";
    if (!(gets ? mayGet : mayPost && request.method == "POST")) {
        throw http::Error(http::MethodNotAllowed, !mayPost ? "GET" : mayGet ? "GET, POST" : "POST");
    }
}

Response page(const Request& request) {
    const std::string_view path = request.path == "/" ? std::string_view("/index.html") : request.path;
    const auto asset = std::ranges::find(assets(), path, &Asset::path);
    if (asset == assets().end()) {
        throw http::Error(http::NotFound, "there is no such page");
    }
    const auto* type = std::ranges::find_if(mediaTypes, [&](const auto& each) { return path.ends_with(each.first); });
    const std::string tag = fmt::format("W/\"{}\"", asset->digest);
    const bool isCached = request.header("IF-NONE-MATCH") == tag;
    return {isCached ? http::NotModified : http::Ok,
            type->second,
            std::string(isCached ? "" : asset->bytes),
            {{"ETag", tag}, {"Cache-Control", "no-cache"}}};
}

Response jsonResponse(int status, const Json& value) {
    // What clients have supplied need not be UTF-8.
    return {status, "application/json", value.dump(-1, ' ', false, Json::error_handler_t::replace)};
}

Response metricsResponse(std::string text) {
    return {.type = "text/plain; version=0.0.4; charset=utf-8", .body = std::move(text)};
}

} // namespace orchard::console
