#include "server/server.hpp"

#include "engine.hpp"

#include <store/postgres.hpp>
#include <store/sqlite_store.hpp>

namespace orchard::server {
namespace {

core::Principal scriptUser() {
    return {.user = "orchard", .isSystem = true};
}

} // namespace

void requireValid(const ServerOptions& options) {
    if (!core::isValidObjectName(options.name)) {
        throw std::runtime_error("a queue manager's name is 1 to 48 letters, digits and the characters . _ / %");
    }
    if (store::isDatabaseUrl(options.dataFolder)) {
        throw std::runtime_error("the data folder cannot be a database; only `orchard serve --store` uses one");
    }
}

Server::Server(ServerOptions options, std::unique_ptr<core::Store> store) {
    requireValid(options);
    if (!store) {
        store = store::openStore(options.dataFolder);
    }
    // After a takeover, clients wait out the recovery in its backlog, and not in ever longer pauses between attempts.
    net::Descriptor early = options.takeoverAfter ? net::listenTcp(options.address) : net::Descriptor();
    engine_ = std::make_unique<Engine>(std::move(options), std::move(store));
    engine_->listeners().keepForOwnAddress(std::move(early));
    manager().queues().services().syncNow = [this] { engine_->syncAll(); };
}

Server::~Server() = default;

net::Address Server::listen() {
    return engine_->listen();
}

core::QueueManager& Server::manager() {
    return engine_->manager();
}

admin::ScriptResult Server::runScript(std::string_view script, admin::OnExisting onExisting) {
    return engine_->administrator().runScript(scriptUser(), script, onExisting);
}

admin::ScriptExecution Server::prepareScript(std::string_view script) {
    return {engine_->administrator(), scriptUser(), script, admin::OnExisting::Fail, core::Pace::InSlices};
}

void Server::whenSynced(std::function<void()> action) {
    engine_->whenSynced(std::move(action));
}

void Server::run() {
    engine_->run();
}

void Server::post(std::function<void()> action) {
    engine_->loop().post(std::move(action));
}

void Server::quiesce() {
    post([this] { engine_->quiesce(); });
}

void Server::reloadCertificates() {
    post([this] {
        try {
            engine_->reloadCertificates();
            const std::string folder(manager().objects().queueManager().text(Attr::SSLKEYR));
            engine_->log(core::Severity::Info, folder.empty() ? "there is nothing to reload, because SSLKEYR is blank"
                                                              : "reloaded the certificates in " + folder);
        } catch (const core::Refusal& refusal) {
            engine_->log(core::Severity::Error, std::string("the certificates stay as they were: ") + refusal.what());
        }
    });
}

void Server::stop() {
    post([this] { engine_->loop().quit(); });
}

} // namespace orchard::server
