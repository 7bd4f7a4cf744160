#include "security/certificates.hpp"

#include <filesystem>
#include <fstream>

namespace orchard::server {
namespace {

namespace fs = std::filesystem;

/// The first of these that is a file; empty if none is.
std::string firstFile(std::initializer_list<std::string> paths) {
    for (const std::string& path : paths) {
        if (std::error_code ignored; fs::is_regular_file(path, ignored)) {
            return path;
        }
    }
    return {};
}

/// The password is in a file beside the key, so that it is in no definition, dump or backup.
net::TlsSettings withPassword(net::TlsSettings files, const std::string& passwordFile) {
    std::ifstream in(passwordFile);
    std::getline(in, files.password);
    if (files.password.ends_with('\r')) {
        files.password.pop_back();
    }
    files.passwordSource = "the file " + passwordFile;
    return files;
}

/// A key store is named as IBM MQ allows: with or without its extension. Empty for a folder.
std::string keyStoreAt(const std::string& path) {
    std::error_code ignored;
    return fs::is_directory(path, ignored) ? "" : firstFile({path, path + ".p12", path + ".kdb"});
}

} // namespace

std::string Certificates::stem() const {
    const core::Definition& settings = manager_.objects().queueManager();
    const std::string_view label = settings.text(Attr::CERTLABL);
    return std::string(settings.text(Attr::SSLKEYR)) + '/' + std::string(label.empty() ? "tls" : label);
}

const net::TlsContext& Certificates::context() {
    if (!context_ || loadedStem_ != stem()) {
        reload();
    }
    return *context_;
}

net::TlsSettings Certificates::forDialing() const {
    const core::Definition& settings = manager_.objects().queueManager();
    const std::string place(settings.text(Attr::SSLKEYR));
    if (place.empty()) {
        return {};
    }
    if (const std::string store = keyStoreAt(place); !store.empty()) {
        return withPassword(
            {.trustedFile = store, .certificateFile = store, .label = std::string(settings.text(Attr::CERTLABL))},
            fs::path(store).replace_extension(".pass"));
    }
    const std::string own = stem();
    net::TlsSettings files{.trustedFile = place + "/ca.crt"};
    // One that is there but is no file must fail, and not quietly leave other issuers trusted.
    if (std::error_code ignored; !fs::exists(files.trustedFile, ignored)) {
        files.trustedFile.clear();
    }
    files.certificateFile = firstFile({own + ".crt", own + ".p12", own + ".jks", own + ".kdb"});
    if (files.certificateFile.empty() || files.certificateFile.ends_with(".crt")) {
        files.keyFile = firstFile({own + ".key"});
    }
    return withPassword(std::move(files), own + ".pass");
}

void Certificates::reload() {
    if (manager_.objects().queueManager().text(Attr::SSLKEYR).empty()) {
        throw net::TlsError("the queue manager has no certificate; name its folder with ALTER QMGR SSLKEYR");
    }
    net::TlsSettings files = forDialing();
    // A server needs both, so what is missing is asked for by its usual name.
    if (files.certificateFile.empty() || files.certificateFile == stem() + ".crt") {
        files.certificateFile = stem() + ".crt";
        files.keyFile = stem() + ".key";
    }
    context_ = net::TlsContext(net::TlsContext::Role::Server, files);
    loadedStem_ = stem();
}

} // namespace orchard::server
