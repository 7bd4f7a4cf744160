#include "security/certificates.hpp"

#include <filesystem>

namespace orchard::server {

std::string Certificates::stem() const {
    const core::Definition& settings = manager_.objects().queueManager();
    const std::string_view label = settings.text("CERTLABL");
    return std::string(settings.text("SSLKEYR")) + '/' + std::string(label.empty() ? "tls" : label);
}

const net::TlsContext& Certificates::context() {
    if (!context_ || loadedStem_ != stem()) {
        reload();
    }
    return *context_;
}

net::TlsSettings Certificates::forDialing() const {
    const std::string folder(manager_.objects().queueManager().text("SSLKEYR"));
    const auto ifThere = [&folder](const std::string& path) {
        std::error_code ignored;
        return !folder.empty() && std::filesystem::exists(path, ignored) ? path : "";
    };
    return {.trustedFile = ifThere(folder + "/ca.crt"),
            .certificateFile = ifThere(stem() + ".crt"),
            .keyFile = ifThere(stem() + ".key")};
}

void Certificates::reload() {
    const std::string folder(manager_.objects().queueManager().text("SSLKEYR"));
    if (folder.empty()) {
        throw net::TlsError("the queue manager has no certificate; name its folder with ALTER QMGR SSLKEYR");
    }
    const std::string trusted = folder + "/ca.crt";
    std::error_code ignored;
    context_ = net::TlsContext(net::TlsContext::Role::Server,
                               {.trustedFile = std::filesystem::exists(trusted, ignored) ? trusted : "",
                                .certificateFile = stem() + ".crt",
                                .keyFile = stem() + ".key"});
    loadedStem_ = stem();
}

} // namespace orchard::server
